"""The two answers that an explanation compares, as a direction among the classes' scores."""

from typing import NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision


class Contrast(NamedTuple):
    """`label` leads `against` by `raw @ direction + offset`. None stands for no label."""

    label: str | None
    against: str | None
    direction: np.ndarray  # classes
    offset: float
    topic: str  # The keywords of the class that stands for `label`.


def choose_contrast(
    decision: Decision, raw: np.ndarray, label: str | None, against: str | None
) -> Contrast:
    """`raw` is one text's class scores. A parent competes by its best class, as it is scored."""
    labels, mode = decision.labels, decision.mode
    if not mode.exclusive_classes and label in labels.complements and against is None:
        flipped = choose_contrast(decision, raw, labels.complements[label], None)
        return Contrast(label, flipped.label, -flipped.direction, -flipped.offset, "")
    # "None of these" competes as one more class, which always scores the threshold.
    none = len(raw)
    cut = mode.cut if mode.may_reject else 0.0
    scores = np.append(raw, cut if mode.may_reject else -np.inf)
    names = (*labels.class_names, labels.fallback)

    def best(candidates: np.ndarray) -> int:
        places = np.flatnonzero(candidates)
        return int(places[scores[places].argmax()]) if len(places) else none

    theirs = np.ones(none + 1, bool) if against is None else _members(labels, against)
    if label is None:
        first = best(theirs if against is None else ~theirs)
        label, ours = names[first], np.arange(none + 1) == first
    else:
        ours = _members(labels, label)
    if against is not None and np.array_equal(ours, theirs):
        raise DatalessError(f"{label!r} and {against!r} are one answer. Compare two that differ.")
    if (ours & ~theirs).any():
        ours = ours & ~theirs
    first = best(ours)
    independent = against is None and first != none and not mode.exclusive_classes
    second = none if independent else best(theirs & ~ours)

    rivalry = 0.0 if mode.exclusive_classes else decision.rivalry
    direction, offset = np.zeros(none), 0.0
    for side, sign in ((first, 1), (second, -1)):
        if side == none:
            offset += sign * cut
        else:
            direction[side] += sign * (1 + rivalry)
            direction[raw.argmax()] -= sign * rivalry
    topic = "" if first == none else " ".join(labels.classes[first].keywords)
    return Contrast(label, names[second] if against is None else against, direction, offset, topic)


def _members(labels: LabelSet, name: str) -> np.ndarray:
    """Which classes, and lastly the fallback, a label stands for."""
    path = next(path for path, label in labels.by_path.items() if label.name == name)
    under = [label.path[: len(path)] == path for label in labels.classes]
    return np.array([*under, name == labels.fallback])
