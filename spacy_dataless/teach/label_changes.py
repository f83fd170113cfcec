"""Adding, editing, merging and removing labels."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import ID_MARK, Label, LabelSet
from spacy_dataless.teach.files import Descriptions


class NewLabel(msgspec.Struct):
    name: str
    keywords: list[str] = []


class Add(msgspec.Struct, tag="add"):
    labels: list[NewLabel]


class Edit(msgspec.Struct, tag="edit"):
    label: str
    name: str
    keywords: list[str]


class Merge(msgspec.Struct, tag="merge"):
    label: str
    into: str


class Remove(msgspec.Struct, tag="remove"):
    label: str


Change = Add | Edit | Merge | Remove


class Changed(NamedTuple):
    descriptions: Descriptions
    renamed: dict[str, str]  # What the answers with a label now say.


def changed(labels: LabelSet | None, change: Change, fixed: str | None) -> Changed:
    """`fixed` is the fallback that the command names, which would come back at the next start."""
    descriptions = {} if labels is None else labels.to_mapping()
    if isinstance(change, Add):
        for label in change.labels:
            name = _new_name(label.name, labels)
            if name in descriptions:
                raise DatalessError(f"Two of the new labels are named {name!r}. Rename one.")
            descriptions[name] = _description(name, label.keywords)
        return Changed(descriptions, {})
    old = _existing(change.label, labels)
    if old == fixed:
        raise DatalessError(f"{old!r} comes from --fallback. Change it in the command.")
    if isinstance(change, Edit):
        name = _new_name(change.name, labels, old)
        own = name, _description(name, [*change.keywords, *filter(_is_id, descriptions[old])])
        edited = dict(own if pair[0] == old else pair for pair in descriptions.items())
        return Changed(edited, {old: name})
    words = [word for word in descriptions.pop(old) if not _is_id(word)]
    if isinstance(change, Remove):
        if not descriptions:
            raise DatalessError(f"{old!r} is the only label. Add another before you remove it.")
        return Changed(descriptions, {})
    assert labels is not None
    if (into := _existing(change.into, labels)) == old:
        raise DatalessError(f"Choose another label to merge {old!r} into.")
    # A catch-all is known by its wording, which a topic's words must not mix with.
    if not {old, into} & {*labels.residual, labels.fallback}:
        both = list(dict.fromkeys(descriptions[into] + words))
        descriptions[into] = [word for word in both if word[0] != "-" or word[1:] not in both]
    return Changed(descriptions, {old: into})


def _is_id(keyword: str) -> bool:
    return keyword.startswith(ID_MARK)


def _existing(name: str, labels: LabelSet | None) -> str:
    if labels is None or name not in labels.leaf_names:
        raise DatalessError(f"There is no label {name!r}. It may have been changed in another tab.")
    return name


def _new_name(typed: str, labels: LabelSet | None, own: str | None = None) -> str:
    name = typed if typed == own else " ".join(typed.split())
    if not name:
        raise DatalessError("Type a name for the label.")
    if labels is not None and (taken := labels.find(name)) not in (None, own):
        advice = "Choose another name" if own is None else "To make them one, merge them"
        raise DatalessError(f"There is a label {taken!r} already. {advice}.")
    return name


def _description(name: str, keywords: Sequence[str]) -> list[str]:
    return Label.parse(name, [word.strip() for word in keywords]).description
