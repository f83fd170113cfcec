"""Gradient co-training (Mitchell): one softmax model a view, all fitted to one objective.

With g_v the probabilities of view v, and g their mean over the views that a document has:

    E_v  the squared error of g_v, summed over the labelled documents (E1 and E2)
    E3   the squared disagreement of the views, averaged over the unlabelled documents
    E4   the squared gap between the class shares and the mean of g over all documents

Squares are summed over the classes and halved, so two classes give the published terms.

Free models would satisfy E3 and E4 by answering every unlabelled document with the class shares.
So each view's logits are scaled to a fixed spread, and the views can agree only by deciding alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.models.decision import softmax


class Model(NamedTuple):
    """One view's logits are its features times `weights`, plus `bias`."""

    weights: np.ndarray  # features x classes
    bias: np.ndarray
    centred: np.ndarray  # documents x classes: the logits less their mean over documents
    logits: np.ndarray
    scale: float  # What the parameters were multiplied by.


@dataclass(frozen=True, eq=False)
class Objective:
    """The sum of every E_v, c3 E3, c4 E4, and `decay` times the squared weights."""

    views: Sequence[Any]  # Each documents x features: an array, sparse array or LinearOperator.
    present: np.ndarray  # views x documents: whether the document has the view
    targets: np.ndarray  # documents x classes: a row sums to 1 if labelled, and else to 0
    shares: np.ndarray  # classes
    c3: float
    c4: float
    decay: float
    spread: float  # The mean length of a document's centred logits.

    def start(self) -> np.ndarray:
        """Parameters from the labelled documents, and from what those say of the others.

        The second step also starts a view that no labelled document has.
        """
        models = self.models(self._toward(self.targets))
        guesses = softmax(np.sum([model.centred for model in models], axis=0) + self._log_shares)
        labelled = self.targets.any(axis=1, keepdims=True)
        return self._toward(np.where(labelled, self.targets, guesses))

    @property
    def _log_shares(self) -> np.ndarray:
        return np.log(self.shares.clip(min=1e-6))

    def _toward(self, membership: np.ndarray) -> np.ndarray:
        """Parameters that point from the mean document toward each class's mean."""
        blocks = []
        for view, present in zip(self.views, self.present, strict=True):
            members = membership * present[:, None]
            pulls = members / members.sum(axis=0).clip(min=1e-9) - present[:, None] / present.sum()
            blocks += [view.T @ (pulls * members.any(axis=0)), self._log_shares[None]]
        blocks[::2] = [model.weights for model in self.models(np.concatenate(blocks).ravel())]
        return np.concatenate(blocks).ravel()

    def models(self, parameters: np.ndarray) -> list[Model]:
        ends = np.cumsum([view.shape[1] + 1 for view in self.views])
        blocks = np.split(parameters.reshape(-1, len(self.shares)), ends[:-1])
        models = []
        for view, present, block in zip(self.views, self.present, blocks, strict=True):
            weights = block[:-1] - block[:-1].mean(axis=1, keepdims=True)
            raw = view @ weights
            centre = present @ raw / present.sum()
            raw = (raw - centre) * present[:, None]
            scale = self.spread / (np.linalg.norm(raw, axis=1)[present].mean() + 1e-9)
            raw *= scale
            bias = block[-1]
            models.append(Model(scale * weights, bias - scale * centre, raw, raw + bias, scale))
        return models

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The value and its gradient."""
        models = self.models(parameters)
        value, slopes = self._errors(np.array([softmax(model.logits) for model in models]))
        gradient = []
        for view, has, model, slope in zip(self.views, self.present, models, slopes, strict=True):
            penalty = self.decay * np.sum(model.weights**2)
            value += penalty
            bias_slope = slope.sum(axis=0)
            # Centring and scaling undo any step that only shifts or stretches the logits.
            stretch = (np.sum(slope * model.centred) + 2 * penalty) / self.spread
            slope -= stretch * unit_vectors(model.centred) / has.sum()
            slope[has] -= slope[has].mean(axis=0)
            weight_slope = model.scale * (view.T @ slope + 2 * self.decay * model.weights)
            gradient += [weight_slope, bias_slope[None]]
        return float(value), np.concatenate(gradient).ravel()

    def _errors(self, each: np.ndarray) -> tuple[float, np.ndarray]:
        """From probabilities, views x documents x classes: the terms' sum, and slopes by logit."""
        present = self.present[:, :, None]
        labelled = self.targets.any(axis=1, keepdims=True)
        view_counts = present.sum(axis=0)
        parts = present / view_counts.clip(min=1)  # Of each view in a document's mean.
        mean = (parts * each).sum(axis=0)
        compared = ~labelled & (view_counts > 1)
        read = np.count_nonzero(view_counts)
        c3 = 2 * self.c3 / max(int(compared.sum()), 1)

        errors = (each - self.targets) * (present & labelled)
        disagreements = (each - mean) * (present & compared)
        gap = mean.sum(axis=0) / read - self.shares
        value = (np.sum(errors**2) + c3 * np.sum(disagreements**2) + self.c4 * gap @ gap) / 2
        slopes = errors + c3 * disagreements + parts * (self.c4 * gap / read)
        return value, each * (slopes - (slopes * each).sum(axis=2, keepdims=True))


def descend(
    objective: Objective, steps: int, on_step: Callable[[np.ndarray, float], None]
) -> tuple[np.ndarray, bool]:
    """The parameters after L-BFGS, and whether it ended before `steps` were used up."""
    result = minimize(
        objective,
        objective.start(),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": steps, "ftol": 1e-4, "maxcor": 5},
        callback=lambda intermediate_result: on_step(
            intermediate_result.x, intermediate_result.fun
        ),
    )
    return result.x, result.nit < steps
