import pickle
import re
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import regex
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.strings import hash_string
from spacy.tokens import Doc

from spacy_dataless.features import docs as docs_module
from spacy_dataless.features import lookup, stem_filter
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.docs import encoded_docs
from spacy_dataless.features.languages import STEMMERS
from spacy_dataless.features.vectorizer import Vocabulary, pair_term
from spacy_dataless.features.words import encoded
from spacy_dataless.kernel.hashing import keys_of

POLICY = replace(TermPolicy.for_language("en"), skips_addresses=False)
NLP = spacy.blank("en")
FRAGMENTS = [
    *"C c e U S x 10 km NET net asp vb mail cannot dogs Dog IT agent é É e\u0301 語 ß 🙂 𝐀".split(),  # noqa: SIM905
    *" .-+#&,'’_/@\n\u00a0\u00ad",
    *("++", "--", "'s", "\n\n ", "ab", "1"),
    "a" * 50,
]
TEXTS = st.lists(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2)).map("".join))
# Independent references: what format 1 was built with.
WORD = regex.compile(
    r"""
      \p{Latin}\p{M}* (?: \.\p{Latin}\p{M}*+ (?![\p{L}\p{N}]) )+
    | (?: \.NET | (?i: (?<= (?<![\p{L}\p{M}\p{N}.]) (?:asp|vb|ado)? ) \.net ) ) (?![\p{L}\p{N}])
    | [A-Za-z] (?: \+\+ | \#(?!\p{L}) )
    | [A-Za-z]{1,2} & [A-Za-z] (?![\p{L}\p{M}\p{N}])
    | (?: [euvxEUVX]-(?=[a-zA-Z]{3}) )? [\p{L}\p{N}] [\p{L}\p{M}\p{N}\u00ad\u200c\u200d]*
    """,
    regex.VERBOSE,
)
NAME_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+|[a-z]{2,}")


def reference(text):
    return [(match.start(), match[0]) for match in WORD.finditer(text)]


def bags(vocabulary, counts):
    terms = list(vocabulary.ids)
    return [{terms[i]: row[i] for i in row.nonzero()[0]} for row in counts.toarray()]


def bag(vocabulary, text):
    return bags(vocabulary, vocabulary.count([text]))[0]


def test_counts_by_hand():
    vocabulary = Vocabulary(POLICY, ["dog", "cat"])
    counts = vocabulary.count(["Dogs, dog; the cat.", "", "bird", "CAT"])
    assert counts.toarray().tolist() == [[2, 1], [0, 0], [0, 0], [0, 1]]


@settings(max_examples=400)
@given(TEXTS)
def test_the_kernel_finds_and_counts_the_words_of_the_reference(texts):
    assert list(map(POLICY.words, texts)) == list(map(reference, texts))
    expected = [Counter(POLICY.term(word) for _, word in reference(text)) for text in texts]
    growing = Vocabulary(POLICY, grows=True)
    assert bags(growing, growing.count(texts)) == expected
    fixed = Vocabulary(POLICY, list(growing.ids), core=0)
    for _ in ("cold", "cached"):
        assert bags(fixed, fixed.count(texts)) == expected


def test_every_mix_of_marks_and_words():
    parts = ["e", "ab", "mail", "net", "NET", "asp", "1", "C", "é", "\u0301", *".-#&+ "]
    text = "\n".join(map("".join, product(parts, repeat=4)))
    assert POLICY.words(text) == reference(text)


@settings(max_examples=300)
@given(st.text("abAB1", min_size=1, max_size=36))
def test_the_parts_of_names(word):
    is_plain = word.isalpha() and (word[1:].islower() or word.isupper())
    expected = [] if is_plain or len(word) > 32 else NAME_PART.findall(word)
    assert POLICY.name_parts(word) == expected


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=60)), st.randoms())
def test_any_tokenization_of_a_text_is_spelled_as_the_text(documents, random):
    docs = [Doc(NLP.vocab, words, [random.random() < 0.3 for _ in words]) for words in documents]
    assert encoded_docs(docs).tobytes() == encoded([doc.text for doc in docs]).tobytes()


def test_docs_from_different_vocabularies_share_a_batch():
    docs = [NLP("dogs " * 50), spacy.blank("en")("quokkas")]
    for _ in range(2):
        assert encoded_docs(docs).tobytes() == encoded([doc.text for doc in docs]).tobytes()


def test_keys_are_those_that_format_1_saved():
    words = ["é" + "a" * length for length in range(46)]
    assert keys_of(words).tolist() == list(map(hash_string, words))


def test_an_unknown_name_counts_as_its_known_parts():
    vocabulary = Vocabulary(POLICY, POLICY.terms("hibernate sql sharepoint point"))
    counts = vocabulary.count(["NHibernate linq2sql", "SharePoint"])
    assert counts.toarray().tolist() == [[1, 1, 0, 0], [0, 0, 1, 0]]
    found = vocabulary.mentions(["mÿ NHibernate SharePoint"])[1]
    assert list(zip(*found, strict=True)) == [(3, 13, 0, 1), (14, 24, 2, 1)]


