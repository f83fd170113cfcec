"""A corpus as flat arrays of token numbers, so that numpy does all later work."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_dataless.errors import DatalessError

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
