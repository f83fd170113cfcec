"""Each label's true share of a population, from a sample's answers and the model's scores.

Prediction-powered inference (Angelopoulos et al. 2023) corrects the sample's counts by how its
scores differ from the population's. That is nearly unbiased, and gives the intervals. A small
sample still misses rare labels, so the estimates are then shrunk toward the model's mean scores.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from spacy_dataless.insight.audit.intervals import lower_bound


@dataclass(frozen=True)
class ShareRule:
    steepest: float = 3.0  # The largest slope of answers on scores.
    # Added to both sums of squares of a design effect, so that a sample with no mistake in it
    # does not pass for a perfect model. It is 1.96 squared, as in Wilson's interval.
    pseudo_errors: float = 3.84
    # The Dirichlet priors to average over: their weights, in answers for each label, and the
    # powers of the mean scores that are their centres. The power 0 stands for even classes.
    prior_weights: tuple[float, ...] = (0.5, 1, 2, 4, 8, 16, 32, 64)
    prior_powers: tuple[float, ...] = (0, 0.25, 0.5, 0.75, 1, 1.25)
    smallest_score: float = 1e-6  # No prior rules a label out.


RULE = ShareRule()


@dataclass(frozen=True)
class ShareSample:
    truth: np.ndarray  # sample x labels, 0 or 1; all 0 for a pass
    answered: np.ndarray  # For each row, whether it is no pass.
    scores: np.ndarray  # sample x labels
    mean_scores: np.ndarray  # Over the population.
    population: int

    def estimates(self, leaves: np.ndarray, exclusive: bool) -> np.ndarray:
        """Only the `leaves` are shrunk, since parents would count their documents again."""
        truth, scores = self.truth[self.answered], self.scores[self.answered]
        shares, spread, residual = self._corrected(truth, scores)
        total = truth[:, leaves].sum() / len(truth) if exclusive else shares[leaves].sum()
        if shares[leaves].any():
            size = len(truth) / _design_effect(residual[leaves].sum(), spread[leaves].sum())
            counts = shares[leaves] * (size * total / shares[leaves].sum())
            shares[leaves] = total * _posterior_mean(counts, self.mean_scores[leaves])
        # The answered documents need no estimate.
        rest = self.population - len(truth)
        return (truth.sum(axis=0) + rest * shares.clip(0, 1)) / self.population

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """For the lower bound no pass has the label, and for the upper bound each one has."""
        size = len(self.truth)
        found = []
        for truth, is_upper in ((self.truth, False), (self.truth + ~self.answered[:, None], True)):
            shares, spread, residual = self._corrected(truth, self.scores)
            rate = 1 - shares if is_upper else shares
            effect = _design_effect(residual, spread)
            found.append(lower_bound(rate, size, size / self.population, effect))
        return found[0], 1 - found[1]

    def _corrected(self, truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
        """The shares, and each label's sum of squares before and after the scores explain some."""
        x, y = scores - scores.mean(axis=0), truth - truth.mean(axis=0)
        # One slope for all labels, since most have too few answers for their own.
        slope = np.clip((x * y).sum() / ((x * x).sum() or 1), 0, RULE.steepest)
        shares = truth.mean(axis=0) + slope * (self.mean_scores - scores.mean(axis=0))
        return shares.clip(0, 1), (y * y).sum(axis=0), ((y - slope * x) ** 2).sum(axis=0)


def _design_effect(residual: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return (residual + RULE.pseudo_errors) / (spread + RULE.pseudo_errors)


def _posterior_mean(counts: np.ndarray, mean_scores: np.ndarray) -> np.ndarray:
    """Averaged over Dirichlet priors, each by how well it predicts the counts."""
    logs = np.log(np.maximum(mean_scores, RULE.smallest_score))
    centres = softmax(np.outer(RULE.prior_powers, logs), axis=1)
    priors = np.concatenate([weight * len(counts) * centres for weight in RULE.prior_weights])
    posteriors = priors + counts
    evidence = _log_beta(posteriors) - _log_beta(priors)
    return softmax(evidence) @ (posteriors / posteriors.sum(axis=1, keepdims=True))


def _log_beta(parameters: np.ndarray) -> np.ndarray:
    return gammaln(parameters).sum(axis=1) - gammaln(parameters.sum(axis=1))
