"""Multinomial naive Bayes, smoothed with the corpus's own distribution."""

import numpy as np

# A class's distribution is this much its own documents', and the rest the corpus's. Laplace
# smoothing would favour whichever class is largest.
OWN_PART = 0.3


def log_ratios(sums: np.ndarray, totals: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How much likelier a class makes a feature than it makes one that it never saw, in logs.

    `sums` is the feature's weight in the class, `totals` all weight in the class, and
    `background` the feature's probability in the corpus. They broadcast.
    """
    odds = np.float32(OWN_PART / (1 - OWN_PART))
    return np.log1p(sums * (odds / np.maximum(totals, 1e-6)) / background)
