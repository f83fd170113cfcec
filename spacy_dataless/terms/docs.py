"""Counting terms in Docs, with the result that their text would give.

`doc.text` is slow. Instead, the tokens between two spaces or separators are hashed into one key
by array operations, and only a key not seen before is turned back into text.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from spacy.attrs import ORTH, SPACY
from spacy.strings import StringStore, get_string_id
from spacy.tokens import Doc

from spacy_dataless.terms.analysis import TEXT_BREAK
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.terms.key_cache import Found, runs

_ATTRIBUTES = [ORTH, SPACY]
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_BREAK = TEXT_BREAK.decode(errors="surrogateescape")
_FULL_STOP, _HYPHEN = np.uint64(get_string_id(".")), np.uint64(get_string_id("-"))
# Common tokens that no word runs into, by their hash's remainder. One that is not here, or loses
# its place to another, only makes its chunk longer.
_SEPARATORS = (*",;:!?\"'()[]<>/\\*$%=|“”‘’–—… \n\t", "--", "  ", "\n ", "\n\n", "\n\n ", "\r\n")
_CLITICS = ("'s", "’s", "'d", "'ll", "'m", "'re", "'ve")
_OPENERS, _IS_SEPARATOR = np.zeros(4096, np.uint64), np.zeros(4096, bool)
for _text in (*_CLITICS, *_SEPARATORS):
    _place = get_string_id(_text) % len(_OPENERS)
    _OPENERS[_place], _IS_SEPARATOR[_place] = get_string_id(_text), _text in _SEPARATORS


def count_docs(vocabulary: Vocabulary, docs: Sequence[Doc]) -> csr_array:
    """Docs x terms."""
    if not any(docs):
        return vocabulary.count([""] * len(docs))
    try:
        return vocabulary.count_ids(*_found(vocabulary, docs))
    except KeyError:  # The Docs come from several pipelines, each with its own strings.
        return vocabulary.count([doc.text for doc in docs])


def _found(vocabulary: Vocabulary, docs: Sequence[Doc]) -> Found:
    arrays: list[Any] = [doc.to_array(_ATTRIBUTES) for doc in docs]
    doc_bounds = np.cumsum([0, *map(len, arrays)])
    tokens = np.frombuffer(b"".join(arrays), np.uint64)
    orths, strings = tokens[::2].copy(), docs[0].vocab.strings
    starts, sizes = _chunks(orths, tokens[1::2], doc_bounds, strings)

    def analyse(chunks: np.ndarray) -> Found:
        members = orths[runs(starts[chunks], sizes[chunks])]
        return vocabulary.find(_encoded(members, sizes[chunks], strings))

    keys, bounds = _chunk_keys(orths, starts, sizes), starts.searchsorted(doc_bounds)
    return vocabulary.cache.look_up(keys, bounds, analyse)


def _chunks(
    orths: np.ndarray, spaced: np.ndarray, doc_bounds: np.ndarray, strings: StringStore
) -> tuple[np.ndarray, np.ndarray]:
    """The first token and the size of each run of tokens that may hold words."""
    places = orths.view(np.int64) & (len(_OPENERS) - 1)
    opening = _OPENERS.take(places) == orths
    skipped = opening & _IS_SEPARATOR.take(places)
    # After two letters a hyphen joins nothing, and its words are more often known than the whole.
    hyphens = (orths[1:] == _HYPHEN).nonzero()[0]
    before: Iterable[Any] = map(strings.__getitem__, orths[hyphens].tolist())
    skipped[hyphens + 1] |= np.array([len(word) > 1 and word.isalnum() for word in before], bool)
    apart = np.empty(len(orths) + 1, bool)  # Whether there is a gap before each token.
    apart[1:] = spaced
    apart[doc_bounds] = True
    apart[:-1] |= opening | skipped
    apart[1:] |= skipped
    last_stops = (orths == _FULL_STOP) & apart[1:]
    apart[:-1] |= last_stops
    kept = ~(skipped | last_stops)
    starts = (apart[:-1] & kept).nonzero()[0]
    return starts, (apart[1:] & kept).nonzero()[0] + 1 - starts


def _chunk_keys(orths: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    keys = orths[starts]
    long = (sizes > 1).nonzero()[0]
    if len(long):
        starts, sizes = starts[long], sizes[long]
        tokens = runs(starts, sizes)
        mixed = (
            orths[tokens] * _SPREAD + (tokens - starts.repeat(sizes)).view(np.uint64)
        ) * _SPREAD
        mixed ^= mixed >> np.uint64(29)
        mixed *= _SPREAD
        mixed ^= mixed >> np.uint64(32)
        keys[long] = np.add.reduceat(mixed, sizes.cumsum() - sizes)
    return keys


def _encoded(tokens: np.ndarray, sizes: np.ndarray, strings: StringStore) -> bytes:
    """The chunks' texts, each followed by a break."""
    parts = np.empty(len(tokens) + len(sizes), object)
    parts.fill(_BREAK)
    places = np.arange(len(tokens)) + np.repeat(np.arange(len(sizes)), sizes)
    parts[places] = list(map(strings.__getitem__, tokens.tolist()))
    return "".join(parts.tolist()).encode(errors="surrogateescape")
