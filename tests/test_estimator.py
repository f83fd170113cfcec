import pickle

import numpy as np
import pytest

from spacy_dataless.errors import DatalessError

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from spacy_dataless.estimator import DatalessClassifier

NAMES = ["tea", "bread"]
X = [f"{word} {name}" for word in ("hot", "fresh", "plain", "cheap") for name in NAMES]
Y = NAMES * 4


def estimator(labels=NAMES, **settings):
    return DatalessClassifier(labels, representation="words", processes=1, **settings)


@pytest.mark.parametrize("labels_only", [False, True])
def test_it_needs_no_y(labels_only):
    texts = [*X, "more tea"]
    model = pickle.loads(pickle.dumps(clone(estimator(labels_only=labels_only)).fit(texts)))
    assert model.classes_.tolist() == ["bread", "tea"]
    assert model.predict([*X, "", None]).tolist() == [*Y, "tea", "tea"]
    scores = model.predict_proba([*X, ""])
    assert scores.sum(axis=1) == pytest.approx(1)
    assert model.classes_[scores.argmax(axis=1)].tolist() == [*Y, "tea"]


@pytest.mark.parametrize(
    ("labels", "y", "expected"),
    [
        (NAMES, ["tea", "bread", None, -1, np.nan, "", None, None], NAMES),
        (NAMES, np.array(["tea", "bread", *[-1] * 6]), NAMES),
        (NAMES, ["Tea", "Bread", *[None] * 6], ["Tea", "Bread"]),
        (NAMES, [0, 1, *[-1] * 6], [0, 1]),
        (NAMES, np.array([0, 1, *[np.nan] * 6]), [0, 1]),
        ({5: "tea", -1: "bread"}, [5, -1, *[None] * 6], [5, -1]),
        ({"tea": ["id=7"], "bread": ["id=9"]}, [7, 9, *[-1] * 6], [7, 9]),
        (None, ["b", "a", *[None] * 6], ["b", "a"]),
    ],
)
def test_answers_are_spelled_as_y_is(labels, y, expected):
    model = estimator(labels).fit(X, y)
    assert model.nlp_.get_pipe("dataless_nb").record["examples"] == 2
    assert model.predict(X[:2]).tolist() == expected
    assert model.classes_.tolist() == sorted(expected)
    assert model.score(X, y) == 1


def test_cross_validation_scores_the_labelled_rows():
    model = make_pipeline(FunctionTransformer(np.char.lower), estimator())
    assert cross_val_score(model, X, [0, 1, 0, 1, -1, -1, -1, -1], cv=2).tolist() == [1, 1]
    assert cross_val_score(model, X, [*Y[:6], None, None], cv=KFold(2)).tolist() == [1, 1]
    assert cross_val_score(model, X, [*Y[:6], -1, -1], cv=2).tolist() == [1, 1]
    gaps = np.array([*Y[:6], "-1", "-1"], object)  # As `fillna` leaves a column.
    assert cross_val_score(model, X, gaps, cv=2).tolist() == [1, 1]
    alone = estimator(labels_only=True)
    assert cross_val_score(alone, X, Y, cv=2, scoring="roc_auc").tolist() == [1, 1]
    assert cross_val_predict(alone, X, Y, cv=2).tolist() == Y
    scores = cross_val_predict(alone, X, Y, cv=2, method="predict_proba")
    assert scores.argmax(axis=1).tolist() == [1, 0] * 4
    wordings = [{"tea": "bread", "bread": "tea"}, NAMES]
    assert GridSearchCV(alone, {"labels": wordings}, cv=2).fit(X, Y).best_index_ == 1


def test_frames_and_their_columns():
    frame = pytest.importorskip("pandas").DataFrame({"body": X, "who": "some one", "y": Y})
    picked = make_column_transformer(("passthrough", ["body"]))
    for model in (
        estimator(labels_only=True, text_column="body"),
        make_pipeline(picked, estimator(labels_only=True)),
    ):
        assert model.fit(frame, frame["y"]).predict(frame).tolist() == Y


@pytest.mark.parametrize(
    "y", [np.array([[1, 0], [0, 1], *[[-1, -1]] * 6]), [["tea"], ["bread"], *[None] * 6]]
)
def test_several_labels_are_a_matrix(y):
    model = estimator(exclusive_classes=False).fit(X, y)
    assert model.classes_.tolist() == NAMES
    assert model.predict([*X[:2], ""]).tolist() == [[1, 0], [0, 1], [0, 0]]
    assert model.score(X, y) == 1


def test_a_fallback_is_a_class():
    model = estimator(fallback="other", labels_only=True).fit(X)
    assert model.predict(["tea", "a red car"]).tolist() == ["tea", "other"]
    assert model.predict_proba(["a red car"]).argmax() == model.classes_.tolist().index("other")


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (estimator(), ["milk"] * 8, r"y\[0\].*'milk'"),
        (estimator(), [1, 2] * 4, r"y\[1\] is 2"),
        (estimator(), Y[:3], "8 rows"),
        (estimator(), np.eye(2)[[0, 1] * 4], "exclusive_classes"),
        (estimator(["tea"]), None, "two labels"),
        (estimator(None), None, "no labels"),
        (make_pipeline(CountVectorizer(), estimator()), Y, "vectorizer"),
    ],
)
def test_mistakes(model, y, message):
    with pytest.raises(DatalessError, match=message):
        model.fit(X, y)


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        estimator().predict(X)


@pytest.mark.parametrize("labels", [NAMES, None])
def test_a_frame_of_marks_is_read_by_its_headings(labels):
    marks = pytest.importorskip("pandas").get_dummies(Y)  # In alphabetical order.
    model = estimator(labels, exclusive_classes=False).fit(X, marks)
    assert model.classes_.tolist() == ["bread", "tea"]
    assert model.predict(["tea"]).tolist() == [[0, 1]]
    assert model.score(X, marks) == model.score(X, marks[NAMES]) == 1


def test_the_text_column_is_the_one_found_in_fitting():
    frame = pytest.importorskip("pandas").DataFrame
    model = estimator(labels_only=True).fit(frame({"a": X, "b": None}))
    assert model.predict(frame({"a": ["tea"], "b": ["bread, and more bread"]})) == ["tea"]


@pytest.mark.parametrize("y", [[1, 2] * 4, [True, False] * 4])
def test_numbers_that_name_no_label_ask_for_a_mapping(y):
    with pytest.raises(DatalessError, match=r"labels=\{"):
        estimator().fit(X, y)
