"""Self-training: predict the corpus, take the surest documents, and fit the learners on them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.progress import track
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.ensemble import (
    SHARPNESS,
    TEACHER,
    CorpusPredictions,
    Ensemble,
    Member,
    normalise,
    predict_corpus,
)
from spacy_dataless.training.learners import LinearModel, PseudoLabels
from spacy_dataless.training.priors import SIZES, Prior
from spacy_dataless.training.schedules import Schedule
from spacy_dataless.training.strategies import Strategy
from spacy_dataless.training.views import WeightedLearner


@dataclass(frozen=True)
class TeachingRule:
    """The teacher's weight beside all learners together. Without it, short texts drift."""

    first_weight: float = 1.2
    last_weight: float = 0.07
    half_learned_documents: float = 5.0  # A class with so few is scored half by the teacher.
    halving_examples: float = 20.0  # So many for each class halve the teacher's weight.
    example_weight: float = 3.0  # In pseudo-labelled documents.


TEACHING = TeachingRule()

NO_DOCUMENTS = "there are no unlabelled documents"


@dataclass(frozen=True)
class Task:
    """Everything that a strategy works from."""

    corpus: Dataset
    teachers: list[LinearModel]
    learners: list[WeightedLearner]
    examples: csr_array  # documents x classes: 1 for each label of a labelled example
    prior: Prior
    labels: LabelSet
    mode: Mode
    class_names: tuple[str, ...]
    trust_in_names: float


@dataclass(frozen=True)
class Outcome:
    ensemble: Ensemble
    bias: np.ndarray
    predictions: CorpusPredictions  # The last one.
    rounds: list[dict[str, Any]]
    stopped: str
    findings: dict[str, Any] = field(default_factory=dict)  # More for the record.


def run_rounds(task: Task, strategy: Strategy, schedule: Schedule) -> Outcome:
    corpus = task.corpus
    taken = csr_array(task.examples.shape, dtype=np.float32)
    ensemble, bias = fit(task, strategy, taken, None, 0.0)
    predictions = predict_corpus(corpus, ensemble, bias)
    if len(corpus) == corpus.example_count:
        return Outcome(ensemble, bias, predictions, [], NO_DOCUMENTS)
    if not len(predictions.joint) and not corpus.example_count:
        return Outcome(ensemble, bias, predictions, [], "no word points to any label")
    rounds: list[dict[str, Any]] = []
    stopped = f"all {strategy.rounds} rounds are done"
    for number in track(range(strategy.rounds), "Training", unit="rounds", total=strategy.rounds):
        progress = number / (strategy.rounds - 1) if strategy.rounds > 1 else 1.0
        before, taken = taken, schedule.select(predictions, taken, progress)
        taken.eliminate_zeros()
        if schedule.accumulates and rounds and taken.nnz == before.nnz:
            stopped = "no document was added"
            break
        ensemble, bias = fit(task, strategy, taken, predictions.sizes(), progress)
        predictions = predict_corpus(corpus, ensemble, bias)
        rounds.append(round_record(task, taken, predictions))
    return Outcome(ensemble, bias, predictions, rounds, stopped)


def fit(
    task: Task, strategy: Strategy, taken: csr_array, sizes: np.ndarray | None, progress: float
) -> tuple[Ensemble, np.ndarray]:
    """A model from the examples and the documents `taken`; before any round, `sizes` is None."""
    corpus = task.corpus
    membership = csr_array(taken + np.float32(TEACHING.example_weight) * task.examples)
    class_count = membership.shape[1]
    teaching = TEACHING.first_weight + (TEACHING.last_weight - TEACHING.first_weight) * progress
    teaching += SIZES.half_trust_documents / len(corpus) * task.trust_in_names**2
    teaching *= strategy.teacher_weight * teacher_reliance(task)
    learning = np.zeros(class_count)
    members = []
    if sizes is not None or membership.nnz or not teaching:
        learned = PseudoLabels(membership, membership.sum(axis=0), corpus.class_sums(membership))
        # A class with next to no documents is scored by the teacher, or it would die out.
        known = (
            TEACHING.example_weight * task.examples.sum(axis=0)
            + (0 if sizes is None else sizes)
            + 0.1
        )
        needed = TEACHING.half_learned_documents * task.trust_in_names if teaching else 0
        learning = known / (known + needed)
        total = sum(each.weight for each in task.learners)
        members = [
            Member(each.view, each.learner.fit(learned), learning * each.weight / total)
            for each in task.learners
        ]
    if teaching:
        weights = (teaching + 1 - learning) / len(task.teachers)
        members += [Member(TEACHER, teacher, weights) for teacher in task.teachers]
    ensemble, scores = normalise(Ensemble(members, membership), corpus.sample)
    return ensemble, task.prior.bias(SHARPNESS * scores, sizes, progress)


def teacher_reliance(task: Task) -> float:
    """From 1 toward 0, as labelled examples take the place of the labels' names."""
    per_class = task.corpus.example_count / len(task.class_names)
    return task.trust_in_names / (1 + per_class / TEACHING.halving_examples)


def round_record(task: Task, taken: csr_array, predictions: CorpusPredictions) -> dict[str, Any]:
    counts = np.bincount(taken.indices, minlength=taken.shape[1]).tolist()
    agreement = predictions.agreement()
    return {
        "taken": dict(zip(task.class_names, counts, strict=True)),
        "agreement": None if agreement is None else round(agreement, 4),
    }
