"""The two answers that an explanation compares, as a direction among the classes' scores."""

from typing import NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision


class Contrasts(NamedTuple):
    """For each text, its label leads its rival by `raw @ direction + offset`. None is no label."""

    labels: list[str | None]
    rivals: list[str | None]
    directions: np.ndarray  # texts x classes
    offsets: np.ndarray
    topics: list[str]  # The keywords of the class that stands for the label.


def choose_contrasts(
    decision: Decision, raw: np.ndarray, label: str | None, against: str | None
) -> Contrasts:
    """`raw` is texts x classes. A parent competes by its best class, as it is scored."""
    labels, mode, (count, none) = decision.labels, decision.mode, raw.shape
    if not mode.exclusive_classes and label in labels.complements and against is None:
        other = choose_contrasts(decision, raw, labels.complements[label], None)
        return Contrasts(
            [label] * count, other.labels, -other.directions, -other.offsets, [""] * count
        )
    # "None of these" competes as one more class, which always scores the threshold.
    cut, rows = mode.cut if mode.may_reject else 0.0, np.arange(count)
    scores = np.column_stack([raw, np.full(count, cut if mode.may_reject else -np.inf)])

    def best(candidates: np.ndarray) -> np.ndarray:
        own = np.where(candidates, scores, -np.inf)
        return np.where(own.max(axis=1) > -np.inf, own.argmax(axis=1), none)

    def named(given: str | None, places: np.ndarray) -> list[str | None]:
        names = (*labels.leaf_names, None)
        return [given or names[place] for place in places.tolist()]

    theirs = np.ones(none + 1, bool) if against is None else _members(labels, against)
    if label is None:
        firsts = best(theirs if against is None else ~theirs)
        ours = np.arange(none + 1) == firsts[:, None]
    else:
        ours = _members(labels, label)
        if against is not None and np.array_equal(ours, theirs):
            raise DatalessError(
                f"{label!r} and {against!r} are one answer. Compare two that differ."
            )
        if (ours & ~theirs).any():
            ours = ours & ~theirs
        firsts = best(ours)
    seconds = best(theirs & ~ours)
    if against is None and not mode.exclusive_classes:  # Each class is then judged on its own.
        seconds[firsts != none] = none

    rivalry = 0.0 if mode.exclusive_classes else decision.rivalry
    directions, offsets, leaders = np.zeros(raw.shape), np.zeros(count), raw.argmax(axis=1)
    for side, sign in ((firsts, 1), (seconds, -1)):
        offsets[side == none] += sign * cut
        own = rows[side != none]
        directions[own, side[own]] += sign * (1 + rivalry)
        directions[own, leaders[own]] -= sign * rivalry
    topics = ["" if n == none else " ".join(labels.classes[n].keywords) for n in firsts.tolist()]
    return Contrasts(named(label, firsts), named(against, seconds), directions, offsets, topics)


def _members(labels: LabelSet, name: str) -> np.ndarray:
    """Which classes, and lastly the fallback, a label stands for."""
    path = next(path for path, label in labels.by_path.items() if label.name == name)
    under = [label.path[: len(path)] == path for label in labels.classes]
    return np.array([*under, name == labels.fallback])