def test_a_part_adds_no_term_and_hides_none():
    vocabulary = Vocabulary(POLICY, ["dog"], grows=True)
    assert bag(vocabulary, "DogZorb") == {"dog": 1, "dogzorb": 1}
    assert bag(vocabulary, "DogZorb Zorb") == {"dog": 1, "dogzorb": 1, "zorb": 1}


def test_known_forms_change_nothing():
    forms = Vocabulary(POLICY, ["dog", "run"]).known_forms(["Dogs", "running", "the", "RunDog"])
    assert forms.terms.tolist() == [0, 1]
    warm = Vocabulary(POLICY, ["dog", "run"], forms=forms)
    assert bag(warm, "Dogs running the dog-run RunDog " * 200) == {"dog": 600, "run": 600}


def test_full_caches_forget_and_stay_right(monkeypatch):
    monkeypatch.setattr(lookup, "_CACHED_FORMS", 4)
    monkeypatch.setattr(docs_module, "_MOST_TOKENS", 100)
    monkeypatch.setattr(docs_module, "_spellings", docs_module._Spellings())
    vocabulary = Vocabulary(POLICY, [f"{letter}og" for letter in "bcdfhjlm"])
    for turn in range(10):
        text = " ".join(f"{term}s new{turn}x{term} " * 3 for term in vocabulary.ids)
        counts = vocabulary.count_encoded(encoded_docs([NLP(text)]), 1)
        assert np.array_equal(vocabulary.matrix([counts]).toarray(), np.full((1, 8), 3))


@pytest.mark.parametrize("lang", [c for c, name in STEMMERS.items() if name in stem_filter._REACH])
def test_the_stem_filter_loses_no_word(lang):
    language = spacy.util.get_lang_class(lang)
    listed = TermPolicy.for_language(lang)
    policy = replace(listed, stop_words=frozenset(sorted(listed.stop_words)[::2]))
    words = [word for _, word in policy.words(" ".join(sorted(language.Defaults.stop_words)))]
    words += [word.upper() for word in words]
    for word in words[:: 1 + len(words) // 150]:
        vocabulary = Vocabulary(policy, [policy.term(word)])
        assert vocabulary.count([word]).sum() == 1, word


def test_a_hashed_term_matches_its_words_and_does_not_spell_them():
    terms = lookup.hashed(POLICY.terms("zorbing quax é9"))
    vocabulary = pickle.loads(pickle.dumps(Vocabulary(POLICY, ["dog", *terms])))
    assert all(re.fullmatch("#[0-9a-f]{16}", term) for term in terms)
    assert vocabulary.count(["Zorbs QUAX, zorb É9 quix"]).toarray().tolist() == [[0, 2, 1, 1]]


def test_addresses_hold_no_words():
    vocabulary = Vocabulary(replace(POLICY, skips_addresses=True), grows=True)
    text = "Ask <jo.ann@my-dog.org>, @cat or https://a.example/dog?x=1 (www.dog.net) @ home 語ü@b.c"
    assert bag(vocabulary, text).keys() == {"ask", "_or", "home", "語ü"}


@pytest.mark.parametrize(
    "key", ["3f9a1c7e-0b2d-4c11", "token=eyJhbGciOiJIUzI1NiJ9.dog", "c2hvcDtkb2c7Y2F0+Dog/x9A=="]
)
def test_keys_hold_no_words_and_names_do(key):
    words = TermPolicy.for_language("en").words(f"linq2sql iPhone13Pro {key} x86 Win32API")
    assert [word for _, word in words] == ["linq2sql", "iPhone13Pro", "x86", "Win32API"]


def test_an_address_is_read_only_where_it_is_the_whole_text(textcat, verdict):
    nlp, link = textcat(["football", "cooking"]), "https://example.org/football/league"
    assert verdict(nlp, f" {link}\n")["label"] == "football"
    assert nlp(f"a fine soup {link}").cats == nlp("a fine soup").cats


def test_a_pair_counts_in_place_of_one_of_its_words():
    after, before = pair_term("type", "1", True), pair_term("2", "bed", False)
    vocabulary = Vocabulary(POLICY, ["type", "1", "2", "bed", after, before])
    assert bag(vocabulary, "Type 1, 1 type 2 beds") == {
        "type": 2,
        after: 1,
        "1": 1,
        before: 1,
        "bed": 1,
    }
    assert bags(vocabulary, vocabulary.count(["type", "1"])) == [{"type": 1}, {"1": 1}]


def test_a_word_that_folds_to_two_is_no_pair():
    growing = Vocabulary(POLICY, grows=True)
    assert bag(growing, "\ufdfb dog") == {"جل جلاله": 1, "dog": 1}
    assert bag(Vocabulary(POLICY, list(growing.ids)), "\ufdfb") == {"جل جلاله": 1}
