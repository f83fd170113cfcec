"""Confidence intervals for proportions in a finite corpus."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """From 0 to 1. Where the sample says nothing, it is (nan, 0, 1)."""

    estimate: float
    low: float
    high: float

    def interval(self) -> str:
        return f"{100 * self.low:.1f} to {self.high:.1%}"

    def __str__(self) -> str:
        return "unknown" if np.isnan(self.estimate) else f"{self.estimate:.1%} ({self.interval()})"


def as_estimates(estimates: ArrayLike, lows: ArrayLike, highs: ArrayLike) -> list[Estimate]:
    """Each interval is stretched to hold its estimate, which can only add to its coverage."""
    columns = np.broadcast_arrays(estimates, np.fmin(lows, estimates), np.fmax(highs, estimates))
    return [Estimate(*row) for row in np.column_stack(columns).tolist()]


def lower_bound(
    rate: np.ndarray, trials: ArrayLike, fraction: ArrayLike, design_effect: ArrayLike = 1
) -> np.ndarray:
    """Clopper and Pearson's bound, at the effective sample size (after Korn and Graubard).

    The trials are this `fraction` of their population, and `design_effect` is the rate's variance
    over that of a plain count.
    """
    trials, fraction = np.asarray(trials), np.asarray(fraction)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = trials / ((1 - fraction) * np.asarray(design_effect))
        # A small population moves in whole documents, so the bound gives way by one.
        low = betaincinv(rate * size, (1 - rate) * size + 1, _TAIL) - fraction / trials
    return np.nan_to_num(np.where(fraction < 1, low, rate)).clip(0, 1)


def proportions(
    hits: np.ndarray,
    misses: np.ndarray,
    possible_hits: np.ndarray,
    possible_misses: np.ndarray,
    fraction: ArrayLike,
) -> list[Estimate]:
    """Passes are not random, so each bound supposes that those that could go against it do."""
    fewest, most = hits + misses + possible_misses, hits + misses + possible_hits
    with np.errstate(divide="ignore", invalid="ignore"):
        return as_estimates(
            hits / (hits + misses),
            lower_bound(hits / fewest, fewest, fraction),
            1 - lower_bound(misses / most, most, fraction),
        )
