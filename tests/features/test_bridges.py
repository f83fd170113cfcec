"""The mechanism, on bridges small enough to count by hand."""

import pickle
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_dataless import DatalessError
from spacy_dataless.building.entries import RULE, choose_entries
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.bridge import pack_bridge
from spacy_dataless.features.bridges import TARGETS, Bridges
from spacy_dataless.features.context import slips_table
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import term_weights
from spacy_dataless.features.words import encoded
from spacy_dataless.storage.packed import pack

TERMS = ["time", "house", "home", "door", "not", "street", "football", "match", "foot", "_¬"]
TERMS += ["_¬|house", "_¬|home", "hausmann"]
ENTRIES = {
    "haus häuser": {"house": 12, "home": 3},
    "nicht": {"not": 15},
    "türe": {"door": 15},
    "strasse": {"street": 9, "home": 6},
    "足球": {"football": 15},
    "比赛": {"match": 15},
    "足": {"foot": 15},
    "경기": {"match": 15},
}


@pytest.fixture(scope="module")
def vocabulary():
    targets, weights = np.zeros((2, len(ENTRIES), 2))
    for row, links in enumerate(ENTRIES.values()):
        targets[row, : len(links)] = list(map(TERMS.index, links))
        weights[row, : len(links)] = list(links.values())
    bridge = pack_bridge(list(map(str.split, ENTRIES)), targets, weights / 15, {"賽": "赛"})
    bridges = Bridges.of("qq", {"qq": bridge, TARGETS: pack(targets="\n".join(TERMS))})
    policy = replace(TermPolicy.for_language("en").with_context(), bridges=bridges)
    return Vocabulary(policy, TERMS, slips=slips_table([], []))


def counted(vocabulary, text):
    row = vocabulary.count([text]).toarray()[0]
    return {TERMS[term]: round(float(row[term]), 4) for term in np.flatnonzero(row)}


HOUSE = {"house": 0.8, "home": 0.2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Haus", HOUSE),
        ("HÄUSER", HOUSE),
        (unicodedata.normalize("NFD", "Häuser"), HOUSE),
        ("Ｈａｕｓ", HOUSE),
        ("Hauser", HOUSE),  # Typed without its accent.
        ("Häusern", HOUSE),  # An ending that is not listed.
        ("Haus, Straße", {"house": 0.8, "home": 0.6, "street": 0.6}),
        ("Haustüre", HOUSE | {"door": 1}),
        ("Strassenhaus", {"house": 0.8, "home": 0.6, "street": 0.6}),
        ("Hausmann", {"hausmann": 1}),  # A name that the index knows is not cut.
        ("doors", {"door": 1}),
        ("Xylophon 12", {}),
        ("足球比赛", {"football": 1, "match": 1}),
        ("看足球比賽的足", {"football": 1, "match": 1, "foot": 1}),
        ("看door比赛Haus", HOUSE | {"door": 1, "match": 1}),
        ("경기를", {"match": 1}),
        ("nicht Haus", HOUSE | {"not": 1, "_¬|house": 0.8, "_¬|home": 0.2}),
        ("nicht, Haus", HOUSE | {"not": 1}),
    ],
)
def test_a_word_counts_as_its_links(vocabulary, text, expected):
    assert counted(vocabulary, text) == expected


def test_shares_of_a_word_add_up_and_then_repeats_are_damped():
    weights = term_weights(np.array([0.2, 1, np.e]), np.array([2.0, 2, 2]))
    assert weights == pytest.approx([0.4, 2, 4])


def test_words_keep_their_places(vocabulary):
    words = vocabulary.policy.words("Die Haustüre: 看足球")
    assert words == [(0, "Die"), (4, "Haustüre"), (14, "看"), (15, "足球")]
    assert vocabulary.policy.terms("Haustüre") == ["house", "door"]


PIECES = [
    *" ".join(ENTRIES).split(),
    *" ,\n的é\u0301\u00ad😀𠀀ﷺ7-",
    "Door",
    "XMLHaus",
    "C++",
    "\ud800",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_mentions_add_up_to_the_counts_of_any_batch(vocabulary, texts):
    for text, row in zip(texts, vocabulary.count(texts).toarray(), strict=True):
        added = np.zeros(len(TERMS))
        for start, end, term, count in zip(*vocabulary.mentions([text])[1], strict=True):
            assert 0 <= start < end <= len(text)
            added[term] += count
        assert added == pytest.approx(row, abs=1e-5)


def test_very_long_words_are_read(vocabulary):
    assert counted(vocabulary, "足球" * 50_000) == {"football": 50_000}
    assert counted(vocabulary, "ﷺ" * 50_000 + " haus") == HOUSE
    assert len(vocabulary.read(encoded(["häus" * 50_000])).rows) == 2


def test_a_pickle_holds_its_bridge_and_a_saved_policy_names_it(vocabulary):
    assert counted(pickle.loads(pickle.dumps(vocabulary)), "Haus") == HOUSE
    saved = vocabulary.policy.to_json()
    assert TermPolicy.from_json(saved) == vocabulary.policy
    saved["bridges"]["fingerprint"] = "0"
    with pytest.raises(DatalessError, match='without excluding "index"'):
        TermPolicy.from_json(saved)


def test_rare_forms_join_the_entry_that_they_are_most_like():
    common = ["kartoffel", "karte", *(f"w{number}" for number in range(RULE.own_entries - 2))]
    rare = ["kartoffeln", "karten", "zitrone", "zitronen", "orange"]
    for stem in (None, lambda word: word[:4]):
        entries = choose_entries(common + rare, stem, len(common) + 1)
        assert entries[:2] == [["kartoffel", "kartoffeln"], ["karte", "karten"]]
        assert entries[len(common) :] == [["zitrone", "zitronen"]]
