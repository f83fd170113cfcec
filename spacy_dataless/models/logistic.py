"""Logistic regression that corrects given scores, and allows for wrong answers.

A document's logits are its base scores, plus learned multiples of some other scores, plus a linear
term. Every parameter has a Gaussian prior at zero, so without examples the base scores stand.
Cross-validation then says how many answers are wrong, how much of the correction to keep, and how
sure the result may be.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.sparse import issparse
from scipy.special import expit, log_expit, log_softmax

from spacy_dataless.models.decision import softmax, with_rivalry


@dataclass(frozen=True)
class Priors:
    """Standard deviations, but for the noise. The features come scaled by their own."""

    multiples: float = 0.4
    log_temperature: float = 0.3
    kept_part: float = 0.2  # Of the correction, from all of it.
    noise_rate: float = 10.0  # The share of random answers is exponential, with this rate.


PRIORS = Priors()
_FOLDS, _STEPS = 5, 80
# Up to here, the examples span fewer dimensions than the features do, and are worth a basis.
_MOST_FOR_A_BASIS = 1200


class Link(Protocol):
    def log_likelihoods(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray: ...

    def slopes(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Of the negative log likelihood."""

    def probabilities(self, logits: np.ndarray) -> np.ndarray: ...

    def by_chance(self, targets: np.ndarray) -> np.ndarray:
        """The log likelihood of each answer, if it was given at random."""

    def logits_of(self, shares: np.ndarray) -> np.ndarray: ...

    def decisions(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How sure each decision is, and how right."""


class Softmax:
    def log_likelihoods(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", log_softmax(logits, axis=1), targets)

    def slopes(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return softmax(logits) - targets

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits)

    def by_chance(self, targets: np.ndarray) -> np.ndarray:
        return np.full(len(targets), -np.log(targets.shape[1]))

    def logits_of(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares)

    def decisions(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return softmax(logits).max(axis=1), targets[np.arange(len(logits)), logits.argmax(axis=1)]


@dataclass(frozen=True)
class Sigmoids:
    """Classes that are not exclusive, as `Decision` scores them."""

    rivalry: float

    def log_likelihoods(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
        logits = with_rivalry(logits, self.rivalry)
        return (log_expit(logits) - (1 - targets) * logits).sum(axis=1)

    def slopes(self, logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
        errors = self.probabilities(logits) - targets
        slopes = (1 + self.rivalry) * errors
        slopes[np.arange(len(logits)), logits.argmax(axis=1)] -= self.rivalry * errors.sum(axis=1)
        return slopes

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return expit(with_rivalry(logits, self.rivalry))

    def by_chance(self, targets: np.ndarray) -> np.ndarray:
        density = np.clip(targets.mean(), 1e-3, 1 - 1e-3)
        return (targets * np.log(density) + (1 - targets) * np.log1p(-density)).sum(axis=1)

    def logits_of(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares) - np.log1p(-shares.clip(max=0.999))

    def decisions(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = self.probabilities(logits).ravel()
        return np.maximum(chances, 1 - chances), np.abs((chances < 0.5) - targets.ravel())


class Design:
    """Examples x features, in dense or sparse blocks. A block's mean is taken off where present."""

    def __init__(self, blocks: Sequence[tuple[Any, np.ndarray, np.ndarray]]) -> None:
        """Each block is a matrix, its columns' means, and whether each example has it."""
        self.blocks = blocks
        self._ends = np.cumsum([len(mean) for _, mean, _ in blocks])

    def split(self, weights: np.ndarray) -> list[np.ndarray]:
        return np.split(weights, self._ends[:-1])

    def times(self, weights: np.ndarray) -> np.ndarray:
        pairs = zip(self.blocks, self.split(weights), strict=True)
        return np.sum(
            [x @ own - np.outer(has, mean @ own) for (x, mean, has), own in pairs], axis=0
        )

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        return np.vstack(
            [x.T @ values - np.outer(mean, has @ values) for x, mean, has in self.blocks]
        )

    def squares(self) -> np.ndarray:
        """Each column's, roughly."""
        return np.concatenate([(x * x).sum(axis=0) for x, _, _ in self.blocks])

    def gram(self, rows: slice = slice(None)) -> np.ndarray:
        parts = []
        for x, mean, has in self.blocks:
            own, present = x[rows], has[rows]
            products = own @ own.T
            cross = np.outer(own @ mean - present * (mean @ mean) / 2, present)
            parts.append((products.toarray() if issparse(own) else products) - cross - cross.T)
        return np.array(parts, np.float64).sum(axis=0)


class Correction(NamedTuple):
    """The logits are `temperature` times: the base, `multiples` of the others, and `weights`."""

    multiples: np.ndarray
    weights: np.ndarray  # features x classes
    temperature: float
    noise: float  # The share of the answers that look as if they were given at random.
    reliabilities: np.ndarray  # For each example, the chance that it was not.


class Problem(NamedTuple):
    design: Design
    base: np.ndarray  # examples x classes
    others: np.ndarray  # some x examples x classes
    expected_multiples: np.ndarray
    targets: np.ndarray  # examples x classes
    link: Link


def fit_correction(problem: Problem, validate: bool = True) -> Correction:
    count, design, to_features = len(problem.targets), problem.design, None
    if count <= _MOST_FOR_A_BASIS:
        values, vectors = np.linalg.eigh(design.gram())
        roots, vectors = np.sqrt(values[values > 1e-4]), vectors[:, values > 1e-4]
        basis, to_features = (vectors * roots).astype(np.float32), vectors / roots
        nothing = np.zeros(len(roots), np.float32), np.zeros(count, np.float32)
        problem = problem._replace(design=Design([(basis, *nothing)]))
    temperature, kept, noise, reliabilities = 1.0, 1.0, 0.0, np.ones(count, np.float32)
    if validate and count >= _FOLDS:
        # With many examples, one fold tells enough.
        folds = np.random.default_rng(0).permutation(count) % _FOLDS
        held_out = np.flatnonzero((folds == 0) | (count <= _MOST_FOR_A_BASIS))
        changes = np.zeros(problem.base.shape, np.float32)
        for fold in np.unique(folds[held_out]):
            changes[folds == fold] = _changes(problem, *_solve(problem, folds != fold))[
                folds == fold
            ]
        given = problem.link, problem.base[held_out], changes[held_out], problem.targets[held_out]
        temperature, kept, noise, reliabilities[held_out] = _validate(*given)
    multiples, weights = _solve(problem, reliabilities)
    if to_features is not None:
        weights = design.transposed_times((to_features @ weights).astype(np.float32))
    return Correction(
        kept * multiples, np.float32(kept) * weights, temperature, noise, reliabilities
    )


def _changes(problem: Problem, multiples: np.ndarray, weights: np.ndarray) -> np.ndarray:
    others = np.tensordot(multiples.astype(np.float32), problem.others, 1)
    return others + problem.design.times(weights)


def _solve(problem: Problem, importance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The most probable multiples and weights, with each example counted by its importance."""
    design, base, others, expected, targets, link = problem
    importance, first = importance.astype(np.float32), len(others)
    # Steps are scaled by a guess at the curvature, which L-BFGS would be slow to learn.
    scales = (1 + design.squares() / (2 * targets.shape[1]))[:, None].astype(np.float32) ** -0.5
    scale = (PRIORS.multiples**-2 + len(targets) / 10) ** -0.5

    def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = parameters[first:].astype(np.float32).reshape(-1, targets.shape[1]) * scales
        return expected + scale * parameters[:first], weights

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        multiples, weights = unpacked(parameters)
        logits, pull = (
            base + _changes(problem, multiples, weights),
            (multiples - expected) / PRIORS.multiples**2,
        )
        slopes = link.slopes(logits, targets) * importance[:, None]
        penalty = (np.vdot(weights, weights) + pull @ (multiples - expected)) / 2
        by_multiple = scale * (np.tensordot(others, slopes, 2) + pull)
        by_weight = scales * (design.transposed_times(slopes) + weights)
        value = penalty - link.log_likelihoods(logits, targets) @ importance
        return float(value), np.concatenate([by_multiple, by_weight.ravel()], dtype=np.float64)

    start = np.zeros(first + len(scales) * targets.shape[1])
    options = {"maxiter": _STEPS, "ftol": 1e-4, "maxcor": 5}
    return unpacked(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)


def _validate(
    link: Link, base: np.ndarray, changes: np.ndarray, targets: np.ndarray
) -> tuple[float, float, float, np.ndarray]:
    """From held-out `changes`: the temperature, the part to keep, the noise and reliabilities."""
    base, by_chance = base.astype(np.float64), link.by_chance(targets)

    def explanations(log_temperature: float, kept: float, noise: float) -> tuple[Any, Any]:
        """The log likelihood of each answer as a true one, and as either kind."""
        logits = np.exp(log_temperature) * (base + kept * changes)
        true = np.log1p(-noise) + link.log_likelihoods(logits, targets)
        return true, np.logaddexp(true, np.log(noise) + by_chance)

    def surprise(guess: np.ndarray) -> float:
        log_temperature, kept, noise = guess
        offsets = log_temperature / PRIORS.log_temperature, (1 - kept) / PRIORS.kept_part
        return (
            np.square(offsets).sum() / 2 + PRIORS.noise_rate * noise - explanations(*guess)[1].sum()
        )

    best = minimize(surprise, [0, 1, 0.02], bounds=[(-2, 2), (0, 1), (1e-6, 0.8)]).x
    _, kept, noise = best
    true, either = explanations(*best)

    # Users read the score of the decision, so that alone sets the temperature.
    def misjudgement(log_temperature: float) -> float:
        sure, right = link.decisions(np.exp(log_temperature) * (base + kept * changes), targets)
        sure = ((1 - noise) * sure + noise / max(targets.shape[1], 2)).clip(1e-9, 1 - 1e-9)
        loss = -(right @ np.log(sure) + (1 - right) @ np.log1p(-sure))
        return loss + (log_temperature / PRIORS.log_temperature) ** 2 / 2

    temperature = np.exp(minimize_scalar(misjudgement, bounds=(-2, 2)).x)
    return float(temperature), float(kept), float(noise), np.exp(true - either)
