import json
import math
import os
import subprocess
import sys
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import spacy_dataless
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.insight.concept_shares import largest_concepts, trace
from spacy_dataless.insight.explanation import explain, explain_batch
from spacy_dataless.insight.word_list import WordList
from spacy_dataless.io.values import to_json
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import Classifier, EncoderHead
from spacy_dataless.models.decision import Decision, Mode
from spacy_dataless.models.table import Table

TEXT = "🚀 The rocket reached orbit, and the astronauts ate soup in Orbit."
PIECES = ["rocket", "Orbit", "soup", "RocketLaunch", "the", "U.S.", "C++", "e-mail", "İ", "é"]
PIECES += [" ", " ", ".", "-", "'", "\n", "\xa0", "😀", "\ud800", "10", "ﬁ"]


def tiny(mode=None, rivalry=0.0):
    vocabulary = Vocabulary(TermPolicy.for_language("en"), ["red", "blue"])
    rows = np.array([[5, 0], [1, 2]], np.float32)
    table = Table(vocabulary, np.array([3, 4]), rows, np.array([0.5, 0]), np.ones(2, bool))
    return Classifier(Decision(LabelSet(["a", "b"]), mode or Mode(), rivalry), {"text": table})


def logit(score):
    return math.log(score / (1 - score))


def assert_adds_up(explanation):
    assert sum(explanation.parts().values()) == pytest.approx(explanation.score, abs=1e-4)
    for word in explanation.words:
        assert explanation.texts[word.field][word.start : word.end] == word.text


def traced_alone(index, terms, shares, topic, count):
    row = csr_array((shares, terms, [0, len(terms)]))
    return trace(index, row, index.vocabulary.count([topic]), slice(0, 1), count)


def test_shares_by_hand():
    # The weights 3 and 4 have length 5: red gives 3/5 * (5 - 0), and blue 4/5 * (1 - 2).
    found = explain(tiny(), None, {"text": ["Blue or red"]})
    assert (found.label, found.against, found.baseline) == ("a", "b", 0.5)
    assert [word[:3] for word in found.words] == [("red", 8, 11), ("Blue", 0, 4)]
    assert [word.share for word in found.words] == pytest.approx([3, -0.8])
    assert found.score == pytest.approx(2.7)
    assert explain(tiny(), None, {"text": ["Blue or red"]}, "B").score == pytest.approx(-2.7)


def test_occurrences_divide_their_share():
    found = explain(tiny(), None, {"text": ["red Red"]})
    assert [word.share for word in found.words] == pytest.approx([2.5, 2.5])
    assert found.top_words() == [("red", pytest.approx(5))]


def test_a_kept_encoder_is_the_remainder():
    class Ones:
        def encode(self, texts):
            return np.ones((len(texts), 1))

    classifier = replace(tiny(), head=EncoderHead(Ones(), np.array([[0.0, 1.0]]), np.zeros(2)))
    found = explain(classifier, None, {"text": ["red"]})
    assert found.parts() == pytest.approx({"words": 5, "baseline": 0.5, "encoder": -1})
    alone = explain(classifier, None, {"text": ["green"]})
    assert (alone.label, alone.words, alone.baseline, alone.encoder) == ("b", [], 0, 1)


@pytest.mark.parametrize("label", ["a", "b"])
def test_multi_label_explains_the_log_odds_of_the_score(label):
    classifier = tiny(Mode(exclusive_classes=False), rivalry=1.0)
    found = explain(classifier, None, {"text": ["blue red"]}, label)
    assert found.against is None
    (cats,) = classifier.predict({"text": ["blue red"]}).cats()
    assert found.score == pytest.approx(logit(cats[label]), abs=1e-5)
    assert_adds_up(found)


