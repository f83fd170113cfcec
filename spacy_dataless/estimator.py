"""The classifier as a scikit-learn estimator."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_dataless import api
from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.io.corpus import Corpus, Names
from spacy_dataless.io.documents import are_plain_texts, source_batches, with_columns
from spacy_dataless.io.label_files import read_if_path
from spacy_dataless.io.tables import frame_library
from spacy_dataless.io.targets import Classes

import_extra("sklearn", extra="sklearn", purpose="DatalessClassifier")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

if TYPE_CHECKING:
    from sklearn.utils import Tags
    from typing_extensions import Self

_SETTINGS = (
    *("exclusive_classes", "fallback", "threshold", "lang"),
    *("index", "representation", "dense", "keep_encoder"),
)


class DatalessClassifier(ClassifierMixin, BaseEstimator):
    """Learns from the labels' names, from the texts, and from the rows of `y` that have a label.

    In `y`, -1, None and NaN mark a row as unlabelled. After fitting, `nlp_` is the spaCy pipeline.
    docs/notebooks.md describes the parameters.
    """

    def __init__(
        self,
        labels: Any = None,
        *,
        labels_only: bool = False,
        exclusive_classes: bool = True,
        fallback: str | None = None,
        threshold: float = 0.5,
        text_column: Names = None,
        lang: str | None = None,
        index: str | Path | None = None,
        representation: str = "esa",
        dense: str | None = None,
        keep_encoder: bool = False,
        strategy: Any = None,
        shares: Mapping[str, float] | None = None,
        processes: int | None = None,
    ) -> None:
        self.labels = labels
        self.labels_only = labels_only
        self.exclusive_classes = exclusive_classes
        self.fallback = fallback
        self.threshold = threshold
        self.text_column = text_column
        self.lang = lang
        self.index = index
        self.representation = representation
        self.dense = dense
        self.keep_encoder = keep_encoder
        self.strategy = strategy
        self.shares = shares
        self.processes = processes

    def fit(self, X: Any, y: Any = None) -> "Self":
        # Chosen anew, the text column could be another in a frame of a few rows.
        is_open = self.text_column is None and frame_library(X)
        first = next(Corpus(X).batches(), None) if is_open else None
        self._text_column = first.text_column if first and first.fields[1:] else self.text_column
        texts, settings = self._texts(X), {name: getattr(self, name) for name in _SETTINGS}
        y = [None] * len(texts) if y is None else y
        if (rows := y.shape[0] if hasattr(y, "shape") else len(y)) != len(texts):
            raise DatalessError(f"X has {len(texts):,} rows, but y has {rows:,}.")
        classes = Classes(read_if_path(self.labels), y, self.fallback, self.exclusive_classes)
        if classes.order_is_open:
            classes.settle_order(y, api.classify(texts, classes.labels, **settings))
        answers = list(zip(texts, classes.positions(y), strict=True))
        if self.labels_only:
            self.nlp_ = api.labels_only(classes.labels, **settings)[0]
        else:
            names = classes.names
            examples = [(text, [names[n] for n in own]) for text, own in answers if own is not None]
            self.nlp_ = api.train(
                [text for text, own in answers if own is None] or (None if examples else []),
                None if self.labels is None else classes.labels,
                examples=examples or None,
                strategy=self.strategy,
                shares=self.shares,
                processes=self.processes,
                progress=False,
                **settings,
            )
        self._classes, self.classes_ = classes, classes.array()
        sample = texts[:: len(texts) // 2000 + 1]
        self._commonest = int(self._predict(sample)[0].sum(axis=0).argmax())
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Always one of `classes_`, as metrics require: without evidence, the commonest."""
        if not self.exclusive_classes:
            return self._predict(self._texts(X))[0].astype(int)
        check_is_fitted(self, "nlp_")
        own = {name: at for at, name in enumerate(self._classes.names)}
        answers = api.classify(self._texts(X), self.nlp_)  # This keeps no score for each label.
        return self.classes_[[own.get(name, self._commonest) for name in answers]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Texts x `classes_`."""
        chosen, scores = self._predict(self._texts(X))
        if not self.exclusive_classes:
            return scores
        scores[~chosen.any(axis=1), self._commonest] += 1e-9  # The tie goes as in `predict`.
        return scores / scores.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label. With several to a row, all must be right."""
        chosen = self._predict(self._texts(X))[0]
        if self.exclusive_classes:
            chosen[~chosen.any(axis=1), self._commonest] = True
        answers = self._classes.positions(y, strict=False)
        pairs = zip(chosen, answers, strict=True)
        right = [set(np.flatnonzero(row)) == set(own or ()) for row, own in pairs]
        weights = np.array([own is not None for own in answers], float)
        weights *= 1 if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(right, weights=weights)) if weights.any() else float("nan")

    def __sklearn_tags__(self) -> "Tags":
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = False
        tags.classifier_tags.multi_label = True
        return tags

    def _predict(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which classes each text gets, and their scores."""
        check_is_fitted(self, "nlp_")
        classifier = api.as_categorizer(self.nlp_).classifier
        columns = {name: at for at, name in enumerate(classifier.labels.names)}
        own = {name: at for at, name in enumerate(self._classes.names)}
        chosen, scores = np.zeros((len(texts), len(own)), bool), np.empty((len(texts), len(own)))
        done = 0
        for part in api.predict_batches(classifier, texts):
            answers = api.chosen_labels(classifier, part)
            scores[done : done + len(answers)] = part.scores[:, [columns[name] for name in own]]
            for row, answer in enumerate(answers, done):
                for name in answer if isinstance(answer, list) else filter(None, [answer]):
                    chosen[row, own[name]] = True
            done += len(answers)
        return chosen, scores

    def _texts(self, X: Any) -> list[str]:
        check_is_fitted(self, "_text_column")
        if isinstance(X, str | bytes):
            raise DatalessError("X is one string. Give a list of texts.")
        if not frame_library(X) and getattr(X, "ndim", 1) == 2:
            if not isinstance(X, np.ndarray) or X.dtype.kind not in "OUT" or X.shape[1] != 1:
                raise DatalessError(
                    "X must be the texts themselves: a list, one column or a data frame. Take any "
                    "vectorizer out of the pipeline."
                )
            X = X[:, 0]
        X = X.tolist() if hasattr(X, "tolist") else X
        if are_plain_texts(X, ["text"]):
            return X
        column = self._text_column if frame_library(X) else self.text_column
        batches = source_batches(with_columns(X, column), ["text"], pairs=False)
        return [text for batch in batches for text in batch.texts]
