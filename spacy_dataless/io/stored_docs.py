"""A DocBin's message (https://spacy.io/api/docbin) as flat arrays.

spaCy's own class copies the token array several times and splits it by Doc, which takes about
as long as tokenizing the texts again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import msgspec
import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from zlib_ng import zlib_ng

from spacy_dataless.io.batch import in_batches
from spacy_dataless.io.streams import BLOCK_BYTES
from spacy_dataless.progress import progress_bar

READ_ERRORS: tuple[type[Exception], ...] = (ValueError, zlib_ng.error)  # type: ignore[assignment]
_CHARACTERS_PER_TOKEN = 5


class _Message(msgspec.Struct):
    attrs: list[int]
    tokens: memoryview
    spaces: memoryview
    lengths: memoryview
    strings: list[str]
    cats: list[msgspec.Raw]
    flags: list[dict[str, bool]] = []
    span_groups: list[bytes] = []
    user_data: list[bytes | None] = []
    version: str = "0.1"


@dataclass(frozen=True)
class StoredDocs:
    attrs: list[int]  # ORTH is always first.
    tokens: np.ndarray  # tokens x attrs
    spaces: np.ndarray
    lengths: list[int]
    strings: list[str]
    flags: list[dict[str, bool]]
    # For each Doc, as msgpack:
    cats: list[bytes]
    span_groups: list[bytes]
    user_data: list[bytes | None]

    @staticmethod
    def from_bytes(data: bytes) -> "StoredDocs":
        message = msgspec.msgpack.decode(zlib_ng.decompress(data), type=_Message)
        lengths = np.frombuffer(message.lengths, np.int32).tolist()
        count = len(lengths)
        docs = StoredDocs(
            attrs=message.attrs,
            tokens=np.frombuffer(message.tokens, np.uint64).reshape(
                sum(lengths), len(message.attrs)
            ),
            spaces=np.frombuffer(message.spaces, bool).reshape(sum(lengths)),
            lengths=lengths,
            strings=message.strings,
            flags=message.flags or [{}] * count,
            cats=list(map(bytes, message.cats)),
            span_groups=message.span_groups or [b""] * count,
            user_data=message.user_data + [None] * (count - len(message.user_data)),
        )
        if {len(docs.flags), len(docs.cats), len(docs.span_groups), len(docs.user_data)} != {count}:
            raise ValueError("its parts disagree on the number of Docs")
        return docs

    def get_docs(self, vocab: Vocab) -> Iterator[Doc]:
        """The Docs themselves, with all their annotation."""
        for string in self.strings:  # Far cheaper than sending a whole file's with each batch.
            vocab.strings.add(string)
        data = zlib_ng.compress(_encoded([replace(self, strings=[])], self.attrs), 0)
        return DocBin().from_bytes(data).get_docs(vocab)

    def batches(self) -> Iterator[tuple["StoredDocs", list[str]]]:
        """Runs of Docs, and their texts."""
        words = _Words(self.strings)
        offsets = np.cumsum([0, *self.lengths])
        sizes = [_CHARACTERS_PER_TOKEN * length for length in self.lengths]
        for group in in_batches(range(len(sizes)), sizes.__getitem__):
            docs = slice(group[0], group[-1] + 1)
            tokens = slice(offsets[docs.start], offsets[docs.stop])
            part = StoredDocs(
                attrs=self.attrs,
                tokens=self.tokens[tokens],
                spaces=self.spaces[tokens],
                lengths=self.lengths[docs],
                strings=self.strings,
                flags=self.flags[docs],
                cats=self.cats[docs],
                span_groups=self.span_groups[docs],
                user_data=self.user_data[docs],
            )
            yield part, words.texts(part)


class _Words:
    """A DocBin's strings, looked up an array of tokens at a time."""

    def __init__(self, strings: list[str]) -> None:
        words = ["", *strings]
        ids = np.fromiter(map(get_string_id, words), np.uint64, len(words))
        order = ids.argsort()
        self._ids = ids[order]
        bare = np.array(words, dtype=object)[order]
        self._spellings = np.stack([bare, bare + " "], axis=1)

    def texts(self, docs: StoredDocs) -> list[str]:
        ids = np.ascontiguousarray(docs.tokens[:, 0])
        positions = self._ids.searchsorted(ids)
        if not np.array_equal(self._ids.take(positions, mode="clip"), ids):
            raise ValueError("a token's string is missing")
        words = self._spellings[positions, docs.spaces.astype(np.intp)].tolist()
        ends = np.cumsum([0, *docs.lengths]).tolist()
        return ["".join(words[start:end]) for start, end in pairwise(ends)]


def to_bytes(parts: Sequence[StoredDocs]) -> bytes:
    """One DocBin with all the parts' Docs and every attribute that any of them stores."""
    attrs = DocBin(attrs={attr for part in parts for attr in part.attrs}).attrs  # type: ignore[misc]
    parts = [part if part.attrs == attrs else _with_attrs(part, attrs) for part in parts]
    message, compressor, blocks = memoryview(_encoded(parts, attrs)), zlib_ng.compressobj(), []
    with progress_bar("Compressing", unit="B", total=len(message)) as bar:
        for start in range(0, len(message), BLOCK_BYTES):
            blocks.append(compressor.compress(block := message[start : start + BLOCK_BYTES]))
            bar.update(len(block))
    return b"".join([*blocks, compressor.flush()])


def _with_attrs(part: StoredDocs, attrs: list[int]) -> StoredDocs:
    docs = part.get_docs(Vocab())
    widened = DocBin(attrs, store_user_data=True, docs=docs)  # type: ignore[arg-type]
    return StoredDocs.from_bytes(widened.to_bytes())


def _encoded(parts: Sequence[StoredDocs], attrs: list[int]) -> bytes:
    string_lists = {id(part.strings): part.strings for part in parts}  # Batches share their file's.
    message = _Message(
        attrs=attrs,
        tokens=memoryview(b"".join(part.tokens.tobytes() for part in parts)),
        spaces=memoryview(b"".join(part.spaces.tobytes() for part in parts)),
        lengths=memoryview(b"".join(np.array(part.lengths, np.int32).tobytes() for part in parts)),
        strings=sorted(set(chain.from_iterable(string_lists.values()))),
        cats=[msgspec.Raw(cats) for part in parts for cats in part.cats],
        flags=[flags for part in parts for flags in part.flags],
        span_groups=[groups for part in parts for groups in part.span_groups],
        user_data=[data for part in parts for data in part.user_data],
    )
    return msgspec.msgpack.encode(message)
