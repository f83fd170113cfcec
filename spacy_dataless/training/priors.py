"""How large each class is: the bias that is added to a round's scores.

Self-training fails in two ways. Assume even classes, and rare labels split a large class among
them. Trust the estimated sizes, and a label that starts weak dies out. So the first half of the
rounds estimates the sizes. Only if they come out nearly even does the second half level them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtr

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.training.calibration import offsets_for
from spacy_dataless.training.dataset import Dataset


@dataclass(frozen=True)
class SizeRule:
    """How class sizes are estimated, and what they add to the scores."""

    # In a corpus of this size, the views count as much as the teacher.
    half_trust_documents: int = 100
    half_trust_per_class: int = 3  # With so many documents a class, its size is half believed.
    # The part of a label's mean score that is put down to the corpus's genre.
    centring: float = 0.5
    weight: float = 0.68  # Of the log sizes.
    floor: float = 0.22  # Each class is given this part of the mean size, so that none dies out.
    levelling: float = 0.3  # How far a round moves nearly even classes toward even.
    surely_even: float = 0.05  # Divergences from even sizes, in nats.
    surely_uneven: float = 0.12
    levelling_starts: float = 0.55  # As a part of the rounds.
    # "None of these" has no topic to hold it together, so it would lose text after text.
    off_topic_pull: float = 0.6
    # Levels of a chi-square test on the examples' counts: from no trust to full trust.
    beyond_chance: tuple[float, float] = (0.5, 0.9)


SIZES = SizeRule()


class Prior(Protocol):
    def bias(self, logits: np.ndarray, sizes: np.ndarray | None, progress: float) -> np.ndarray:
        """`logits` is a sample x classes, and `sizes` the last round's, if there was one."""


class EstimatedSizes:
    def __init__(self, off_topic_share: float | None = None, pull: float = 0.0) -> None:
        """Given the teacher's `off_topic_share`, the last class is "none of these".

        It starts with that share, and each round `pull`s it this far back.
        """
        self._off_topic_share, self._pull = off_topic_share, pull
        self._levelling = np.zeros(1)
        self._unevenness = 1.0

    def bias(self, logits: np.ndarray, sizes: np.ndarray | None, progress: float) -> np.ndarray:
        bias = self._by_sizes(logits.mean(axis=0), sizes, progress)
        if self._off_topic_share is not None:
            behind = (logits + bias)[:, :-1].max(axis=1) - (logits + bias)[:, -1]
            own, pull = np.mean(behind < 0), 1 if sizes is None else self._pull
            if pull:
                bias[-1] += np.quantile(behind, own + pull * (self._off_topic_share - own))
        return bias

    def _by_sizes(self, means: np.ndarray, sizes: np.ndarray | None, progress: float) -> np.ndarray:
        # Part of a label's mean score is the corpus's genre, and part is the class's size.
        if sizes is None:
            return -SIZES.centring * means
        documents = max(sizes.sum(), 1)
        log_sizes = np.log(sizes + 1 + SIZES.floor * sizes.mean())
        log_sizes -= log_sizes.mean()
        log_sizes *= documents / (documents + SIZES.half_trust_per_class * len(sizes))
        if progress > SIZES.levelling_starts:
            self._levelling = self._levelling - (1 - self._unevenness) * SIZES.levelling * log_sizes
        elif self._off_topic_share is None:
            shares = (sizes + 0.5) / (sizes + 0.5).sum()
            by_chance = (len(sizes) - 1) / (2 * documents)
            divergence = shares @ np.log(shares * len(shares)) - by_chance
            self._unevenness = float(
                np.interp(divergence, [SIZES.surely_even, SIZES.surely_uneven], [0, 1])
            )
        bias = self._unevenness * SIZES.weight * log_sizes + self._levelling
        if self._off_topic_share is None:
            # A small corpus leaves the teacher in charge, and so its lean toward the genre.
            bias -= (
                SIZES.centring
                * means
                * SIZES.half_trust_documents
                / (SIZES.half_trust_documents + documents)
            )
        return bias


