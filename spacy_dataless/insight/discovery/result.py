"""The groups that were found, and the labels that they make."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.rendering import excerpt
from spacy_dataless.io.label_files import read_if_path, write_label_file
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.training.record import cautions

_FIRST_LIST = "A first list of labels:"
_MISSING = "These look like missing labels:"
_PERHAPS = "These fit the labels less well than other texts do, but may be parts of them:"
_NOTHING = (
    "No group was found. A group needs three distinct texts or more, in the classifier's language "
    "and with words in common."
)


@dataclass(frozen=True)
class Group:
    name: str
    keywords: list[str]
    concepts: list[str]
    confident: bool  # Whether it is presented as a missing label.
    share: float  # Of the distinct texts.
    documents: list[int] = field(repr=False)  # Positions in the corpus, the most typical first.

    def add_to(
        self, labels: Labels | Path | None = None, name: str | None = None
    ) -> dict[str, list[str]]:
        """The labels, and after them this group, under its own name or the one given."""
        name, labels = self.name if name is None else name, read_if_path(labels)
        given = None if labels is None or not len(labels) else LabelSet(labels)
        if given is not None and (same := given.find(name)) is not None:
            raise DatalessError(f"There is already a label {same!r}. Give the group another name.")
        return LabelSet({**(given.to_mapping() if given else {}), name: self.keywords}).to_mapping()

    def describe(self) -> str:
        lines = [f"{excerpt(self.name, 200)} ({len(self.documents):,} documents, {self.share:.0%})"]
        lists = {"keywords": ", ".join(self.keywords), "concepts": "; ".join(self.concepts)}
        lines += [f"  {key:<16} {excerpt(items, 400)}" for key, items in lists.items() if items]
        return "\n".join(lines)


class Discovery(list[Group]):
    """The groups, best first."""

    def __init__(
        self, groups: Iterable[Group], given: dict[str, list[str]], set_aside: dict[str, int]
    ) -> None:
        super().__init__(groups)
        self.given, self.set_aside = given, set_aside

    @property
    def suggested(self) -> dict[str, list[str]]:
        """The labels with the confident groups; or, if there were no labels, all the groups."""
        added = (group for group in self if group.confident or not self.given)
        return self.given | {group.name: group.keywords for group in added}

    def write(self, path: str | Path, *, force: bool = False) -> None:
        """Save `suggested` as a labels file."""
        if not self.suggested:
            raise DatalessError("No group was found, so there are no labels. Give more texts.")
        write_label_file(path, self.suggested, force)

    def to_json(self) -> dict[str, Any]:
        groups = list(map(asdict, self))
        return {"groups": groups, "suggested": self.suggested, "set_aside": self.set_aside}

    def __str__(self) -> str:
        sections: dict[str, list[str]] = {}
        for number, group in enumerate(self, 1):
            heading = _MISSING if group.confident else _PERHAPS if self.given else _FIRST_LIST
            sections.setdefault(heading, []).append(f"{number}. {group.describe()}")
        blocks = list(cautions({"set_aside": self.set_aside}))
        if not self:
            blocks.append(_NOTHING)
        elif self.given and _MISSING not in sections:
            blocks.append("No group stands out as a missing label.")
        for heading, groups in sections.items():
            blocks += [heading, *groups]
        return "\n\n".join(blocks)