@pytest.fixture(scope="module")
def components(textcat, trained, rows):
    nested = ["science > space", "science > biology", "cooking"]
    rejecting = spacy_dataless.train(rows, ["space", "cooking"], abstain=True, processes=1)
    return [
        textcat(),
        textcat(["rocket", "soup"], representation="words"),
        textcat(["space"]),
        textcat(exclusive_classes=False, threshold=0.3),
        textcat(abstain=True, threshold=0.7),
        textcat(nested, fallback="other"),
        trained.get_pipe("dataless_nb"),
        rejecting.get_pipe("dataless_nb"),
    ]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(text=st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_every_mode_adds_up_and_explains_the_prediction(components, text):
    for component in components:
        found = component.explain(text)
        assert_adds_up(found)
        assert found.prediction == component.classifier.predict({"text": [text]}).best_labels()[0]
        if found.score and len(component.labels) > 1:
            assert found.label == found.prediction
            assert found.score > 0
        assert json.loads(json.dumps(found.to_json()))["score"] == found.score
        assert (found.to_html() + str(found)).encode()


@pytest.mark.parametrize("label", [None, "space"])
def test_a_text_is_explained_in_a_batch_as_it_is_alone(components, label):
    foreign = "Die Rakete ist nicht auf der Bahn, und sie wird auch nicht mehr kommen."
    texts = [TEXT, "", "it is not", "good soup, é", foreign, "credit", "card \ud800 orbit", "the"]
    for component in (components[n] for n in (0, 3, 4, 6)):
        batch = explain_batch(component.classifier, component.concept_index, {"text": texts}, label)
        assert list(batch) == [component.explain(text, label) for text in texts]


def test_concepts_come_from_the_weightiest_terms_of_both_sides(components):
    index = components[0].concept_index
    terms = index.vocabulary.count([TEXT + " ".join(index.words[2000:2070])]).indices
    shares, expected = np.random.default_rng(0).normal(size=len(terms)), 0
    shares[shares < -0.3] *= 0.05  # Some of these are then too slight to be traced.
    for sign in (1, -1):
        weighty = np.count_nonzero(sign * shares > 0.02 * np.abs(shares).max())
        side = np.argsort(-sign * shares)[: min(30, weighty)]
        rows = index.postings.rows(terms[side]).toarray().astype(float)
        pull = rows * (shares[side] @ rows) ** 4
        expected += shares[side] @ (pull / pull.sum(axis=1, keepdims=True))
    traced = traced_alone(index, terms, shares, "", 24)
    assert traced.concept_shares[0] == pytest.approx(np.sort(expected)[::-1][:24], rel=1e-4)


def test_only_concepts_whose_titles_are_near_the_words_are_shown(components):
    index = components[0].concept_index
    terms = index.vocabulary.count(["shuttle garlic invoice goalkeeper crash"]).indices
    shares = np.array([1, 0.9, 0.6, 0.4, 0.3])
    traced = traced_alone(index, terms, shares, "", 40)
    titles = [index.titles[concept] for concept in traced.concepts[0]]
    words = unit_vectors(index.vectors.matrix[terms].astype(float))
    targets = np.vstack([unit_vectors(shares @ words), words[:3]])
    cosines = unit_vectors(index.vectors.sums(index.vocabulary.count(titles))) @ targets.T
    near = list(compress(titles, cosines.max(axis=1) > 0.3))
    (shown,) = largest_concepts(index, csr_array((shares, terms, [0, 5])), [""], 10)
    assert [concept.title for concept in shown] == near[:10] != titles[:10]


def test_words_come_largest_first_and_then_in_the_order_of_the_text(components):
    words = components[0].explain(f"{TEXT} Garlic soup, rocket and soup.").words
    assert words == sorted(words, key=lambda word: (-word.share, word.start))
    assert words[0].share > 0 > words[-1].share


def test_the_score_is_the_log_ratio_of_the_cats(components, trained):
    for component in (components[0], components[6]):
        text = "orbit soup penalty"
        cats = dict(zip(component.labels, component.predict_texts([text])[0], strict=True))
        found = component.explain(trained.make_doc(text))
        assert found.score == pytest.approx(math.log(cats[found.label] / cats[found.against]), 1e-3)


def test_a_parent_competes_by_its_best_class(components):
    nested = components[5]
    parent = nested.explain(TEXT, "science", "cooking")
    assert parent.label == "science"
    assert parent.score == nested.explain(TEXT, "science > space", "cooking").score
    assert nested.explain(TEXT, "science").against in ("cooking", "other")
    assert nested.explain(TEXT, against="science").label in ("cooking", "other")
    assert nested.explain(TEXT, "other", "cooking").score == pytest.approx(
        -nested.explain(TEXT, "cooking", "other").score
    )


def test_several_fields():
    one = tiny()
    classifier = replace(one, tables={"text": one.tables["text"], "title": one.tables["text"]})
    found = explain(classifier, None, {"text": ["red"], "title": ["a blue"]})
    assert [(word.field, word.start) for word in found.words] == [("text", 0), ("title", 2)]
    assert found.parts() == pytest.approx({"words": 4, "baseline": 1})
    assert explain(classifier, None, {"text": ["red"], "title": [""]}).baseline == 0.5


@settings(max_examples=60, derandomize=True, deadline=None)
@given(text=st.text(min_size=1) | st.just('\0"\\\n\x7fé\ud800'), times=st.sampled_from([1, 150]))
def test_words_are_written_as_their_dicts_would_be(text, times):
    text, rng = text * times, np.random.default_rng(0)
    starts, ends = np.sort(rng.integers(len(text) + 1, size=(2, 9)), axis=0)
    shares = (rng.normal(size=9) * 10.0 ** np.array([-12, -9, -6, -3, -1, 0, 1, 2, 3])).round(10)
    words = WordList({'a "field"': text}, starts, ends, shares, np.zeros(9, int))
    assert json.loads(to_json(words.to_encodable())) == json.loads(to_json(words.to_json()))


def test_all_fields_add_to_the_concepts(components):
    one, index = components[0].classifier, components[0].concept_index
    two = replace(one, tables={"text": one.tables["text"], "title": one.tables["text"]})
    alone = explain(one, index, {"text": [TEXT]})
    twice = explain(two, index, {"text": [TEXT], "title": [TEXT]})
    assert dict(twice.concepts) == pytest.approx({t: 2 * s for t, s in alone.concepts}, rel=1e-4)
    assert [word.field for word in twice.words[:2]] == ["text", "title"]
    assert_adds_up(twice)


def test_no_evidence(components):
    found = components[5].explain("the of")
    assert (found.prediction, found.score, found.words) == ("other", 0, [])
    assert "Nothing to explain" in str(found)


def test_concepts_divide_the_shares_of_their_terms(components):
    index = components[0].concept_index
    terms = index.vocabulary.count(["orbit rocket"]).indices
    shares, rows = np.array([2.0, 0.5]), index.postings.rows(terms).toarray().astype(float)
    topic = index.postings.rows(index.vocabulary.count(["space"]).indices).toarray()[0]
    pull = rows * (shares @ rows * (1 + topic / topic.max())) ** 4
    expected = shares @ (pull / pull.sum(axis=1, keepdims=True))
    traced = traced_alone(index, terms, shares, "space", 50)
    assert traced.concept_shares[0] == pytest.approx(np.sort(expected)[::-1][:50], rel=1e-4)
    assert traced.concept_shares[0] == pytest.approx(expected[traced.concepts[0]], rel=1e-4)
    assert components[6].explain(TEXT).concepts
    assert not components[1].explain(TEXT).concepts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((TEXT, "spice"), "'space'"), ((TEXT, "space", "Space"), "differ"), (([TEXT],), "one text")],
)
def test_mistakes(components, arguments, message):
    with pytest.raises(DatalessError, match=message):
        components[0].explain(*arguments)


