"""The gradient strategy: the learners' views, fitted together by `models.gradient`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from spacy_dataless.errors import DatalessError
from spacy_dataless.models.gradient import Model, Objective, descend
from spacy_dataless.progress import progress_bar
from spacy_dataless.training.dataset import Shard
from spacy_dataless.training.ensemble import (
    SHARPNESS,
    TEACHER,
    Ensemble,
    Member,
    normalise,
    predict_corpus,
)
from spacy_dataless.training.learners import LinearModel, Space
from spacy_dataless.training.priors import KnownShares, trust_in
from spacy_dataless.training.schedules import GrowingShare, surest
from spacy_dataless.training.self_training import NO_DOCUMENTS, Outcome, Task, fit, run_rounds
from spacy_dataless.training.strategies import Descent, Strategy, co_training
from spacy_dataless.training.views import WeightedLearner


@dataclass(frozen=True)
class GradientRule:
    """The settings of gradient co-training that users do not choose."""

    decay: float = 0.002  # On the squared weights.
    # Of the logits, for two classes. More classes need longer ones to be as sure.
    spread_of_two: float = 2.0
    seed_share: float = 0.3  # Of its documents, for a class without examples to start from.
    teacher_weight: float = 0.5  # Beside the views, where a class started so.
    sizing_rounds: int = 5  # Of co-training, to estimate the class shares.


RULE = GradientRule()
_PROBES = 16


class _View(LinearOperator):
    """Documents x the dimensions of a view's spaces, each space scaled to the same variance."""

    def __init__(self, spaces: Sequence[Space], shard: Shard) -> None:
        self.field, self._spaces = spaces[0].field, spaces
        self.present, self._features = shard.evidence[self.field], shard.features[self.field]
        self._ends = np.cumsum([space.basis.shape[1] for space in spaces])
        self._scales = np.concatenate([self._unit_scales(space) for space in spaces])[:, None]
        self._scales /= np.sqrt(len(spaces))
        super().__init__(np.float32, (len(self.present), self._ends[-1]))

    def fitted(self, model: Model) -> LinearModel:
        bias = model.bias.astype(np.float32)
        full_rows = partial(self._rows, model.weights, whole=True)
        return LinearModel(self.field, self._rows(model.weights), bias, full_rows)

    def _unit_scales(self, space: Space) -> np.ndarray:
        """Random directions measure the variance without building the documents' vectors."""
        size = space.basis.shape[1]
        probes = np.random.default_rng(0).standard_normal((size, _PROBES), np.float32)
        variance = (self._features @ (space.basis @ probes))[self.present].var(axis=0).mean()
        return np.full(size, variance**-0.5 if variance > 1e-12 else 0, np.float32)

    def _rows(self, weights: np.ndarray, whole: bool = False) -> np.ndarray:
        blocks = np.split(weights.astype(np.float32) * self._scales, self._ends[:-1])
        first, *others = (
            space.full_rows(block) if whole else space.basis @ block
            for space, block in zip(self._spaces, blocks, strict=True)
        )
        return sum(others, first)

    def _matmat(self, weights: np.ndarray) -> np.ndarray:
        return (self._features @ self._rows(weights)).astype(np.float64)

    def _rmatmat(self, slopes: np.ndarray) -> np.ndarray:
        by_feature = self._features.T @ slopes.astype(np.float32)
        return np.vstack([space.basis.T @ by_feature for space in self._spaces]) * self._scales


