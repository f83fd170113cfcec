from collections import Counter
from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.strings import hash_string
from spacy.tokens import Doc

from spacy_dataless.terms import analysis, counting, key_cache
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.terms.docs import count_docs
from spacy_dataless.terms.pieces import Pieces
from spacy_dataless.terms.policy import TermPolicy

POLICY = TermPolicy.for_language("en")
NLP = spacy.blank("en")
FRAGMENTS = [
    *"C c e U S x 10 km NET net asp mail cannot dogs Dog IT agent é e\u0301 語 ß 🙂".split(),  # noqa: SIM905
    *" .-+#&,'’_/\n\u00a0\u00ad",
    *("++", "--", "'s", "\n\n ", "ab", "1"),
    "a" * 50,
]
TEXTS = st.lists(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2)).map("".join))


def bags(vocabulary, counts):
    terms = list(vocabulary.ids)
    return [{terms[i]: row[i] for i in row.nonzero()[0]} for row in counts.toarray()]


def test_counts_by_hand():
    vocabulary = Vocabulary(POLICY, ["dog", "cat"])
    counts = vocabulary.count(["Dogs, dog; the cat.", "", "bird", "CAT"])
    assert counts.toarray().tolist() == [[2, 1], [0, 0], [0, 0], [0, 1]]


@settings(max_examples=300)
@given(TEXTS)
def test_every_fast_path_counts_what_the_policy_finds(texts):
    expected = [Counter(POLICY.terms(text)) for text in texts]
    vocabulary = Vocabulary(POLICY, grows=True)
    assert bags(vocabulary, vocabulary.count(texts)) == expected
    assert bags(vocabulary, vocabulary.count([*texts, " " * 5000]))[:-1] == expected
    assert bags(vocabulary, count_docs(vocabulary, list(NLP.pipe(texts)))) == expected


@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1), st.randoms())
def test_any_tokenization_of_a_text_counts_alike(words, random):
    doc = Doc(NLP.vocab, words, [random.random() < 0.3 for _ in words])
    vocabulary = Vocabulary(POLICY, grows=True)
    assert bags(vocabulary, count_docs(vocabulary, [doc])) == [Counter(POLICY.terms(doc.text))]


def test_marks_between_words_count_as_the_policy_says():
    parts = ["e", "ab", "mail", "net", "asp", "1", "C", ".", "-", "#", "&", "'s"]
    docs = [Doc(NLP.vocab, words, [False] * 4) for words in map(list, product(parts, repeat=4))]
    texts, vocabulary = [doc.text for doc in docs], Vocabulary(POLICY, grows=True)
    found = count_docs(vocabulary, docs), vocabulary.count(texts)
    expected = [sorted(map(vocabulary.ids.get, POLICY.terms(text))) for text in texts]
    for counts in found:
        ids = counts.indices.repeat(counts.data.astype(int))
        rows = np.split(ids, counts.sum(axis=1).astype(int).cumsum()[:-1])
        assert [row.tolist() for row in rows] == expected


def test_docs_from_different_vocabularies_share_a_batch():
    vocabulary = Vocabulary(POLICY, ["dog", "cat"])
    docs = [NLP("dogs"), spacy.blank("en")("cats")]
    assert count_docs(vocabulary, docs).toarray().tolist() == [[1, 0], [0, 1]]


def test_pieces_hash_as_spacy_hashes_tokens():
    words = ["é" + "a" * length for length in range(46)]
    keys = Pieces([" ".join(words).encode()]).keys()
    assert keys.tolist() == list(map(hash_string, words))


def test_long_pieces_that_begin_alike_have_different_keys():
    words = [b"a" * 100 + b"-dog", b"a" * 100 + b"-cat"]
    assert len(set(Pieces(words).keys().tolist())) == 2


def test_an_unknown_name_counts_as_its_known_parts():
    vocabulary = Vocabulary(POLICY, ["hibernate", "sql", "sharepoint", "point"])
    vocabulary = Vocabulary(POLICY, POLICY.terms(" ".join(vocabulary.ids)))
    counts = vocabulary.count(["NHibernate linq2sql", "SharePoint"])
    assert counts.toarray().tolist() == [[1, 1, 0, 0], [0, 0, 1, 0]]
    assert list(vocabulary.locate("my NHibernate")) == [(3, 13, 0)]


def test_known_forms_change_nothing():
    plain = Vocabulary(POLICY, ["dog", "run"])
    forms = plain.known_forms([b"Dogs", b"running", b"the", b"dog-run", b"RunDog"])
    assert forms.terms.tolist() == [0, 1]
    texts = ["Dogs running the dog-run RunDog " * 200]
    warm = Vocabulary(POLICY, ["dog", "run"], forms=forms)
    assert warm.count(texts).toarray().tolist() == [[600, 600]]


@pytest.mark.parametrize("through_docs", [False, True])
def test_full_caches_forget_and_stay_right(monkeypatch, through_docs):
    monkeypatch.setattr(key_cache, "_SLOTS", 4)
    monkeypatch.setattr(key_cache, "_POOL", 8)
    monkeypatch.setattr(analysis, "_MOST_PIECES", 50)
    monkeypatch.setattr(counting, "_BYTES_WORTH_ARRAYS", 0)
    vocabulary = Vocabulary(POLICY, [f"w{number}" for number in range(20)])
    for turn in range(10):
        text = " ".join(f"w{number} new{turn}x{number}" for number in range(20))
        counts = count_docs(vocabulary, [NLP(text)]) if through_docs else vocabulary.count([text])
        assert np.array_equal(counts.toarray(), np.ones((1, 20)))
        assert len(list(vocabulary.pieces_seen)) < 100
