"""Which columns of a table of labels hold the ids, names, parents and descriptions."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import NamedTuple

from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.label_syntax import LabelSyntaxError

Table = Sequence[Sequence[str]]

# Each role's headings, the likeliest first. One also counts as the last word of a longer heading.
_HEADINGS = {
    "id": "id code key identifier notation uri number no nr # código codice kürzel",
    "name": "label labels name title category categories class topic text term path tag intent "
    "department team queue theme subject type bezeichnung titel kategorie thema abteilung nom "
    "libellé intitulé catégorie nombre categoría etiqueta nome categoria naam название категория "
    "名称 类别",
    "description": "description definition keywords keyword seeds seed phrases phrase descriptions "
    "desc synonyms beschreibung descripción descrizione descrição omschrijving описание 描述",
    # These describe a label only where no column above does.
    "remark": "meaning covers means includes examples example explanation details scope words "
    "terms summary notes note comment",
}
_RANKS = {
    word: (role, rank)
    for role, words in _HEADINGS.items()
    for rank, word in enumerate(words.split())
}
_LEVEL = re.compile(r"(?:.* )?(?:tier|level|lvl|l|cat|category) ?(\d)(?: name| title)?")
_SUBLEVEL = re.compile(r"((?:sub ?)+)(?:category|topic|class|type|theme|intent)(?: name)?")
# Numbers, colours, flags and addresses describe nothing.
WORDLESS = re.compile(r"[\W\d]*|#[\da-f]{3,8}|true|false|yes|no|\S+(@|://)\S+", re.IGNORECASE)
NAME_OPTION = "(--labels-name and the like, or name= for read_label_file)"


@dataclass(frozen=True)
class LabelColumns:
    """Headings that the user gave, or numbers from 1 in a table without a header. "" is none."""

    id: str | None = None
    name: str | None = None
    parent: str | None = None
    description: str | None = None

    @property
    def given(self) -> list[str]:
        return list(filter(None, astuple(self)))


class Roles(NamedTuple):
    id: int | None
    names: list[int]  # Several are the levels of a path.
    parent: int | None
    descriptions: list[int]
    row_a_word: bool = False  # A name has a row for each of its words, so an id is only the row's.


@lru_cache(maxsize=256)
def role_of(heading: str) -> tuple[str, float]:
    """What a heading, or a record's key, says that it holds, and its rank among such headings."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)", " ", heading[:200])
    words = re.findall(r"[^\W_]+|#", spaced.casefold().replace("key words", "keywords"))
    joined = " ".join(words)
    if not words or len(words) > 5 or {"color", "colour", "prefix", "suffix"} & set(words):
        return "", 0
    if words[0] in ("parent", "broader", "übergeordnet", "oberkategorie") or words[-1] == "parent":
        return "parent", len(words)
    if level := _LEVEL.fullmatch(joined):
        return "level", int(level[1])
    if level := _SUBLEVEL.fullmatch(joined):
        return "sublevel", level[1].count("sub")
    role, rank = _RANKS.get(words[-1], ("id", 20) if joined.endswith("code") else ("", 0))
    return role, rank + 0.5 * (len(words) > 1) + 100 * (len(words) > 1 and role == "name")


def _are_numbers(rows: Table, column: int) -> bool:
    """Whether each row has one of its own there, such as 7 or 11-1011."""
    cells = {row[column] for row in rows}
    return len(cells) == len(rows) > 1 and all(re.fullmatch(r"\d[\d.-]*", own) for own in cells)


def _describes(heading: str | None, cells: Sequence[str]) -> bool:
    """Whether a column that no heading explains holds words for each label."""
    cells = list(filter(None, cells))
    if all(map(WORDLESS.fullmatch, cells)) or (
        len(cells) > 2 and 2 * len(set(cells)) <= len(cells)
    ):
        return False
    if heading and all(cell.istitle() and "," not in cell for cell in cells):  # Such as owners.
        raise LabelSyntaxError(
            f"its column {heading!r}, with {listed(cells[:2])}, may or may not describe the "
            "labels. Name it with --labels-description (description= for read_label_file), or "
            'give ""'
        )
    return True


def assign_roles(
    header: Sequence[str] | None, rows: Table, columns: LabelColumns, ask: bool = True
) -> Roles:
    """With `ask`, a column that may or may not describe the labels is an error."""
    width = len(header or rows[0])
    known = [role_of(heading) for heading in header or ()]

    def named(name: str | None) -> list[int]:
        if not name:
            return []
        found = [at for at, cell in enumerate(header or ()) if same_name(cell, name)]
        if not found and not (name.isdecimal() and 0 < int(name) <= width):
            raise LabelSyntaxError(f"it has no column {name!r}, only {listed(header or rows[0])}")
        return found[:1] or [int(name) - 1]

    taken = {at for name in columns.given for at in named(name)}

    def having(*roles: str) -> list[int]:
        found = (at for at, (role, _) in enumerate(known) if role in roles and at not in taken)
        used = (at for at in found if any(row[at] for row in rows))
        return sorted(used, key=lambda at: known[at][1])

    def best(role: str, given: str | None) -> list[int]:
        if given is not None:
            return named(given)
        found = having(role)
        if role == "name":  # "Class" may hold the codes for "Class name".
            found = [at for at in found if not all(row[at].isdecimal() for row in rows)] or found
        found = [at for at in found if known[at][1] == known[found[0]][1]]
        if len(found) > 1:
            tied = listed([(header or ())[at] for at in found])
            raise LabelSyntaxError(
                f"the {role} could be under any of {tied}. Name one {NAME_OPTION}"
            )
        return found

    ids, parents = best("id", columns.id), best("parent", columns.parent)
    levels = having("level") if len(having("level")) > 1 and not parents else []
    names = named(columns.name) or levels or best("name", None)
    if columns.name is None and not levels:
        names += having("sublevel")
    described = (
        named(columns.description) if columns.description is not None else having("description")
    )
    rest = [at for at in range(width) if at not in (*ids, *names, *parents, *described)]
    if not names:  # An id with nothing but a description is the label's name.
        unknown = [at for at in rest if not known or known[at][0] != "remark"]
        names = ids if ids and (described or not unknown) else unknown[:1]
        if not names:
            raise LabelSyntaxError(
                f"no column of {listed(header or ())} has names. Name one {NAME_OPTION}"
            )
        rest = [at for at in rest if at not in names]
    if header is None and columns.id is None and columns.description is None:
        # Numbers beside the names describe nothing.
        ids = [at for at in rest if at not in names and _are_numbers(rows, at)][:1]
        described = [at for at in rest if at > names[0] and at not in ids] if ids else described
    ids = [at for at in ids if at not in names]
    if not described and columns.description is None:
        described = having("remark")[:1]
        if columns.name is not None and not ids:
            described = described or having("name")[:1]
        if not described and not ids and not parents and len(names) == 1:
            described = [
                at
                for at in rest
                if at > names[0]
                and _describes(header[at] if header and ask else None, [row[at] for row in rows])
            ]
    row_a_word = any(
        same_name(header[at], word)
        for at in described
        for word in ("keyword", "seed", "phrase")
        if header
    )
    return Roles(next(iter(ids), None), names, next(iter(parents), None), described, row_a_word)
