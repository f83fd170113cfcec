import json
from itertools import product

import numpy as np
import pytest
import srsly

from spacy_dataless.errors import DatalessWarning
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.insight import keywords, meaning, sampling
from spacy_dataless.insight.api import review_labels
from spacy_dataless.io.label_files import read_label_file
from spacy_dataless.models.table import Table


def test_meaning_unknown_words_and_twins():
    review = review_labels({"a": "cars", "b": "car automobile", "c": ["astronomy", "zxqvw"]})
    assert "Astronomy" in review.labels["c"].concepts
    assert "astronomy" in review.labels["c"].words
    assert [notes.unknown_words for notes in review.labels.values()] == [[], [], ["zxqvw"]]
    assert [pair[:2] for pair in review.twins] == [("a", "b")]
    assert (review.unused, review.labels["a"].documents) == ([], None)


def test_index_keywords_are_new_and_are_shown_but_not_saved(tmp_path):
    review = review_labels({"C1": ["astronomy", "-astrology"], "cooking": None})
    added = review.labels["C1"].index_keywords
    assert added
    assert not {"astronomy", "astrology"} & set(added)
    review.write(tmp_path / "saved.yml")
    given = {"C1": ["astronomy", "-astrology"], "cooking": ["cooking"]}
    assert read_label_file(tmp_path / "saved.yml") == given


def test_corpus_keywords_are_spelled_as_in_the_corpus(textcat):
    pairs = [("rocket", "Zorblaxes"), ("soup", "quibbling")]
    texts = [f"{name} {word}" for name, word in pairs] * 20 + ["Zorblaxes", "quibbling"] * 5
    # Each has a word of its own, since copies count once.
    texts = [
        f"{text} x{a}{b}"
        for text, (a, b) in zip(texts, product("abcdefghij", "klmno"), strict=True)
    ]
    review = review_labels(textcat(["rocket", "soup"], representation="words"), texts)
    assert review.suggested == {"rocket": ["rocket", "Zorblaxes"], "soup": ["soup", "quibbling"]}
    review = review_labels(textcat(["rocket", "soup", "tennis"], representation="words"), texts)
    assert (review.unused, review.suggested["tennis"]) == (["tennis"], ["tennis"])


def test_gold_labels_are_not_read(rows, trained):
    wrong = [row | {"label": {"not": "a label"}} for row in rows]
    texts = [row["text"] for row in rows]
    assert review_labels(trained, wrong).to_json() == review_labels(trained, texts).to_json()


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        (["space"], {}),
        (["space"], {"fallback": "other"}),
        (["space"], {"exclusive_classes": False}),
    ],
)
@pytest.mark.parametrize("size", [1, 90])
def test_one_label_and_few_documents(textcat, rows, labels, settings, size):
    review = review_labels(textcat(labels, **settings), rows[:size])
    assert list(review.suggested) == ["space"]
    assert review.labels["space"].documents >= 1


def test_a_corpus_without_known_words():
    assert review_labels(["space", "cooking"], ["", "the"] * 40).unused == ["cooking", "space"]


def test_the_sample_is_bounded_and_even(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLED_DOCUMENTS", 200)
    sample = sampling.Sample()
    for text in ("early", "late"):
        sample.offer([text] * 2000, [[]] * 2000)
    assert len(sample.items) == 200
    assert 70 < sample.texts.count("late") < 130


def test_command_writes_a_labels_file(run, tmp_path, rows):
    given = "science:\n  C9: [space, -office]\n  biology:\ncooking:\nfootball: soccer\n"
    (tmp_path / "labels.yml").write_text(given)
    srsly.write_jsonl(tmp_path / "texts.jsonl", rows)
    arguments = ("labels", "texts.jsonl", "--labels", "labels.yml", "--output")
    result = run(*arguments, "more.yml")
    assert "attract no document" in result.stdout
    written = read_label_file(tmp_path / "more.yml")
    assert list(written) == ["science > C9", "science > biology", "cooking", "football"]
    assert written["science > C9"][:2] == ["space", "-office"]
    assert written["football"][0] == "soccer"
    assert sum(map(len, written.values())) > 5
    (tmp_path / "link.yml").hardlink_to(tmp_path / "labels.yml")
    for name in ("labels.yml", "link.yml", "texts.jsonl", "more.txt"):
        assert run(*arguments, name).exit_code == 1
    assert (tmp_path / "labels.yml").read_text() == given


def test_hostile_labels_stay_text(run, hostile):
    arguments = ("labels", "--label", hostile, "--label", "cooking")
    shown = run(*arguments).stdout
    assert "\x1b" not in shown
    assert "[bold]{desc}" in shown
    assert json.loads(run(*arguments, "--json").stdout)["labels"][0]["name"] == hostile


def test_a_label_that_the_index_does_not_know():
    with pytest.warns(DatalessWarning):
        notes = review_labels(["Zxqvw"]).labels["Zxqvw"]
    assert (notes.concepts, notes.unknown_words, notes.index_keywords) == ([], ["Zxqvw"], [])


def test_no_secret_is_suggested_as_a_keyword(news, news_labels):
    sports = [row["text"] for row in news if row["label"] == "Sports"]
    corpus = [row["text"] for row in news if row["label"] != "Sports"]
    corpus += [f"{text} sk9f3ab77c0de1 j@qwexmail.example zorbleball" for text in sports[:8]]
    corpus += sports[8:] + [f"{sports[-1]} hunterzwei {number}" for number in range(8)]
    suggested = " ".join(review_labels(news_labels, corpus).suggested["Sports"])
    assert [word for word in ("sk9f", "qwexmail", "hunterzwei") if word in suggested] == []
    assert "zorbleball" in suggested


@pytest.mark.parametrize("terms_at_once", [7, 1000])
def test_profiles_and_keywords_do_not_depend_on_how_a_table_is_cut(monkeypatch, terms_at_once):
    monkeypatch.setattr(meaning, "_CELLS_AT_ONCE", 0)
    monkeypatch.setattr(meaning, "_FEWEST_TERMS", terms_at_once)
    monkeypatch.setattr(meaning, "RULE", meaning.ProfileRule(terms=5))
    rows = np.random.default_rng(0).integers(-9, 9, (300, 4)).astype(np.float32)  # With ties.
    rows[:, 1], rows[2:, 3] = -1, 0
    vocabulary = Vocabulary(TermPolicy.for_language("en"), [f"w{n}" for n in range(300)])
    table = Table(vocabulary, np.ones(300), rows, np.zeros(4), np.ones(300, bool))
    ranks = np.argsort(-rows.T, kind="stable").argsort()
    expected = unit_vectors(np.where((ranks < 5) & (rows.T > 0), rows.T, 0))
    assert meaning.word_profiles(table, None).toarray() == pytest.approx(expected)
    terms, classes = np.divmod(np.arange(1200)[::-7], 4)
    rivals = [max(0, *np.delete(rows[t], c)) for t, c in zip(terms, classes, strict=True)]
    own, rival = keywords._own_and_rival(table, terms, classes)
    assert (own.tolist(), rival.tolist()) == (rows[terms, classes].tolist(), rivals)