class KnownShares:
    def __init__(self, shares: np.ndarray) -> None:
        self._shares = shares.clip(min=1e-6)

    def bias(self, logits: np.ndarray, sizes: np.ndarray | None, progress: float) -> np.ndarray:
        return offsets_for(logits, self._shares)


class ExampleShares:
    """The labelled examples' shares as far as they can be trusted, and else estimated sizes."""

    def __init__(self, counts: np.ndarray) -> None:
        self._given, self._estimated = KnownShares(counts / counts.sum()), EstimatedSizes()
        self._trust = trust_in(counts)

    def bias(self, logits: np.ndarray, sizes: np.ndarray | None, progress: float) -> np.ndarray:
        given = self._given.bias(logits, sizes, progress)
        estimated = self._estimated.bias(logits, sizes, progress)
        return self._trust * given + (1 - self._trust) * estimated


def trust_in(counts: np.ndarray) -> float:
    """From 0 to 1: how far the examples' counts are more uneven than chance would make them.

    Even counts were most likely chosen so, and say nothing about the corpus.
    """
    if not counts.all():
        return 0.0
    chi_square = np.sum((counts - counts.mean()) ** 2) / counts.mean()
    return float(np.interp(chdtr(len(counts) - 1, chi_square), SIZES.beyond_chance, [0, 1]))


def known_shares(
    shares: Mapping[str, float] | None, labels: LabelSet, names: tuple[str, ...], exclusive: bool
) -> np.ndarray | None:
    """One share for each class. Without exclusive classes, NaN stands for one not given."""
    if not shares:
        return None
    if not isinstance(shares, Mapping):
        raise DatalessError('shares must map labels to numbers, as in {"spam": 0.1, "other": 0.9}.')
    known = np.full(len(names), np.nan)
    for given, share in shares.items():
        name = labels.resolve(given, "In the shares")
        if name not in names:
            raise DatalessError(f"{name!r} has labels under it. Give shares for those instead.")
        if not isinstance(share, int | float) or not 0 <= share <= (1e18 if exclusive else 1):
            raise DatalessError(f"The share of {name!r} must be from 0 to 1, not {share!r}.")
        known[names.index(name)] = share
    if not exclusive:
        return known
    missing = np.isnan(known)
    if missing.any() and np.nansum(known) > 1 + 1e-6:
        raise DatalessError("The shares add up to more than 1. Give fractions, or every label's.")
    known[missing] = max(0, 1 - np.nansum(known)) / max(missing.sum(), 1)
    if not known.any():
        raise DatalessError(
            "All the shares are 0. Give the part of the corpus that each label has."
        )
    return known / known.sum()


def counts_by_class(
    counts: Mapping[str, int], labels: LabelSet, names: tuple[str, ...]
) -> dict[str, int]:
    """In the classes' order. "None of these", if it has no name, gets the largest count."""
    given = {labels.resolve(name, "In `added`"): count for name, count in counts.items()}
    if missing := [name for name in labels.class_names if name not in given]:
        raise DatalessError(f"`added` has no count for {missing[0]!r}. Give one for each label.")
    return {name: given.get(name, max(given.values())) for name in names}


def choose_prior(
    known: np.ndarray | None, mode: Mode, corpus: Dataset, examples: csr_array
) -> Prior:
    if mode.exclusive_classes and known is not None:
        return KnownShares(known)
    counts = examples.sum(axis=0)
    if not mode.may_reject and len(corpus.fields) > 1 and counts.all():
        return ExampleShares(counts)
    if not mode.may_reject:
        return EstimatedSizes()
    tops = corpus.teacher_scores.max(axis=1)
    return EstimatedSizes(float(np.mean(tops < 0)), 0 if examples.nnz else SIZES.off_topic_pull)
