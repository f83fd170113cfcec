"""The kernel on threads, after a fork and where nothing can be written; its sums by numpy."""

import multiprocessing
import os
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import softmax

from spacy_dataless import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.words import encoded, find_words
from spacy_dataless.kernel.words import READS_SIGNS, SKIPS_ADDRESSES, SKIPS_MARKUP
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision, Mode
from spacy_dataless.models.table import Table
from spacy_dataless.parallel.threads import run_on_threads, thread_count, thread_limit

LABELS = ["sports", "business", "space"]


@pytest.fixture(scope="module")
def many(news):
    return [
        f"{row['text']} zorb{n}ing Quax{'aeiou'[n % 5]}{n:x}s" for n in range(150) for row in news
    ]


@pytest.fixture
def started(monkeypatch):
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (threads.append(self), start(self)))
    return threads


@given(st.integers(0, 1000), st.integers(1, 40))
def test_sums_and_scores_match_numpy(seed, classes):
    rng = np.random.default_rng(seed)
    counts = np.float32(rng.choice([0, 0, 1, 2, 300], (5, 6)))
    counts[:, 0] = 1
    weights, rows, bias = 1 + rng.random(6), 9 * rng.normal(size=(6, classes)), rng.random(classes)
    vocabulary = Vocabulary(TermPolicy.for_language("xx"), list("abcdef"))
    raw, evidence = Table(vocabulary, weights, rows, bias, np.ones(6, bool)).score(
        csr_array(counts)
    )
    values = (1 + np.log(counts.clip(min=1))) * (counts > 0) * weights
    expected = values / np.linalg.norm(values, axis=1, keepdims=True) @ rows + bias
    np.testing.assert_allclose(raw, expected, atol=1e-4)
    decision = Decision(LabelSet([f"c{n:02}" for n in range(classes)]), Mode())
    np.testing.assert_allclose(decision(raw, evidence).scores, softmax(raw, axis=1), atol=1e-10)


PIECES = [
    *["a", "word", "Word", "WORD", "camelCase", "HTMLPage", "12", "mp3", "3d", "é", "ж", "x" * 70],
    *["U.S.", "C++", "C#", "R&D", "e-mail", "well-known", "ASP.NET", "a.b", "3.5", "?", "$5", "😂"],
    *["ann@example.org", "www.example.org", "http://example.org/a", "@name", "", ",", "(so)"],
    *["<p>a</p>", '<a href="x">', "a&amp;b", "id=3f9a1c7e", "win32api"],
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30), max_size=3), st.integers(0, 70))
def test_words_do_not_depend_on_where_a_window_ends(texts, indent):
    def found(own):
        options = SKIPS_ADDRESSES | READS_SIGNS | SKIPS_MARKUP
        text, rows = find_words(encoded(own), "en", None, options)
        return [(text[start:end].tobytes(), kind) for start, end, kind in rows[:, :3].tolist()]

    expected = []
    for pieces in texts:
        expected += [word for piece in pieces for word in found([f"{piece} ;"])[:-1]] + found([""])
    assert found([" " * indent + " ".join(pieces) + " ;" for pieces in texts]) == expected


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "unknown"])), max_size=5))
def test_counts_match_a_counter(texts):
    counts = Vocabulary(TermPolicy.for_language("xx"), list("abc")).count([*map(" ".join, texts)])
    assert counts.toarray().tolist() == [[*map(words.count, "abc")] for words in texts]


def test_long_texts_that_a_sample_misses_score_as_they_do_alone(textcat):
    component, long = textcat(LABELS).pipeline[0][1], "a rocket in orbit " * 40_000
    texts = ["football", long, long] + ["shares"] * 1000
    scores = component.predict_texts(texts)
    assert scores[:4].tolist() == [component.predict_texts([own])[0].tolist() for own in texts[:4]]
    with pytest.raises(DatalessError, match="limit is 20,000,000"):
        component.predict_texts(["football", long * 30, *texts])


def test_threads_change_no_score_and_one_text_starts_none(textcat, many, started):
    alone, shared = (textcat(LABELS) for _ in range(2))
    with thread_limit(1):
        expected = alone.pipeline[0][1].predict_texts(many)
    assert not started
    shared("")
    started.clear()
    with thread_limit(4):
        assert list(shared(many[0]).cats.values()) == expected[0].tolist() and not started
        assert np.array_equal(shared.pipeline[0][1].predict_texts(many), expected)
    assert started and not any(thread.is_alive() for thread in started)


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_on_threads(lambda number: 1 / (number - 7), range(50), most=3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_scores_alike_on_one_thread(textcat, many):
    component, context = textcat(LABELS).pipeline[0][1], multiprocessing.get_context("fork")
    expected, results = component.predict_texts(many), context.SimpleQueue()

    def check():
        results.put((thread_count(), np.array_equal(component.predict_texts(many), expected)))

    child = context.Process(target=check)
    child.start()
    child.join(60)
    assert child.exitcode == 0 and results.get() == (1, True)


def test_it_compiles_where_no_cache_can_be_written(python):
    script = """
import tempfile
def refuse(*_, **__):
    raise PermissionError
tempfile.TemporaryFile = refuse  # How Numba tries each folder for its cache.
from spacy_dataless.kernel import hashing
print(hashing.keys_of(["dog"])[0], type(hashing.put_all._cache).__name__)
"""
    from spacy.strings import hash_string

    assert python("-c", script).split() == [str(hash_string("dog")), "NullCache"]
