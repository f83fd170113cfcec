import pytest

import spacy_dataless
from spacy_dataless.api import classify
from spacy_dataless.errors import DatalessError
from spacy_dataless.frames import classify_frame
from spacy_dataless.io.documents import source_batches
from spacy_dataless.io.gold import gold_labels

LABELS = {"tea": ["id=7"], "bread": ["id=9"]}
WORDS = {"representation": "words"}
COLUMNS = {"n": [3, 1, 2], "body": ["green tea", None, "rye bread"], "kind": ["tea", None, "bread"]}


@pytest.fixture(params=["pandas", "polars"])
def frame_of(request):
    return pytest.importorskip(request.param).DataFrame


def values(frame, name):
    return frame[name].to_list()


def test_plain_strings_get_labels(textcat):
    texts = ["green tea", "?!", "rye bread"]
    assert classify(texts, LABELS, **WORDS) == ["tea", None, "bread"]
    assert classify(iter(texts), textcat(LABELS, **WORDS)) == ["tea", None, "bread"]
    assert classify([], LABELS, **WORDS) == []
    several = classify(["tea and bread", ""], LABELS, exclusive_classes=False, **WORDS)
    assert list(map(sorted, several)) == [["bread", "tea"], []]
    with pytest.raises(DatalessError, match="not one string"):
        classify("green tea", LABELS)
    with pytest.raises(DatalessError, match="own settings"):
        classify(texts, textcat(LABELS, **WORDS), abstain=True)


def test_a_frame_comes_back_with_predictions(frame_of):
    frame = frame_of(COLUMNS)
    found = classify_frame(frame, LABELS, text_column="body", scores=True, **WORDS)
    assert type(found) is type(frame)
    assert list(frame.columns) == list(COLUMNS)
    assert values(found, "prediction") == ["tea", None, "bread"]
    assert values(found, "prediction_id") == ["7", None, "9"]
    assert values(found, "prediction_score")[0] == values(found, "cats.tea")[0] > 0.5
    assert values(found, "cats.tea")[1] == 0.5
    again = classify_frame(found, ["bread", "milk"], text_column="body", **WORDS)
    assert list(again.columns) == [*COLUMNS, "prediction", "prediction_score"]
    several = classify_frame(frame, LABELS, text_column="body", exclusive_classes=False, **WORDS)
    assert values(several, "prediction_id") == [["7"], [], ["9"]]
    assert len(classify_frame(frame.head(0), LABELS, text_column="body", **WORDS)) == 0
    assert classify(frame["body"], LABELS, **WORDS) == ["tea", None, "bread"]


def test_a_frame_is_never_guessed_at_or_overwritten(frame_of):
    with pytest.raises(DatalessError, match=r"'body', 'kind'.*text_column"):
        classify_frame(frame_of(COLUMNS), LABELS, **WORDS)
    with pytest.raises(DatalessError, match="own column 'prediction'"):
        classify_frame(frame_of({"text": ["a"], "prediction": [1]}), LABELS, **WORDS)


def test_pandas_keeps_its_index_and_polars_stays_lazy():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame = pandas.DataFrame(["tea", "bread"] * 1500, index=[5, 5, 1] * 1000)
    found = classify_frame(frame, LABELS, **WORDS)
    assert found.index.equals(frame.index)
    assert values(found, "prediction") == values(frame, 0)
    lazy = polars.LazyFrame({"id": [1], "data": [{"text": "tea"}]})
    assert values(classify_frame(lazy, LABELS, **WORDS).collect(), "prediction") == ["tea"]


def test_gaps_in_a_frames_labels_are_no_labels(frame_of):
    frame = frame_of({"text": ["a", "b"], "label": [1, None], "labels": [None, ["x", "y"]]})
    [batch] = source_batches(frame, ["text"])
    assert gold_labels(batch) == [("1",), ("x", "y")]


def test_frames_as_corpus_examples_and_labels(frame_of):
    frame, labels = frame_of(COLUMNS), frame_of({"id": [7, 9], "name": ["tea", "bread"]})
    columns = {"text_column": "body", "label_column": "kind"}
    nlp = spacy_dataless.train(frame, labels, examples=frame, processes=1, **columns, **WORDS)
    assert nlp.get_pipe("dataless_nb").record["examples"] == 2
    assert values(classify_frame(frame, nlp, text_column="body"), "prediction_id")[0] == "7"
    assert spacy_dataless.make_report(frame[["n", "body"]], nlp).survey.sample.seen == 3


def test_no_library_of_frames_is_needed(python):
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "sklearn"]))
from spacy_dataless import *
from spacy_dataless.api import classify
print(classify(["tea"], ["tea", "bread"], representation="words"))
try:
    import spacy_dataless.estimator
except DatalessError as error:
    print(error)
"""
    assert "['tea']\nDatalessClassifier needs sklearn" in python("-c", script)


def test_texts_as_bytes(frame_of):
    found = classify_frame(frame_of({"text": ["thé, tea".encode()]}), LABELS, **WORDS)
    assert values(found, "prediction") == ["tea"]


def test_what_pandas_keeps_in_its_axes():
    pandas = pytest.importorskip("pandas")
    described = pandas.Series({"hot": "tea", "baked": "bread"}, name="description")
    frame = pandas.DataFrame([["green tea", "rye bread"]])
    for labels in (described, described.to_frame()):
        found = [classify_frame(frame, labels, text_column=n, **WORDS) for n in (0, 1)]
        assert [values(own, "prediction") for own in found] == [["hot"], ["baked"]]
