"""Second terms, signs and English stems, on vocabularies small enough to count by hand."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_dataless.features import english
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.context import NEGATED, slips_table
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.insight.word_shares import without_overlaps

POLICY = TermPolicy.for_language("en").with_context()
WORDS = ["credit", "card", "good", "bread", "broad", "not", "👍"]
NOT_GOOD = f"{NEGATED}|good"
TERMS = [*WORDS, "_very", "_but", "_is", "_t", "_?", NEGATED, "credit|card", NOT_GOOD]
SLIPS = slips_table(["which", *WORDS], [-1, *range(len(WORDS))])


def vocabulary(**options):
    return Vocabulary(POLICY, TERMS, slips=SLIPS, **options)


def bag(text, **options):
    own = vocabulary(**options)
    counts = own.count([text])
    return {list(own.ids)[at]: n for at, n in zip(counts.indices, counts.data, strict=True)}


def apart(shares):
    starts, ends, found = without_overlaps(*np.transpose([*shares]), np.array([*shares.values()]))
    return dict(zip(zip(starts, ends, strict=True), found, strict=True))


def test_a_pair_counts_beside_its_words_within_a_clause():
    assert bag("Credit cards") == {"credit": 1, "card": 1, "credit|card": 1}
    for text in ("credit, card", "credit . card", "credit\ncard", "credit zq card", "card credit"):
        assert "credit|card" not in bag(text), text
    assert vocabulary().count(["credit", "card"]).sum() == 2


@pytest.mark.parametrize(
    ("text", "is_negated"),
    [
        ("not good", True),
        ("it isn't very good", True),
        ("can’t be that good", True),
        ("not one two three good", False),
        ("not cheap, good", False),
        ("not cheap but good", False),
        ("or not? good", False),
        ("good, not bad", False),
    ],
)
def test_a_negation_reaches_three_words_within_its_clause(text, is_negated):
    assert (NOT_GOOD in bag(text)) == is_negated


def test_a_negation_ends_with_its_text():
    assert vocabulary().count(["not", "good"]).sum() == 2


def test_signs_are_words_only_where_the_policy_says_so():
    text = "Good?! 👍🏽👍 £5 ©"
    assert [word for _, word in POLICY.words(text)] == ["Good", "?", "!", "👍", "👍", "£", "5"]
    assert TermPolicy.for_language("en").terms(text) == ["good", "5"]
    assert bag(text) == {"good": 1, "_?": 1, "👍": 2}


@given(st.integers(0, 4), st.sampled_from("xqz"))
def test_any_one_slip_finds_the_word(at, letter):
    before, own, after = "credit"[:at], "credit"[at], "credit"[at + 1 :]
    for slip in ("", letter, own + letter):
        assert bag(f"{before}{slip}{after} card") == bag("credit card")
    assert bag((before + after[0] + own + after[1:]).upper()) == {"credit": 1}


def test_which_words_are_no_slips():
    assert bag("brxad") == {"bread": 1}  # The commoner of two.
    assert bag("broad") == {"broad": 1}
    assert bag("crad whicx crxdxt credi7") == {}  # Short; a stop word; two slips; a code.


def test_a_growing_vocabulary_counts_a_slip_as_itself_too():
    assert bag("credti", grows=True) == {"credti": 1, "credit": 1}


@given(st.lists(st.sampled_from([*WORDS, "very", "but", "credti", "BreadCard", "é", ",", "?"])))
def test_the_located_terms_are_the_counted_ones(words):
    text, own = " ".join(words), pickle.loads(pickle.dumps(vocabulary()))
    located = [
        (text[start:end], TERMS[term])
        for start, end, term, _ in zip(*own.mentions([text])[1], strict=True)
    ]
    assert Counter(term for _, term in located) == bag(text)
    for span, term in located:
        if term == NOT_GOOD:
            assert span.startswith("not ") and span.endswith(" good")
        if term == "credit|card":
            assert span in ("credit card", "credti card")


def test_a_pair_that_matters_is_one_span_and_another_is_divided():
    words = {(0, 3): 1.0, (4, 8): 2.0, (9, 12): 4.0}
    assert apart(words | {(0, 8): -5.0, (4, 12): 1.0}) == {(0, 8): -1.5, (9, 12): 4.5}
    assert apart(words | {(0, 8): 0.5}) == {(0, 3): 1.25, (4, 8): 2.25, (9, 12): 4.0}


@pytest.mark.parametrize(
    "group",
    "hope hopes hoped hoping|hop hopped|city cities|cry cried cries crying|die dies died dying|"  # noqa: SIM905
    "movie movies|agree agreed agreeing|speed speeds speeding|box boxes|class classes|add added|"
    "install installed|cancel cancelled canceled|virus viruses|issue issued|café cafés".split("|"),
)
def test_inflections_share_a_stem(group):
    assert len(set(map(english.stem, group.split()))) == 1


def test_other_words_keep_apart():
    words = "hope hop plane plan animal animation news new electronics electron ring red sky ski"
    assert len(set(map(english.stem, words.split()))) == len(words.split())


@given(st.lists(st.text("aeiydgnlsbpx", min_size=1, max_size=9)))
def test_the_kernel_stems_as_the_policy_does(words):
    terms = POLICY.terms(" ".join(words))
    own = Vocabulary(POLICY, list(dict.fromkeys(terms)))
    found = own.mentions([" ".join(words).upper().swapcase()])[1].terms.tolist()
    assert found == [own.ids[term] for term in terms]
