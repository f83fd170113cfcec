"""Label sets: names, the words that describe them, and how they nest."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy_dataless import label_wording
from spacy_dataless.errors import DatalessError, refuse_data_frame

Labels = Collection[str] | Mapping[str, str | Sequence[str] | None]

MAX_LABELS = 100_000
MANY_CLASSES = 300  # With more, a label set is large: see docs/taxonomies.md.
MAX_DEPTH = 12
MAX_DESCRIPTION_LENGTH = 100_000
ID_MARK = "id="  # A keyword that starts so gives the label's id, and no word.

_PATH_STEP = re.compile(r"(?<=\s)>(?=\s)")
# After a comma it runs to the next one. Within a phrase, it is one word.
_NEGATIVE = re.compile(
    r"(?:^|[,;|\n])\s*[-−–](?=[^\W\d])([^,;|\n]+?)(?=\s[-−–]\w|[,;|\n]|$)|\s[-−–]([^\W\d]\w*)"
)
_EXAMPLE = '["sports", "business"] or {"C17": "cardiology", "apple": ["iPhone", "-fruit"]}'


@dataclass(frozen=True)
class Label:
    name: str
    path: tuple[str, ...]
    keywords: tuple[str, ...]  # Never empty: without a description, the last step of the path.
    negatives: tuple[str, ...]
    id: str | None = None  # Its publisher's code for it.

    @classmethod
    def parse(cls, name: object, description: object = None) -> "Label":
        if not isinstance(name, str) or not name.strip():
            raise DatalessError(
                f"A label's name must be a string that is not empty, but one is {name!r:.80}. "
                f"Give labels such as {_EXAMPLE}."
            )
        given = [description] if isinstance(description, str) else description
        given = [] if given is None else given
        if not isinstance(given, list | tuple) or not all(isinstance(k, str) for k in given):
            raise DatalessError(
                f"The description of {name!r} must be a string or a list of keywords, not "
                f'{description!r:.80}. To nest labels, write flat names: "science > space".'
            )
        if len(name) + sum(map(len, given)) > MAX_DESCRIPTION_LENGTH:
            raise DatalessError(
                f"The label {name!r:.40} is over the limit of {MAX_DESCRIPTION_LENGTH:,} "
                "characters. Describe it in a few words, or give long texts as labelled examples."
            )
        path = tuple(step.strip() for step in _PATH_STEP.split(name))
        if len(path) > MAX_DEPTH or not all(path):
            raise DatalessError(
                f"The label {name!r:.80} must have at most {MAX_DEPTH} levels, none of them "
                'empty, as in "science > space".'
            )
        id_ = next((own.removeprefix(ID_MARK) for own in given if own.startswith(ID_MARK)), None)
        given = [keyword for keyword in given if not keyword.startswith(ID_MARK)]
        rests = (_NEGATIVE.sub("", keyword) for keyword in given)
        positives = tuple(filter(None, (rest.strip().lstrip(",;| ") for rest in rests)))
        found = (match for keyword in given for match in _NEGATIVE.finditer(keyword))
        negatives = tuple((match[1] or match[2]).strip() for match in found)
        return cls(str(name), path, positives or path[-1:], negatives, id_ or None)

    @property
    def description(self) -> list[str]:
        marked = [] if self.id is None else [ID_MARK + self.id]
        return [*self.keywords, *(f"-{keyword}" for keyword in self.negatives), *marked]


class LabelSet:
    """The labels as given, with the parents that their paths imply.

    Texts are scored against the `classes`: the labels without children, but for the fallback.
    A catch-all, and a `complement` such as "not spam" beside "spam", are `residual`: they take
    what their siblings leave, and one at the top level is the fallback if none is named. With
    `literal`, as in format 1, all wordings are topics.
    """

    def __init__(
        self, labels: Labels | None, fallback: str | None = None, literal: bool = False
    ) -> None:
        self.given = _parse(labels)
        self.fallback, self.literal = fallback, literal
        self.by_path = {label.path: label for label in self.given}
        parents = {
            label.path[:depth] for label in self.given for depth in range(1, len(label.path))
        }
        for label in self.given:
            for depth in range(1, len(label.path)):
                if label.path[:depth] not in self.by_path:
                    self.by_path[label.path[:depth]] = Label.parse(" > ".join(label.path[:depth]))
        leaves = [] if literal else [own for own in self.given if own.path not in parents]
        leaves.sort(key=lambda label: label.path)
        # In a long list, "nonresidential" is a topic like any other, and not all the rest.
        negating = leaves if len(leaves) <= MANY_CLASSES else []
        self.complements = _complements(negating, list(self.by_path.values()))
        residual = [own for own in leaves if label_wording.is_catch_all(own.path[-1], own.keywords)]
        residual += [own for own in leaves if own.name in self.complements]
        covered = {own.path[:-1] for own in residual}
        for own in leaves:
            if label_wording.is_weak_catch_all(own.keywords) and own.path[:-1] not in covered:
                covered.add(own.path[:-1])
                if len(own.path) > 1 or fallback is None or fallback == own.name:
                    residual.append(own)
        self.residual = frozenset(own.name for own in residual)
        if fallback is None:
            fallback = next((own.name for own in residual if len(own.path) == 1), None)
        if fallback is not None:
            catch_all = Label.parse(fallback)
            if len(catch_all.path) > 1 or catch_all.path in parents:
                raise DatalessError(
                    f'The fallback label {fallback!r} cannot be nested. Use one such as "other".'
                )
            self.fallback = self.by_path.setdefault(catch_all.path, catch_all).name
        self.names = tuple(label.name for label in self.by_path.values())
        # Sorted, so that the order in which labels were given cannot change a score or a tie.
        self.classes = tuple(
            label
            for path, label in sorted(self.by_path.items())
            if path not in parents and label.name != self.fallback
        )
        self.nested = bool(parents)
        for label in self.classes:
            if not any(map(str.isalnum, "".join(label.keywords))):
                raise DatalessError(
                    f"The label {label.name!r} has no word in it. Describe it in words: "
                    f'{{"{label.name}": "what it is about"}}.'
                )
        if not self.classes:
            raise DatalessError(
                f"The only label is the fallback, {self.fallback!r}. Add labels such as {_EXAMPLE}."
            )

    def __contains__(self, name: object) -> bool:
        return name in self._known

    @property
    def is_large(self) -> bool:
        return len(self.classes) > MANY_CLASSES

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.classes)

    @cached_property
    def leaf_names(self) -> tuple[str, ...]:
        """The labels that a text can be given: the classes, and last the fallback, if any."""
        return (*self.class_names, *filter(None, [self.fallback]))

    @cached_property
    def ids(self) -> dict[str, str]:
        """For the labels that have one."""
        return {label.name: label.id for label in self.given if label.id is not None}

    def lineage(self, label: Label) -> list[Label]:
        """The label, then its parent, and so on up."""
        return [self.by_path[label.path[:depth]] for depth in range(len(label.path), 0, -1)]

    def to_mapping(self) -> dict[str, list[str]]:
        return {label.name: label.description for label in self.given}

    def find(self, name: str) -> str | None:
        """The label that a user means by `name`, whatever its case and spacing.

        One with an id is also known by that, and by the last step of its path.
        """
        matches = [name] if name in self else self._by_spelling.get(_spelling(name), [])
        return matches[0] if len(matches) == 1 else None

    def resolve(self, name: str, place: str) -> str:
        """The same, where there must be one."""
        if (found := self.find(name)) is None:
            close = difflib.get_close_matches(name, self.names, n=5, cutoff=0)
            raise DatalessError(
                f"{place}: the label {name!r} is not in the label set. Correct it, or add it to "
                f"the labels. The nearest are: {', '.join(map(repr, close))}."
            )
        return found

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for name in self.names:
            grouped.setdefault(_spelling(name), []).append(name)
        by_id: dict[str, list[str]] = {}
        by_step: dict[str, list[str]] = {}
        for label in self.by_path.values():
            if label.id is not None:
                by_step.setdefault(_spelling(label.path[-1]), []).append(label.name)
                by_id.setdefault(_spelling(label.id), []).append(label.name)
        return by_step | by_id | grouped


def _complements(leaves: list[Label], labels: list[Label]) -> dict[str, str]:
    """For each label that negates one of its siblings, that sibling."""
    negations = [
        (label, subject)
        for label in leaves
        for subject in label_wording.negated_subjects(label.path[-1], label.keywords)
    ]
    if not negations:
        return {}
    if len(labels) == 1 and label_wording.plain(labels[0].keywords[0]).startswith("not "):
        raise DatalessError(
            f"The only label, {labels[0].name!r}, is a negation. List what it negates as well, "
            'as in ["spam", "not spam"].'
        )
    by_subject = {
        (label.path[:-1], label_wording.subject(wording)): label.name
        for label in sorted(labels, key=lambda label: label.path)
        for wording in (label.path[-1], *label.keywords)
    }
    found = {
        label.name: partner
        for label, subject in negations
        if (partner := by_subject.get((label.path[:-1], subject), label.name)) != label.name
    }
    return {name: partner for name, partner in found.items() if partner not in found}


def _spelling(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _parse(labels: Labels | None) -> tuple[Label, ...]:
    if isinstance(labels, str | bytes) or not isinstance(labels, Collection | None):
        raise DatalessError(
            f"The labels must be a list or a mapping, not {labels!r:.80}. Give {_EXAMPLE}. "
            "A labels file goes to set_labels, or in a config to spacy_dataless.Labels.v1."
        )
    refuse_data_frame(labels)
    if labels is None or not len(labels):
        raise DatalessError(f"There are no labels. Give labels such as {_EXAMPLE}.")
    if len(labels) > MAX_LABELS:
        raise DatalessError(
            f"There are {len(labels):,} labels, and the limit is {MAX_LABELS:,}. "
            "Classify in two steps: by broad labels first, then within each."
        )
    if isinstance(labels, Mapping):
        parsed = tuple(Label.parse(name, description) for name, description in labels.items())
    else:
        # A set's order changes from run to run.
        names = sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels
        parsed = tuple(map(Label.parse, names))
    path, times = Counter(label.path for label in parsed).most_common(1)[0]
    if times > 1:
        name = " > ".join(path)
        raise DatalessError(
            f"The label {name!r} is repeated. List it once; to give it several keywords, "
            f'write {{"{name}": ["one keyword", "another"]}}.'
        )
    return parsed
