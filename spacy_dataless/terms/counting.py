"""Counting terms in strings.

Text is cut into pieces, and each distinct piece is analysed once. A batch looks its pieces up by
hash, in arrays; a short text, for which that is too much overhead, in a dict.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from spacy_dataless.terms.analysis import TEXT_BREAK, PieceAnalyser
from spacy_dataless.terms.key_cache import KeyCache, KnownForms
from spacy_dataless.terms.pieces import PUNCTUATION_TO_SPACE, Pieces
from spacy_dataless.terms.policy import TermPolicy

_BYTES_WORTH_ARRAYS = 4000


class Vocabulary:
    """Numbered terms. Other terms are skipped, or numbered as they come if it `grows`.

    A name that is not among the first `core` terms (by default, all those given) also counts
    as those of its parts that are. `forms` only save time.
    """

    def __init__(
        self,
        policy: TermPolicy,
        terms: Sequence[str] = (),
        *,
        core: int | None = None,
        grows: bool = False,
        forms: KnownForms | None = None,
    ) -> None:
        self.policy, self.forms = policy, forms
        self.ids = dict(zip(terms, range(len(terms)), strict=True))
        self.core = len(terms) if core is None else core
        self._analyser = PieceAnalyser(policy, self.ids, self.core, grows)

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        options = {"core": self.core, "grows": self._analyser.grows, "forms": self.forms}
        return partial(Vocabulary, **options), (self.policy, list(self.ids))  # type: ignore[arg-type]

    def extended(
        self, terms: Iterable[str] = (), *, core: int | None = None, grows: bool = False
    ) -> "Vocabulary":
        """A new vocabulary, with these terms after this one's."""
        return Vocabulary(
            self.policy, [*self.ids, *terms], core=core, grows=grows, forms=self.forms
        )

    @property
    def spellings(self) -> list[str]:
        """For each term that was added by growing, the word in which it first came."""
        return self._analyser.spellings

    @property
    def pieces_seen(self) -> Iterable[bytes]:
        """In order of first appearance, which puts common ones early."""
        return self._analyser.keys()

    @cached_property
    def cache(self) -> KeyCache:
        return KeyCache(self.forms)

    def places(self, terms: Sequence[str]) -> slice | np.ndarray:
        """The terms' ids, as a slice if they are the first ones, as an index's are."""
        if list(islice(self.ids, len(terms))) == terms:
            return slice(0, len(terms))
        return np.array([self.ids[term] for term in terms], np.intp)

    def locate(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each counted word as (start, end, term id)."""
        analyser = self._analyser
        analyser.trim()
        for start, word in self.policy.words(text):
            is_piece = word.isascii() and word.isalnum()
            packed = analyser[word.encode()] if is_piece else analyser.pack_word(word)
            for (term,) in struct.iter_unpack("i", packed):
                yield start, start + len(word), term

    def count(self, texts: Sequence[str]) -> csr_array:
        """Texts x terms."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        if sum(map(len, encoded)) < _BYTES_WORTH_ARRAYS:
            return self.count_ids(*self.find(TEXT_BREAK.join([*encoded, b""])))
        pieces = Pieces(encoded)

        def analyse(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            self._analyser.trim()
            packed = list(map(self._analyser.__getitem__, pieces.at(positions)))
            sizes = np.fromiter(map(len, packed), np.intp, len(packed))
            return np.frombuffer(b"".join(packed), np.int32), sizes // 4

        return self.count_ids(*self.cache.look_up(pieces.keys(), pieces.bounds, analyse))

    def count_many(self, texts: Sequence[str], at_once: int = 1000) -> csr_array:
        """The same in blocks, which keeps the scratch memory small."""
        blocks = [self.count(texts[at : at + at_once]) for at in range(0, len(texts) or 1, at_once)]
        for block in blocks:
            block.resize((block.shape[0], len(self)))
        return vstack(blocks, format="csr")

    def pack_text(self, text: str) -> bytes:
        """The text's term ids, in order, as int32."""
        return self._pack(text.encode("utf-8", "replace"))

    def find(self, encoded: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The term ids in texts that each end with TEXT_BREAK, and how many each text has."""
        ids = np.frombuffer(self._pack(encoded), np.int32)
        is_term = ids >= 0
        lengths = np.flatnonzero(~is_term)
        lengths[1:] -= lengths[:-1] + 1
        return ids[is_term], lengths

    def count_ids(self, ids: np.ndarray, lengths: np.ndarray) -> csr_array:
        first_keys = np.arange(len(lengths) + 1) << 32
        keys = first_keys[:-1].repeat(lengths)
        keys |= ids
        keys.sort()
        changes = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
        bounds = changes.nonzero()[0]
        counts = (bounds[1:] - bounds[:-1]).astype(np.float32)
        keys = keys[bounds[:-1]]
        offsets = keys.searchsorted(first_keys).astype(np.int32)
        return csr_array((counts, keys.astype(np.int32), offsets), shape=(len(lengths), len(self)))

    def known_forms(self, pieces: Iterable[bytes]) -> KnownForms:
        """Those of the pieces that are one word each, with its own term among these."""
        found = {}
        for piece in pieces:
            word = piece.decode(errors="replace")
            is_one_word = piece.isalnum() or [*self.policy.words(word)] == [(0, word)]
            if is_one_word and len(piece) < 32 and (term := self.policy.term(word)) in self.ids:
                found[piece] = self.ids[term]
        return KnownForms(Pieces(list(found)).keys(), np.array(list(found.values()), np.int32))

    def _pack(self, encoded: bytes) -> bytes:
        self._analyser.trim()
        pieces = encoded.translate(PUNCTUATION_TO_SPACE).split()
        return b"".join(map(self._analyser.__getitem__, pieces))
