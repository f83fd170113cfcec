"""A corpus as flat arrays of token numbers, and runs of them, so that numpy does all later work."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import cast

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.languages import blank_language
from spacy_dataless.io.documents import Source, source_batches
from spacy_dataless.progress import track

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Runs:
    """Token ranges. Indexing selects some of them, as in numpy, and `+` joins two sets."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def where(cls, mask: np.ndarray) -> "Runs":
        """The maximal runs of True in a mask that starts and ends with False."""
        edges = positions(mask[1:] != mask[:-1])
        return cls(edges[::2] + 1, edges[1::2] + 1)

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Runs":
        return Runs(self.starts[chosen], self.ends[chosen])

    def __add__(self, other: "Runs") -> "Runs":
        return Runs(np.append(self.starts, other.starts), np.append(self.ends, other.ends))

    def keys(self, ids: np.ndarray) -> np.ndarray:
        """A 64-bit hash of each run's words."""
        keys = extend_keys(np.zeros(len(self), dtype=np.uint64), ids[self.starts])
        offset = 1
        longer = np.flatnonzero(self.lengths > offset)
        while len(longer):
            at = self.starts[longer] + offset
            keys[longer] = extend_keys(keys[longer], ids[at])
            longer = longer[self.ends[longer] > at + 1]
            offset += 1
        return keys


def positions(mask: np.ndarray) -> np.ndarray:
    """Where a mask over the tokens is True, in half the usual memory."""
    return np.flatnonzero(mask).astype(np.int32)


def extend_keys(keys: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The keys of word sequences, each with one more word."""
    mixed = ids.astype(np.uint64)
    mixed += keys
    mixed += np.uint64(1)
    mixed *= _MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed


def count_each(keys: np.ndarray) -> np.ndarray:
    """For each key, how many of the keys are equal to it."""
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[groups]


BREAK = 0
"""The word that stands between texts and at line ends. No phrase or pattern crosses it."""
MARGIN = 3
"""The corpus starts and ends with this many breaks, so looking around a token is always safe."""

MAX_TOKENS = 1_000_000_000

_LINE_END = "\0"
_LONGEST_CHUNK = 100  # Longer ones are links or debris, on which the tokenizer is quadratic.
_CACHED_CHUNKS = 1_000_000


@dataclass(frozen=True)
class Tokens:
    """Every token of a corpus, in order."""

    words: list[str]
    ids: np.ndarray  # (tokens,): positions in `words`
    spaces: np.ndarray  # (tokens,): whether a space follows
    text_starts: np.ndarray  # (texts,)
    parsed: np.ndarray  # (texts,): whether a parser has set the noun chunks
    noun_chunks: np.ndarray  # (chunks, 2): start and end


def read_tokens(items: Iterable[str | Doc], nlp: Language) -> Tokens:
    """Number the tokens of texts and Docs. A Doc keeps its own tokens and noun chunks."""
    coder = _Coder(nlp)
    codes = array("i", [BREAK] * MARGIN)
    text_starts, noun_chunks, parsed = array("q"), array("q"), array("b")
    for item in items:
        start = len(codes)
        text_starts.append(start)
        if isinstance(item, Doc):
            codes.frombytes(coder.encode_doc(item))
            parsed.append(item.has_annotation("DEP") and item.vocab.get_noun_chunks is not None)
            for chunk in item.noun_chunks if parsed[-1] else ():
                noun_chunks.extend((start + chunk.start, start + chunk.end))
        else:
            codes.frombytes(coder.encode_text(item))
            parsed.append(False)
        codes.append(BREAK)
        if len(codes) > MAX_TOKENS:
            raise DatalessError(f"The corpus has over {MAX_TOKENS:,} tokens. Use a part of it.")
    codes.extend([BREAK] * MARGIN)
    ids = np.frombuffer(codes, dtype=np.int32)
    spaces = np.bitwise_and(ids, 1, out=np.empty(len(ids), dtype=bool), casting="unsafe")
    ids >>= 1
    return Tokens(
        list(coder.numbers),
        ids,
        spaces,
        np.array(text_starts),
        np.array(parsed, dtype=bool),
        np.array(noun_chunks).reshape(-1, 2),
    )


class _Coder(dict[str, bytes]):
    """Maps a whitespace-delimited chunk to its tokens' codes: 2 x word number + space after.

    spaCy's tokenizer treats each chunk alone, so it need only see the distinct ones.
    """

    def __init__(self, nlp: Language) -> None:
        self.tokenizer = nlp.tokenizer
        self.exceptions = getattr(nlp.tokenizer, "rules", None) or {}
        self.numbers = {"": BREAK}

    def encode_text(self, text: str) -> bytes:
        text = text.encode(errors="replace").decode()  # spaCy cannot hold a lone surrogate.
        if not isinstance(self.tokenizer, Tokenizer):
            return self.encode_doc(self.tokenizer(text))
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        return b"".join(map(self.__getitem__, text.replace("\n", f" {_LINE_END} ").split()))

    def encode_doc(self, doc: Doc) -> bytes:
        return self._encode((token.text.strip(), bool(token.whitespace_)) for token in doc)

    def __missing__(self, chunk: str) -> bytes:
        words = [""] if chunk == _LINE_END or len(chunk) > _LONGEST_CHUNK else self._split(chunk)
        last = len(words) - 1
        self[chunk] = codes = self._encode((word, at == last) for at, word in enumerate(words))
        return codes

    def _split(self, chunk: str) -> list[str]:
        # Most distinct chunks are one word and a common mark, which need no tokenizer.
        if chunk not in self.exceptions:
            if chunk.isalpha():
                return [chunk]
            word, mark = chunk[:-1], chunk[-1]
            ends_word = mark in ",;)" or (mark == "." and len(word) > 2 and word[-2:].islower())
            if ends_word and word.isalpha() and word not in self.exceptions:
                return [word, mark]
        return [token.text for token in self.tokenizer(chunk)]

    def _encode(self, tokens: Iterable[tuple[str, bool]]) -> bytes:
        numbers = self.numbers
        codes = [2 * numbers.setdefault(word, len(numbers)) + space for word, space in tokens]
        return array("i", codes).tobytes()


_PARSED_AT_ONCE = 100_000  # characters, which bounds the memory that a parser takes


def read_parsed(source: Source, nlp: Language | None) -> tuple[Iterator[str | Doc], Language]:
    """Also the pipeline: without `nlp`, a blank one in the Docs' language or in English."""
    chosen = nlp or blank_language("en")
    vocab = chosen.vocab
    batches = source_batches([source] if isinstance(source, Doc) else source, ["text"], pairs=False)
    items = chain.from_iterable(batch.documents(vocab) for batch in batches)
    first = next(items, "")
    if nlp is None and isinstance(first, Doc) and first.lang_ not in ("", "en"):
        chosen = blank_language(first.lang_)
    read = track(chain([first], items), "Reading", unit="texts")
    if any("token.dep" in chosen.get_pipe_meta(name).assigns for name in chosen.pipe_names):
        return _parse(read, chosen), chosen
    return read, chosen


def _parse(items: Iterable[str | Doc], nlp: Language) -> Iterator[Doc]:
    """Parse what is not parsed yet, leaving the caller's Docs as they are."""
    step = min(nlp.max_length, _PARSED_AT_ONCE)
    for parsed, group in groupby(items, lambda x: isinstance(x, Doc) and x.has_annotation("DEP")):
        if parsed:
            yield from cast(Iterable[Doc], group)
        else:
            texts = map(str, group)
            pieces = (text[at : at + step] for text in texts for at in range(0, len(text), step))
            yield from nlp.pipe(pieces, batch_size=32)
