"""From the last round's mixture to a classifier whose scores are probabilities."""

from dataclasses import replace

import numpy as np

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.decision import Decision
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.training.calibration import temperature
from spacy_dataless.training.corpus import EMBEDDING
from spacy_dataless.training.loop import Outcome, Task
from spacy_dataless.training.mixture import mix
from spacy_dataless.training.reading import SHARPNESS
from spacy_dataless.training.rejecting import RIVALRY, against_none


def deploy(
    task: Task, outcome: Outcome, kept_encoder: Encoder | None, shares: np.ndarray | None
) -> Classifier:
    labels, mode = task.teacher.labels, task.teacher.decision.mode
    if kept_encoder is None and EMBEDDING in task.corpus.sample.features:
        voices = [voice for voice in outcome.mixture.voices if voice.view.field != EMBEDDING]
        taught, _ = mix(replace(outcome.mixture, voices=voices), task.corpus.sample)
        outcome = replace(outcome, mixture=taught)
    scale = temperature(task, outcome)
    fields = outcome.mixture.compiled()
    offsets = _bias_by_field(task, outcome, list(fields))
    for name, (rows, bias) in fields.items():
        rows *= scale * SHARPNESS
        bias[:] = scale * (SHARPNESS * bias + offsets[name])
    if mode.may_reject:
        fields = against_none(task, outcome, fields, shares)
    head = None if kept_encoder is None else EncoderHead(kept_encoder, *fields.pop(EMBEDDING))
    tables = {name: task.corpus.fields[name].table(*model) for name, model in fields.items()}
    return Classifier(Decision(labels, mode, RIVALRY), tables, head)


def _bias_by_field(task: Task, outcome: Outcome, names: list[str]) -> dict[str, np.ndarray]:
    """The bias in parts, so that a document with only some of the fields is scored fairly.

    Each field cancels its own mean score, and bears as much of the rest as it has say.
    """
    if len(task.corpus.fields) == 1:
        return dict.fromkeys(names, outcome.bias / len(names))
    sample, mixture = task.corpus.sample, outcome.mixture
    means, says = {}, {}
    for name in names:
        own = replace(mixture, voices=[v for v in mixture.voices if v.view.field == name])
        scores = np.sum(list(own.by_side(sample).values()), axis=0)[sample.evidence[name]]
        means[name] = SHARPNESS * scores.sum(axis=0) / max(len(scores), 1)
        says[name] = np.sum([voice.weights for voice in own.voices], axis=0).mean()
    rest = (outcome.bias + sum(means.values())) / sum(says.values())
    return {name: says[name] * rest - means[name] for name in names}
