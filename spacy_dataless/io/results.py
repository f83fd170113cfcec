"""The fields that a classified row gains, and their spelling in JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from spacy_dataless.io.batch import Batch
from spacy_dataless.io.values import to_json
from spacy_dataless.models.decision import Predictions

Ids = Mapping[Any, str]  # By the labels' names.

ID_FIELD, PARENT_FIELD = "prediction_id", "sure_parent"
LANGUAGE_FIELD = "prediction_language"
# For labels that have ids, for nested ones, and for mixed languages.
OPTIONAL_FIELDS = (ID_FIELD, PARENT_FIELD, LANGUAGE_FIELD)
ADDED_FIELDS = ("prediction", *OPTIONAL_FIELDS, "cats")
_SCORES_AT_ONCE = 1 << 16


def optional_fields(ids: Ids, has_parents: bool, has_languages: bool) -> list[str]:
    return [ID_FIELD] * bool(ids) + [PARENT_FIELD] * has_parents + [LANGUAGE_FIELD] * has_languages


def answer_columns(predictions: Predictions, ids: Ids) -> dict[str, list[str | None]]:
    """The fields that come before `cats`."""
    columns = {"prediction": predictions.best_labels()}
    if ids:
        columns[ID_FIELD] = list(map(ids.get, columns["prediction"]))
    if predictions.has_parents:
        columns[PARENT_FIELD] = predictions.sure_parents()
    if predictions.languages is not None:
        columns[LANGUAGE_FIELD] = predictions.languages
    return columns


def replaced_fields(batch: Batch, predictions: Predictions, ids: Ids) -> Sequence[str]:
    """An optional field that is not written is the user's, or else an earlier run's."""
    if "prediction" in batch.fields and "cats" in batch.fields:
        return ADDED_FIELDS
    optional = optional_fields(ids, predictions.has_parents, predictions.languages is not None)
    return ["prediction", *optional, "cats"]


def cats_objects(
    predictions: Predictions, spell: Callable[[str], bytes] = to_json
) -> Iterator[bytes]:
    """Each row's scores as a JSON object. The labels are spelled once, not once a row."""
    labels, kept, width = predictions.labels, predictions.kept, predictions.scores.shape[1]
    if kept is None:
        template = b"{%b}" % b",".join(spell(own).replace(b"%", b"%%") + b":%b" for own in labels)
    else:
        template = b"{%b}" % b",".join([b"%b:%b"] * width)
        spelled = {position: spell(labels[position]) for position in np.unique(kept).tolist()}
    step = max(1, _SCORES_AT_ONCE // width)
    for start in range(0, len(predictions.scores), step):
        scores = predictions.scores[start : start + step].ravel().tolist()
        cells = [iter(to_json(scores)[1:-1].split(b","))]
        if kept is not None:
            cells.insert(0, map(spelled.__getitem__, kept[start : start + step].ravel().tolist()))
        yield from map(template.__mod__, zip(*cells * width, strict=True))


def format_json_lines(batch: Batch, predictions: Predictions, ids: Ids) -> bytes:
    columns = answer_columns(predictions, ids)
    answers = list(zip(*columns.values(), strict=True))
    spelled = {own: to_json(dict(zip(columns, own, strict=True)))[1:-1] for own in set(answers)}
    rows = zip(
        batch.json_objects(without=replaced_fields(batch, predictions, ids)),
        answers,
        cats_objects(predictions),
        strict=True,
    )
    return b"".join(
        [
            b'%b%b%b,"cats":%b}\n' % (row[:-1], b"," if b'"' in row else b"", spelled[answer], cats)
            for row, answer, cats in rows
        ]
    )