def test_hostile_text_stays_text(textcat, hostile):
    found = textcat([hostile, "cooking"]).explain(f"{hostile} rocket")
    assert "<script" not in found._repr_html_()
    assert "&lt;script&gt;" in found.to_html()
    assert "\x1b" not in found.to_html() + str(found)
    assert "[bold]{desc}" in str(found)


def test_command(run, tmp_path):
    labels = ("--label", "space", "--label", "cooking")
    lines = f'{{"id": 7, "text": "{TEXT}"}}\n{{"text": "garlic soup"}}\n'
    first, second = map(json.loads, run("explain", "-", *labels, input=lines).stdout.splitlines())
    assert (first["id"], first["label"], second["label"]) == (7, "space", "cooking")
    assert run("explain", "--text", TEXT, *labels, "--output", "why.html").exit_code == 0
    assert ">astronauts</mark>" in (tmp_path / "why.html").read_text(encoding="utf-8")
    assert (
        json.loads(run("explain", "--text", TEXT, *labels, "--why", "cooking").stdout)["score"] < 0
    )
    assert "--text" in run("explain", TEXT * 20, *labels).stderr
    (tmp_path / "in.jsonl").write_text(lines, encoding="utf-8")
    assert run("explain", "in.jsonl", *labels, "--output", "in.jsonl").exit_code == 1
    assert (tmp_path / "in.jsonl").read_text(encoding="utf-8") == lines


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_command_on_a_terminal():
    reader, writer = os.openpty()
    arguments = ["explain", "--text", "\x1b[2J orbit", "--label", "space", "--label", "cooking"]
    subprocess.run(
        [sys.executable, "-m", "spacy", "dataless", *arguments], stdout=writer, check=True
    )
    shown = os.read(reader, 10_000).decode()
    os.close(writer)
    os.close(reader)
    assert "space leads cooking by" in shown
    assert "\x1b" not in shown
