"""From the last round's ensemble to a classifier whose scores are probabilities."""

from dataclasses import replace
from itertools import chain

import numpy as np

from spacy_dataless.index.encoder import Encoder
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.decision import Decision
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.training import drift
from spacy_dataless.training.calibration import temperature
from spacy_dataless.training.dataset import EMBEDDING
from spacy_dataless.training.ensemble import SHARPNESS, normalise
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.priors import KnownShares
from spacy_dataless.training.rejecting import RULE, against_none
from spacy_dataless.training.self_training import Outcome, Task, teacher_reliance
from spacy_dataless.training.strategies import VIEWS

_USUAL_TEMPERATURE = 0.45  # Of the rounds' logits, before calibration or where there is none.


def as_classifier(task: Task, model: FieldRows, kept_encoder: Encoder | None) -> Classifier:
    head = None if kept_encoder is None else EncoderHead(kept_encoder, *model[EMBEDDING])
    tables = {name: field.table(*model[name]) for name, field in task.corpus.fields.items()}
    return Classifier(Decision(task.labels, task.mode, RULE.rivalry), tables, head)


def export(
    task: Task, outcome: Outcome, keeps_encoder: bool, shares: np.ndarray | None
) -> tuple[FieldRows, float]:
    """The model, and how far the rounds had drifted, from 0 to 1."""
    if not keeps_encoder and EMBEDDING in task.corpus.sample.features:
        members = [member for member in outcome.ensemble.members if member.model.field != EMBEDDING]
        taught, _ = normalise(replace(outcome.ensemble, members=members), task.corpus.sample)
        outcome = replace(outcome, ensemble=taught)
    scale, drifted = _USUAL_TEMPERATURE, 0.0
    fields = outcome.ensemble.compiled()
    offsets = _bias_by_field(task, outcome, list(fields))
    for name, (rows, bias) in fields.items():
        rows *= scale * SHARPNESS
        bias[:] = scale * (SHARPNESS * bias + offsets[name])
    if task.mode.may_reject:
        fields = against_none(task, outcome, fields, shares)
    if outcome.rounds and outcome.ensemble.is_taught:
        drifted = _guard_and_calibrate(task, outcome, fields, shares)
    return fields, drifted


def _guard_and_calibrate(
    task: Task, outcome: Outcome, fields: FieldRows, shares: np.ndarray | None
) -> float:
    """In place. Labelled examples take over from both, as they take over from the names."""
    corpus, mode, reliance = task.corpus, task.mode, teacher_reliance(task)
    teacher = corpus.teacher_scores
    class_count, agreement = teacher.shape[1], outcome.rounds[0]["agreement"]

    def compared(raw: np.ndarray) -> np.ndarray:
        """With "none of these" as a class, and centred."""
        scores = np.pad(raw, ((0, 0), (0, int(mode.may_reject))))
        return scores - scores.mean(axis=1, keepdims=True)

    def add_to_bias(offsets: np.ndarray) -> None:
        for _, bias in fields.values():
            bias += (offsets[:class_count] - mode.may_reject * offsets[-1]) / len(fields)

    opinions = compared(teacher)
    has_view = opinions.any(axis=1)
    model = compared(corpus.sample_scores(fields))
    if not has_view.any() or not model.any():
        return 0.0
    votes = np.bincount(opinions[has_view].argmax(axis=1), minlength=model.shape[1]) / len(model)
    drifted = drift.drift(model[has_view], opinions[has_view])
    # Other views, such as a title and a body, can disagree and still teach each other well.
    if agreement is not None and set(outcome.predictions.by_view) == set(VIEWS):
        drifted = max(drifted, drift.doubt(agreement, votes))
    drifted *= reliance
    part = drifted if corpus.example_count else drift.teacher_part(drifted, len(corpus))
    own = _teacher_fields(task, teacher, list(fields))
    spread = compared(corpus.sample_scores(own)).std()
    for name, arrays in fields.items():
        for place, values in enumerate(arrays):
            values *= 1 - part
            if name in own and spread:
                values += np.float32(part * model.std() / spread) * own[name][place]
    if not mode.exclusive_classes:
        return drifted
    model = compared(corpus.sample_scores(fields))
    if shares is not None:
        add_to_bias(KnownShares(shares).bias(model, None, 1.0))
    elif not corpus.example_count:
        add_to_bias(drift.protecting_offsets(model, votes, agreement))
    model = compared(corpus.sample_scores(fields))
    factor = temperature(model, opinions[has_view], agreement) ** reliance
    for values in chain.from_iterable(fields.values()):
        values *= factor
    return drifted


def _teacher_fields(task: Task, scores: np.ndarray, names: list[str]) -> FieldRows:
    """The teacher over the corpus's features, which it weighs a little differently."""
    class_count = scores.shape[1]
    own = {
        each.field: (each.full_rows()[:, :class_count], np.zeros(class_count))
        for each in task.teachers
        if each.field in names and each.field != EMBEDDING
    }
    if task.mode.may_reject:  # It rejects as many texts as it did.
        rejected = np.mean(scores.max(axis=1) <= 0)
        raw = task.corpus.sample_scores(own)
        cut = np.quantile(raw.max(axis=1), rejected)
        if rejected in (0, 1):  # No text is at the cut, so the nearest one keeps its distance.
            spread = np.ptp(scores, axis=1).sum()
            scale = np.ptp(raw, axis=1).sum() / spread if spread else 1
            cut -= scale * np.quantile(scores.max(axis=1), rejected)
        for _, bias in own.values():
            bias -= cut / len(own)
    return own


def _bias_by_field(task: Task, outcome: Outcome, names: list[str]) -> dict[str, np.ndarray]:
    """The bias in parts, so that a document with only some of the fields is scored fairly.

    Each field cancels its own mean score, and bears as much of the rest as it has say.
    """
    if len(task.corpus.fields) == 1:
        return dict.fromkeys(names, outcome.bias / len(names))
    sample, ensemble = task.corpus.sample, outcome.ensemble
    means, says = {}, {}
    for name in names:
        own = replace(ensemble, members=[v for v in ensemble.members if v.model.field == name])
        scores = np.sum(list(own.by_view(sample).values()), axis=0)[sample.evidence[name]]
        means[name] = SHARPNESS * scores.sum(axis=0) / max(len(scores), 1)
        says[name] = np.sum([member.weights for member in own.members], axis=0).mean()
    rest = (outcome.bias + sum(means.values())) / sum(says.values())
    return {name: says[name] * rest - means[name] for name in names}
