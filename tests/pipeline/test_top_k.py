"""`top_k`, the sure parent and the label's id, in Docs, arrays, frames and outputs."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_dataless
from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import MANY_CLASSES, LabelSet
from spacy_dataless.models.decision import Decision, Mode

WORDS = {"representation": "words"}
TREE = {
    "drinks": ["drinks", "id=1"],
    "drinks > tea": ["tea", "id=7"],
    "drinks > coffee": ["coffee", "id=8"],
    "food > bread": ["bread", "id=9"],
    "food > cheese": None,
}
TEXTS = ["green tea", "tea and coffee", "tea and bread", "?!"]
MODES = [Mode(), Mode(abstain=True), Mode(fallback="rest"), Mode(exclusive_classes=False)]


@settings(max_examples=40)
@given(
    st.sampled_from([list("dbcae"), ["a > x", "b > y > z", "a > y", "c", "b > x"]]),
    st.sampled_from(MODES),
    st.booleans(),
    st.integers(1, 7),
    st.lists(st.integers(-3, 3), min_size=5, max_size=5),
)
def test_the_kept_labels_are_the_winner_and_the_highest(names, mode, pooled, top_k, raw):
    labels = LabelSet(names, mode.fallback)
    decision, scored = (
        Decision(labels, mode, pooled=pooled),
        (np.array([raw], float), np.ones(1, bool)),
    )
    whole = next(decision(*scored).verdicts())
    kept = next(decision(*scored, decision.empty(1, top_k)).verdicts())
    choices = [*labels.class_names, *filter(None, [mode.fallback])]
    choices.sort(key=lambda name: (name != whole["label"], -whole["scores"][name]))
    assert list(kept["scores"].values()) == [whole["scores"][name] for name in choices[:top_k]]
    assert kept["scores"].items() <= whole["scores"].items()
    assert whole["label"] in (None, next(iter(kept["scores"])))
    assert kept | {"scores": None} == whole | {"scores": None}


def test_pooled_scores_and_the_sure_parent_by_hand():
    decision = Decision(LabelSet(["a > b > x", "a > b > y", "a > z", "c"]), Mode(), pooled=True)
    chances = [
        [0.85, 0.05, 0.05, 0.05],
        [0.5, 0.35, 0.1, 0.05],
        [0.4, 0.2, 0.3, 0.1],
        [0.4, 0.1, 0.2, 0.3],
    ]
    found = decision(np.log(chances), np.ones(4, bool))
    assert found.best_labels() == ["a > b > x"] * 4
    assert found.sure_parents() == [None, "a > b", "a", None]
    assert [cats["a"] for cats in found.cats()] == pytest.approx([0.95, 0.95, 0.9, 0.7])


def test_docs_and_spans_get_the_best_labels_with_ids_and_parents(textcat):
    nlp = textcat(TREE, top_k=2, spans="sents", **WORDS)
    nlp.add_pipe("sentencizer", first=True)
    docs = list(nlp.pipe(TEXTS))
    found = [doc._.dataless["dataless_textcat"] for doc in docs]
    assert [(own["id"], own["sure_parent"]) for own in found] == [
        ("7", None),
        ("8", "drinks"),
        ("7", None),
        (None, None),
    ]
    assert list(docs[1].cats) == ["drinks > coffee", "drinks > tea"]
    assert next(docs[1].sents)._.dataless["dataless_textcat"] == found[1]
    docs[1].cats |= {"food > bread": 1.0, "urgent": 1.0}
    assert set(nlp(docs[1]).cats) == {"urgent", "drinks > coffee", "drinks > tea"}


def test_plain_strings_give_a_sparse_array(textcat):
    whole = textcat(TREE, **WORDS).get_pipe("dataless_textcat")
    kept = textcat(TREE, top_k=2, **WORDS).get_pipe("dataless_textcat")
    scores = kept.predict_texts(iter(TEXTS))
    assert np.diff(scores.indptr).tolist() == [2] * 4
    assert scores.data.tolist() == whole.predict_texts(TEXTS)[scores.tocoo().coords].tolist()
    assert (whole.predict_texts(TEXTS, top_k=2) != scores).nnz == 0
    assert kept.predict_texts(iter([])).shape == (0, 6)


@pytest.mark.parametrize("top_k", [0, -1, 1.5, True, "5"])
def test_a_wrong_top_k_is_refused(textcat, top_k):
    with pytest.raises(DatalessError, match="such as 5"):
        textcat(TREE, **WORDS).get_pipe("dataless_textcat").set_top_k(top_k)


def test_it_is_saved_and_can_change_on_loading(kitchen_texts, tmp_path):
    labels = ["tea", "coffee", "bread"]
    spacy_dataless.train(kitchen_texts, labels, top_k=1, progress=False, **WORDS).to_disk(tmp_path)
    assert list(spacy.load(tmp_path)("tea").cats) == ["tea"]
    changed = spacy.load(tmp_path, config={"components.dataless_nb.top_k": 2})
    assert len(changed("tea").cats) == 2


def test_a_frame_gets_the_sure_parent():
    frame = pytest.importorskip("pandas").DataFrame({"text": TEXTS})
    found = spacy_dataless.classify_frame(frame, TREE, **WORDS)
    assert found["sure_parent"].tolist() == [None, "drinks", None, None]
    assert "sure_parent" not in spacy_dataless.classify_frame(found, ["tea", "bread"], **WORDS)


def test_the_commands_keep_the_best_of_a_long_list(dataless, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spare = [f'spare > "part" 100%b {number}' for number in range(MANY_CLASSES)]
    Path("long.json").write_text(json.dumps([*TREE, *spare]))
    Path("in.txt").write_text("tea and coffee\nspare part\n")
    command = ("classify", "in.txt", "--labels", "long.json", "--representation", "words")

    def rows(*more):
        return list(map(json.loads, dataless(*command, *more).stdout.splitlines()))

    assert [len(row["cats"]) for row in rows()] == [5, 5]
    assert rows()[1]["sure_parent"] == "spare"
    assert [len(row["cats"]) for row in rows("--top-k", 0)] == [MANY_CLASSES + 7] * 2
    dataless(*command, "--output", "out.csv")
    written = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert list(written[0]) == ["text", "prediction", "sure_parent", "cats"]
    assert [json.loads(row["cats"]) for row in written] == [row["cats"] for row in rows()]
    Path("own.csv").write_text("text,sure_parent\ntea,mine\n")
    assert "own field 'sure_parent'" in dataless("classify", "own.csv", *command[2:]).stderr
