"""Scoring against gold labels, through spaCy's own functions and commands."""

import json

import pytest
import spacy
from spacy.cli.find_threshold import find_threshold
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_dataless import train
from spacy_dataless.pipeline.factories import read_corpus

LABELS = ["coffee", "bread", "jazz"]
GOLD = {
    "coffee": ["coffee"],
    "coffee and bread": ["coffee", "bread"],
    "a coffee table": [],
    "bread for the jazz band": ["bread"],
}


def cats_of(labels):
    return {name: float(name in labels) for name in LABELS}


def examples_for(nlp):
    return [Example.from_dict(nlp.make_doc(t), {"cats": cats_of(g)}) for t, g in GOLD.items()]


def read(nlp, path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return list(read_corpus(path)(nlp))


@pytest.mark.parametrize(("column", "form"), [("cats", cats_of), ("labels", list)])
def test_the_reader_keeps_what_a_text_is_not_about(textcat, tmp_path, column, form):
    nlp = textcat(LABELS, representation="words", exclusive_classes=False)
    rows = [{"text": text, column: form(gold)} for text, gold in GOLD.items()]
    scores = nlp.evaluate(read(nlp, tmp_path / "gold.jsonl", rows))
    expected = nlp.evaluate(examples_for(nlp))
    assert scores | {"speed": 0} == expected | {"speed": 0}
    assert 0 < scores["cats_micro_p"] < 1


def test_the_reader_leaves_unknown_what_the_gold_does_not_say(textcat, tmp_path):
    nlp = textcat(["food > bread", "jazz"], representation="words")
    rows = [
        {"text": "a", "cats": {"jazz": 0}},
        {"text": "b"},
        {"text": "c", "label": "food > bread"},
    ]
    found = [example.reference.cats for example in read(nlp, tmp_path / "gold.jsonl", rows)]
    assert found == [{"jazz": 0}, {}, {"food > bread": 1, "jazz": 0}]


def test_gold_of_only_zeros_is_not_the_first_exclusive_label(textcat):
    nlp = textcat(LABELS, representation="words")
    gold = {"jazz": ["jazz"], "bread": []}
    examples = [Example.from_dict(nlp.make_doc(t), {"cats": cats_of(g)}) for t, g in gold.items()]
    assert nlp.evaluate(examples)["cats_micro_f"] == 1


def test_a_text_that_gets_no_label_is_a_miss(textcat):
    nlp = textcat(LABELS, representation="words")
    texts = ["coffee", "?!"]
    scores = nlp.evaluate(
        [Example.from_dict(nlp.make_doc(t), {"cats": {"coffee": 1}}) for t in texts]
    )
    assert (scores["cats_micro_p"], scores["cats_micro_r"]) == (1, 0.5)


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("mode", [{"exclusive_classes": False}, {"abstain": True}])
def test_find_threshold(textcat, glossary_index, kitchen_texts, tmp_path, trained, mode):
    options = {"index": glossary_index, **mode}
    nlp = train(kitchen_texts, LABELS, **options) if trained else textcat(LABELS, **options)
    nlp.to_disk(tmp_path / "model")
    DocBin(docs=[example.reference for example in examples_for(nlp)]).to_disk(tmp_path / "a.spacy")
    _, best, scores = find_threshold(
        tmp_path / "model",
        tmp_path / "a.spacy",
        nlp.pipe_names[0],
        "threshold",
        "cats_micro_f",
        n_trials=3,
    )
    assert scores[0.5] == nlp.evaluate(examples_for(nlp))["cats_micro_f"]
    assert best > scores[1]


def test_the_scorer_is_a_setting(textcat, tmp_path):
    scorer = {"@scorers": "spacy.textcat_multilabel_scorer.v2"}
    textcat(LABELS, representation="words", scorer=scorer).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(examples_for(nlp))["cats_score_desc"] == "macro AUC"
    silent = spacy.load(tmp_path, config={"components.dataless_textcat.scorer": None})
    assert "cats_score" not in silent.evaluate(examples_for(silent))