def run_descent(
    task: Task, strategy: Strategy, descent: Descent, known: np.ndarray | None
) -> Outcome:
    corpus, class_count = task.corpus, len(task.class_names)
    # Every step reads all of these, so they are held in memory.
    shard = corpus.take(np.union1d(np.arange(corpus.example_count), corpus.sample.documents))
    views = {
        name: _View(spaces, shard)
        for name, spaces in _spaces_by_view(task.learners).items()
        if shard.evidence[spaces[0].field].any()
    }
    if len(views) < 2:
        raise DatalessError(
            "Gradient co-training needs two views. Name two fields as views, or leave the "
            'representation at "esa" for words and concepts.'
        )
    shares = _shares(task, known)
    targets = _targets(task, strategy, shares)[shard.documents].toarray()
    present = np.array([view.present for view in views.values()])
    spread = RULE.spread_of_two + np.log(class_count / 2)
    objective = Objective(
        list(views.values()), present, targets, shares, descent.c3, descent.c4, RULE.decay, spread
    )
    unlabelled = shard.documents >= corpus.example_count
    rounds: list[dict[str, Any]] = []
    with progress_bar("Training", unit="rounds", total=strategy.rounds) as bar:

        def note(parameters: np.ndarray, value: float) -> None:
            logits = np.array([model.logits for model in objective.models(parameters)])
            record = _step_record(task, logits[:, unlabelled], present[:, unlabelled])
            rounds.append(record | {"objective": round(value, 4)})
            bar.update()

        parameters, converged = descend(objective, strategy.rounds, note)
    members = [
        Member(name, view.fitted(model), np.ones(class_count))
        for (name, view), model in zip(views.items(), objective.models(parameters), strict=True)
    ]
    ensemble, bias = _mixed(task, members, shares)
    stopped = "the objective stopped falling"
    if not unlabelled.any():
        rounds, stopped = [], NO_DOCUMENTS
    elif not converged:
        stopped = f"all {strategy.rounds} rounds are done"
    return Outcome(ensemble, bias, predict_corpus(corpus, ensemble, bias), rounds, stopped)


def _spaces_by_view(learners: list[WeightedLearner]) -> dict[str, list[Space]]:
    spaces: dict[str, list[Space]] = {}
    for each in learners:
        spaces.setdefault(each.view, []).append(each.learner.space())
    return spaces


def _targets(task: Task, strategy: Strategy, shares: np.ndarray) -> csr_array:
    """The examples and, for each class that has none, the surest predictions from the labels."""
    members, lacking = task.examples, task.examples.sum(axis=0) == 0
    if lacking.any():
        nothing = csr_array(members.shape, dtype=np.float32)
        predictions = predict_corpus(task.corpus, *fit(task, strategy, nothing, None, 0.0))
        quotas = (
            RULE.seed_share
            * np.minimum(predictions.sizes(), shares * len(predictions.joint))
            * lacking
        )
        members = members + predictions.membership(surest(predictions.joint, quotas))
    return csr_array(members / members.sum(axis=1).clip(min=1)[:, None])


def _shares(task: Task, known: np.ndarray | None) -> np.ndarray:
    """For E4. Unless the user or the examples tell them, a few usual rounds estimate them."""
    if known is not None and task.mode.exclusive_classes:
        return known
    sizes = task.examples.sum(axis=0)
    shares, trust = sizes / max(sizes.sum(), 1), trust_in(sizes)
    if trust < 1:
        outcome = run_rounds(task, co_training(RULE.sizing_rounds), GrowingShare())
        sizes = sizes + outcome.predictions.sizes()
    return trust * shares + (1 - trust) * sizes / sizes.sum()


def _mixed(task: Task, members: list[Member], shares: np.ndarray) -> tuple[Ensemble, np.ndarray]:
    """Labels that started from their names keep the teacher beside them, or short texts drift."""
    if task.examples.sum(axis=0).all():
        return normalise(Ensemble(members, task.examples), task.corpus.sample)[0], np.zeros(
            len(shares)
        )
    teachers = task.teachers
    weights = np.full(len(shares), RULE.teacher_weight * len(members) / len(teachers))
    members = [*members, *(Member(TEACHER, teacher, weights) for teacher in teachers)]
    ensemble, scores = normalise(Ensemble(members, task.examples), task.corpus.sample)
    return ensemble, KnownShares(shares).bias(SHARPNESS * scores, None, 1.0)


def _step_record(task: Task, logits: np.ndarray, present: np.ndarray) -> dict[str, Any]:
    """`logits` is views x unlabelled documents x classes."""
    joint = (logits * present[:, :, None]).sum(axis=0)[present.any(axis=0)].argmax(axis=1)
    counts = np.bincount(joint, minlength=logits.shape[2]).tolist()
    choices = logits[:, present.all(axis=0)].argmax(axis=2)
    agreed = (choices == choices[0]).all(axis=0)
    return {
        "taken": dict(zip(task.class_names, counts, strict=True)),
        "agreement": round(float(agreed.mean()), 4) if len(agreed) else None,
    }
