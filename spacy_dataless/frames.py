"""Predictions as columns of a pandas or polars frame."""

from collections.abc import Sequence
from typing import Any, TypeVar

from spacy_dataless.api import (
    Subject,
    as_categorizer,
    chosen_labels,
    is_multi_label,
    predict_batches,
)
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus, Names
from spacy_dataless.io.results import (
    ID_FIELD,
    LANGUAGE_FIELD,
    OPTIONAL_FIELDS,
    PARENT_FIELD,
    optional_fields,
)
from spacy_dataless.io.tables import collected, frame_library

Frame = TypeVar("Frame")

_PREDICTION, _SCORE, _CATS = "prediction", "prediction_score", "cats."
_ANSWERS = (_PREDICTION, *OPTIONAL_FIELDS)


def classify_frame(
    frame: Frame,
    labels: Subject,
    *,
    text_column: Names = None,
    scores: bool = False,
    **settings: Any,
) -> Frame:
    """A copy of the frame with the fields that `classify` writes, and `prediction_score`.

    With `scores`, each label also gets a column, `cats.NAME`. The rest is as for `classify`.
    """
    if frame_library(frame) is None:
        raise DatalessError(
            f"Give a pandas or polars frame, not a {type(frame).__name__}. For one column, or a "
            "list of texts, use classify."
        )
    component = as_categorizer(labels, **settings)
    classifier, top_k = component.classifier, component.settings.top_k
    names, ids, several = classifier.labels.names, classifier.labels.ids, is_multi_label(classifier)
    optional = optional_fields(ids, classifier.decision.has_parents, classifier.tells_languages)
    added = [_PREDICTION, *optional, _SCORE, *(_CATS + name for name in names if scores)]
    table = _without_earlier_run(collected(frame), added)
    columns: dict[str, list[Any]] = {name: [] for name in added}

    def each(lookup: Any, answer: Any) -> Any:
        return list(map(lookup, answer)) if several else lookup(answer)

    top_k = top_k if scores or several else 1
    for part in predict_batches(classifier, Corpus(table, text_column=text_column), top_k):
        if PARENT_FIELD in columns:
            columns[PARENT_FIELD] += part.sure_parents()
        if part.languages is not None:
            columns[LANGUAGE_FIELD] += part.languages
        for answer, cats in zip(chosen_labels(classifier, part), part.cats(), strict=True):
            columns[_PREDICTION].append(answer)
            columns[_SCORE].append(each(cats.get, answer))
            if ids:
                columns[ID_FIELD].append(each(ids.get, answer))
            for name in names if scores else ():
                columns[_CATS + name].append(cats.get(name))
    result = _with_columns(table, columns, several)
    return result.lazy() if type(frame).__name__ == "LazyFrame" else result


def _without_earlier_run(frame: Any, added: Sequence[str]) -> Any:
    present = [name for name in frame.columns if isinstance(name, str)]
    if _PREDICTION in present and _SCORE in present:
        old = [own for own in present if own in (*_ANSWERS, _SCORE) or own.startswith(_CATS)]
        return frame.drop(columns=old) if frame_library(frame) == "pandas" else frame.drop(old)
    if clashes := [name for name in added if name in present]:
        raise DatalessError(
            f"The frame has its own column {clashes[0]!r}, which would be overwritten. Rename it."
        )
    return frame


def _with_columns(frame: Any, columns: dict[str, list[Any]], several: bool) -> Any:
    """The types are stated, so that they do not depend on whether any text got a label."""
    if frame_library(frame) == "polars":
        import polars

        def series(name: str) -> Any:
            kind: Any = polars.String if name in _ANSWERS else polars.Float64
            is_list = several and not name.startswith(_CATS) and name != LANGUAGE_FIELD
            return polars.Series(name, columns[name], polars.List(kind) if is_list else kind)

        return frame.hstack(list(map(series, columns)))
    import pandas

    def kind(name: str) -> type:
        return float if name.startswith(_CATS) or (name == _SCORE and not several) else object

    new = pandas.DataFrame(
        {name: pandas.Series(columns[name], dtype=kind(name)) for name in columns}
    )
    result = pandas.concat([frame, new.set_axis(frame.index)], axis=1)
    result.attrs = frame.attrs
    return result
