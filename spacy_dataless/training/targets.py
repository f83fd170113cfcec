"""From the labels and scores that examples have to what training aims at."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.membership import membership
from spacy_dataless.training.documents import Labelled

NONE_OF_THESE = "(none of these)"


def class_names(labels: LabelSet, mode: Mode) -> tuple[str, ...]:
    """Where a text can fit no label, "none of these" is the last class."""
    return labels.class_names + (labels.fallback or NONE_OF_THESE,) * mode.may_reject


def gold_matrix(
    examples: Sequence[Labelled], labels: LabelSet, names: tuple[str, ...], mode: Mode
) -> csr_array:
    """Examples x classes."""
    positions = {name: position for position, name in enumerate(names)}
    rows = []
    for example in examples:
        given = {labels.resolve(name, example.place) for name in example.labels}
        classes = {positions[name] for name in given if name in positions}
        if not classes and given - {labels.fallback}:
            raise DatalessError(
                f"{example.place}: {min(given)!r} has labels under it. Give one of those."
            )
        if not classes and mode.may_reject:
            classes = {len(names) - 1}
        if mode.exclusive_classes and len(classes) != 1:
            raise DatalessError(
                f"{example.place} has {len(classes)} labels, but classes are exclusive. Give it "
                "one, or set exclusive_classes to false."
            )
        rows.append(sorted(classes))
    return membership(rows, len(names))


def soft_targets(
    examples: Sequence[Labelled], labels: LabelSet, names: tuple[str, ...], mode: Mode
) -> np.ndarray:
    """The same, with an oracle's scores wherever it gave some."""
    targets = gold_matrix(examples, labels, names, mode).toarray()
    positions = {name: position for position, name in enumerate(names)}
    for row, example in zip(targets, examples, strict=True):
        scores = np.zeros(len(names), np.float32)
        for name, score in (example.scores or {}).items():
            if (resolved := labels.resolve(name, example.place)) in positions:
                scores[positions[resolved]] = score
        if not scores.any():
            continue
        if mode.exclusive_classes and mode.may_reject:
            scores[-1] += max(0, 1 - scores.sum())
        row[:] = scores / scores.sum() if mode.exclusive_classes else scores.clip(0, 1)
    return targets
