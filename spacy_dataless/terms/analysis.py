"""From one piece of text to its term ids, packed as int32 so that pieces join into an array."""

import re
import struct

from spacy_dataless.terms.policy import TermPolicy

TEXT_BREAK = b" \xff "  # The byte never occurs in UTF-8. Its id is -1.

_MOST_PIECES = 200_000
_LONGEST_PIECE, _LONGEST_NAME = 48, 32
_NAME_PARTS = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+|[a-z]{2,}")
# Not a lone letter or "net", which a hyphen or a full stop can join to a word.
_is_chain_of_words = re.compile(rb"(?i)(?:[-.#&]*(?!net)(?:\w\w+|\d)(?![\w#&]))+").fullmatch
_LINKS_TO_SPACE = bytes.maketrans(b"-.#&", b"    ")
_pack = struct.Struct("i").pack


class PieceAnalyser(dict[bytes, bytes]):
    """A dict that works out what it lacks. `Vocabulary` explains the arguments."""

    __slots__ = ("_term", "core", "grows", "ids", "policy", "spellings")

    def __init__(self, policy: TermPolicy, ids: dict[str, int], core: int, grows: bool) -> None:
        self.policy, self.ids, self.core, self.grows = policy, ids, core, grows
        self.spellings: list[str] = []
        self._term = policy.term

    def __missing__(self, piece: bytes) -> bytes:
        # Nearly all pieces are ASCII words, alone or with full stops and hyphens: no search.
        if piece.isalnum():
            packed = self.pack_word(piece.decode())
        elif (word := piece.rstrip(b".")).isalnum():
            packed = self[word]
        elif _is_chain_of_words(word):
            packed = b"".join(map(self.__getitem__, word.translate(_LINKS_TO_SPACE).split()))
        elif piece == TEXT_BREAK.strip():
            packed = _pack(-1)
        else:
            words = self.policy.words(piece.decode(errors="replace"))
            packed = b"".join([self.pack_word(word) for _, word in words])
        if len(piece) <= _LONGEST_PIECE:
            self[piece] = packed
        return packed

    def pack_word(self, word: str) -> bytes:
        term = self._term(word)
        found = self.ids.get(term)
        if found is not None and found < self.core:
            return _pack(found)
        if found is None and self.grows:
            found = self.ids[term] = len(self.ids)
            self.spellings.append(word)
        packed = b"" if found is None else _pack(found)
        # Plain words have no parts, and are too many to ask `name_parts` about.
        if self.core and not (word.isalpha() and (word.islower() or word.istitle())):
            for part in name_parts(word):
                if (found := self.ids.get(self._term(part), self.core)) < self.core:
                    packed += _pack(found)
        return packed

    def trim(self) -> None:
        if len(self) > _MOST_PIECES and not self.grows:
            self.clear()


def name_parts(word: str) -> list[str]:
    """The words in a name such as NHibernate or linq2sql; none for a plain word."""
    if (word.isalpha() and (word[1:].islower() or word.isupper())) or len(word) > _LONGEST_NAME:
        return []
    return _NAME_PARTS.findall(word) if word.isascii() and word.isalnum() else []
