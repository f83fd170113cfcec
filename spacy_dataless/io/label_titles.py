"""Telling a title, a heading or a closing note from the names in a plain list of labels."""

import re
from collections.abc import Sequence

from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.headers import MOST_TITLE_ROWS, is_rule
from spacy_dataless.io.label_columns import role_of
from spacy_dataless.io.label_headers import is_plain_heading
from spacy_dataless.io.label_syntax import LabelSyntaxError

NUMBERED = re.compile(r"(\S*\d\S*|\w+://\S+)\s+[-–:]\s+(.+)")
BULLET = re.compile(r"(\s*)(?:[-*•]|\d+[.)])\s+(?=\S)")

_KINDS = r"""
    labels | classes | topics | tags | intents | themes | types | codes | departments | teams
    | queues | subjects | sections | reasons | genres | classification | taxonomy | codebook
    | themen | klassen | thèmes | sujets | temas | etiquetas | темы | 标签
"""
_CATEGORIES = r"cat[eé]gor(ies|[ií]as|ieën) | \w*kategorien | категории | 类别 | 分类 | カテゴリー?"
_STAMP = r"(last\ )?(updated|revised|version|exported|created|as\ of)\b.*(19|20)\d\d.*"
_NOTE = re.compile(rf"{_STAMP} | (source|note|total):\ .+", re.VERBOSE | re.IGNORECASE)
_TITLE = re.compile(
    rf"""
      (?!(all\ )?other\ ) .*\b({_CATEGORIES})\b.* | .+\ taxonomy\b.* | list\ of\ .+ | .*:
    | (my|our)\ (\w+\ )?({_KINDS}) | (labels|topics|intents) (\ (for|to|used)\ .+ | \W+v?\d.*)
    | (label|category|topic|class|tag|code)\ (list|set|names)\b.* | \*\*.+\*\* | ==+.+==+
    | {_STAMP}
    """,
    re.VERBOSE | re.IGNORECASE,
)
# "Ticket types" is a title, but "Yoga classes" is a label.
_MAYBE_TITLE = re.compile(
    rf"(?!other\ ).*\b({_KINDS}|(19|20)\d\d|v\d)\b.*", re.VERBOSE | re.IGNORECASE
)
_DOCUMENT = re.compile(r"\b(report|list|export|overview)\b", re.IGNORECASE)
_JOINING = re.compile(r"[,&/>:(]| (and|or|-|–) ")


def listed_names(lines: Sequence[str], title: str | None, is_table: bool) -> list[str]:
    """The lines that are labels. `title` is the one that the user gave, or "1" for none."""
    places = [at for at, line in enumerate(lines) if line.strip() and not is_rule(line)]
    if len(places) > 2 and places[-1] > places[-2] + 1 and _NOTE.fullmatch(lines[places[-1]]):
        places.pop()
    names = [lines[at] for at in places]
    if title:
        found = (at + 1 for at, line in enumerate(names) if same_name(line, title))
        if (start := 0 if title == "1" else next(found, None)) is None:
            raise LabelSyntaxError(f"no line is {title!r}, and the first is {listed(names[:1])}")
        return names[start:]
    for start, at in enumerate(places[:MOST_TITLE_ROWS]):
        first, rest = names[start].strip(), names[start + 1 :]
        may_be_label = not is_table and first.casefold() in ("name", "code", "class")
        if is_plain_heading(first) and not may_be_label and (rest or is_table):
            return rest
        if not rest:
            return names[start:]
        # The only gap in the list is below this line.
        is_set_apart = places[start + 1] > at + 1 and places[-1] - places[start + 1] < len(rest) > 1
        is_odd = _stands_out(first, rest)
        is_odd |= is_table and first.isalpha() and first.istitle() and role_of(first)[0] == "name"
        is_hinted = is_odd or is_rule(lines[at + 1]) or _DOCUMENT.search(first)
        if _is_title(first, rest) or (is_set_apart and is_hinted):
            continue
        if is_odd or (is_set_apart and len(rest) > 2):
            raise LabelSyntaxError(
                f"its line {first!r:.80} could be a title or a label. If it is a title, remove it "
                "or give it to --labels-name (name= for read_label_file). If it is a label, give "
                "--labels-name 1"
            )
        return names[start:]
    return names[MOST_TITLE_ROWS:]


def numbered_names(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Ids and names, if all lines are like "12 - Pets". A range such as "18 - 25" is a name."""
    found = [(own[1], own[2].strip()) for own in map(NUMBERED.fullmatch, lines) if own]
    ranges = sum(name[:1].isdigit() for _, name in found)
    return found if len(found) == len(lines) > 2 * ranges else []


def is_worded_as_title(line: str) -> bool:
    return bool(_TITLE.fullmatch(line.strip()[:200]))


def _is_title(first: str, rest: Sequence[str]) -> bool:
    """By its words, or as the only line without a bullet."""
    if is_worded_as_title(first) and not rest[0].startswith(f"{first} > "):
        # Several, such as "Fruit:" and "Bread:", head groups. A date may follow a title.
        is_dated = _NOTE.fullmatch(rest[0]) and not _NOTE.fullmatch(first)
        return not any(map(is_worded_as_title, rest[bool(is_dated) :]))
    return len(rest) > 1 and not BULLET.match(first) and all(map(BULLET.match, rest))


def _stands_out(first: str, rest: Sequence[str]) -> bool:
    """Whether it is worded or shaped like a title, as no other line is."""
    if len(rest) > 1 and not NUMBERED.fullmatch(first) and numbered_names(rest):
        return True
    if _MAYBE_TITLE.fullmatch(first[:200]):
        return not any(_MAYBE_TITLE.fullmatch(line[:200]) for line in rest)
    words, is_sentence = len(first.split()), first == first.capitalize() != first.lower()
    return len(rest) > 2 and (
        (words > 2 and first.isupper() and not any(map(str.isupper, rest)))
        or (words > 1 and is_sentence and all(map(str.islower, rest)))
        or (words > 1 + 2 * max(len(line.split()) for line in rest) and not _JOINING.search(first))
    )
