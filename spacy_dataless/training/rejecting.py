"""Trained scores for texts that may have no label, or several.

The rounds always pick one class for a document, with "none of these" among them. That teaches
which class fits best, but only the teacher knows how well, on a fixed scale. So the two are added.
"""

from dataclasses import dataclass

import numpy as np

from spacy_dataless.models.decision import with_rivalry
from spacy_dataless.models.label_table import REJECTION
from spacy_dataless.training.dataset import EMBEDDING
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.self_training import Outcome, Task, teacher_reliance


@dataclass(frozen=True)
class TrainedRejection:
    """What `RejectionRule` is to labels alone."""

    rivalry: float = 0.6  # See `Decision`.
    teacher_weight: float = 0.35  # Of the teacher's scores, which are added to the trained ones.
    # In the share of texts to reject. The teacher doubts too many short texts, and the rounds
    # come to trust too many of all kinds.
    teacher_say: float = 0.75
    # The cut is the mean of those for this much more and less, so that it falls within a gap
    # between the two kinds of text and not at its edge.
    gap: float = 0.03


RULE = TrainedRejection()
_FITTING_STEPS = 10


def less_the_last(rows: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's scores against those of the last, which is "none of these"."""
    return rows[:, :-1] - rows[:, -1:], bias[:-1] - bias[-1]


def against_none(
    task: Task, outcome: Outcome, fields: FieldRows, shares: np.ndarray | None
) -> FieldRows:
    """Logits against the last class. `shares` holds NaN for each one that the user left open."""
    corpus = task.corpus
    reliance = teacher_reliance(task) * outcome.ensemble.is_taught
    teachers = {teacher.field: teacher for teacher in task.teachers}
    against: FieldRows = {}
    for name, (rows, bias) in fields.items():
        if name != EMBEDDING:
            rows += np.float32(RULE.teacher_weight * reliance) * teachers[name].full_rows()
        against[name] = less_the_last(rows, bias)
    raw = corpus.sample_scores(against)
    if task.mode.exclusive_classes:
        offsets = _off_topic_offset(task, outcome, raw, reliance, shares)
    else:
        offsets = _multi_label_offsets(task, outcome, raw, reliance, shares)
    return {name: (rows, bias + offsets / len(fields)) for name, (rows, bias) in against.items()}


def _off_topic_offset(
    task: Task, outcome: Outcome, raw: np.ndarray, reliance: float, shares: np.ndarray | None
) -> np.ndarray:
    tops = raw.max(axis=1)
    if shares is not None:
        return -np.quantile(tops, shares[-1])
    guessed = np.mean(task.corpus.teacher_scores.max(axis=1) < 0)
    share = RULE.teacher_say * guessed + (1 - RULE.teacher_say) * _off_topic_share(task, outcome)
    return -reliance * np.quantile(tops, np.clip([share - RULE.gap, share + RULE.gap], 0, 1)).mean()


def _multi_label_offsets(
    task: Task, outcome: Outcome, raw: np.ndarray, reliance: float, shares: np.ndarray | None
) -> np.ndarray:
    """As many labels in all as teacher, rounds and examples give, and any known share of each."""
    density = np.mean(with_rivalry(task.corpus.teacher_scores, REJECTION.rivalry) > 0)
    density = (density + (1 - _off_topic_share(task, outcome)) / raw.shape[1]) / 2
    if count := task.corpus.example_count:
        trust = reliance if len(task.corpus) > count else 0
        density = trust * density + (1 - trust) * task.examples[:, :-1].sum() / count / raw.shape[1]
    offsets = np.full(raw.shape[1], -np.quantile(with_rivalry(raw, RULE.rivalry), 1 - density))
    if shares is None:
        return offsets
    for _ in range(_FITTING_STEPS):
        logits = with_rivalry(raw + offsets, RULE.rivalry)
        for known in np.flatnonzero(~np.isnan(shares[:-1])):
            offsets[known] -= np.quantile(logits[:, known], 1 - shares[known]) / (1 + RULE.rivalry)
    return offsets


def _off_topic_share(task: Task, outcome: Outcome) -> float:
    sizes = outcome.predictions.sizes() + task.examples.sum(axis=0)
    return float(sizes[-1] / max(sizes.sum(), 1))
