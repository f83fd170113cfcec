"""Reading a DocBin through its `tokens` and `strings`, without building its Docs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import msgspec
import numpy as np
import srsly
from spacy.strings import get_string_id
from spacy.tokens import Doc, DocBin, SpanGroup
from spacy.vocab import Vocab
from srsly.msgpack import Unpacker
from zlib_ng import zlib_ng

from spacy_dataless.collector import collector_paused
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.extensions import VERDICTS
from spacy_dataless.io.batch import Batch, Row, in_batches
from spacy_dataless.io.columns import find_column, same_name
from spacy_dataless.io.streams import damaged

# A DocBin's lists that have an item for each Doc.
_LISTS = ("tokens", "spaces", "cats", "flags", "span_groups", "user_data")
_CHARACTERS_PER_TOKEN = 5
_EMPTY_MAPPING = b"\x80"


class _Message(msgspec.Struct):
    """https://spacy.io/api/docbin"""

    attrs: list[int]
    tokens: memoryview
    spaces: memoryview
    lengths: memoryview
    strings: set[str]
    cats: msgspec.Raw
    flags: list[dict[str, bool]] = []
    span_groups: list[bytes] = []
    user_data: list[bytes | None] = []


class PackedDocs(DocBin):
    """spaCy copies and pickles its own class through `to_bytes`, which compresses it."""

    def __init__(self, attrs: Iterable[Any] = ()) -> None:
        super().__init__(attrs, store_user_data=True)

    def from_bytes(self, bytes_data: bytes) -> "PackedDocs":
        """spaCy's own copies the tokens twice, which slows classifying by a third."""
        message = msgspec.msgpack.decode(zlib_ng.decompress(bytes_data), type=_Message)
        lengths = np.frombuffer(message.lengths, np.int32).tolist()
        count, total = len(lengths), sum(lengths)
        self.attrs, self.strings = message.attrs, message.strings
        tokens = np.frombuffer(message.tokens, np.uint64).reshape(total, len(self.attrs))
        self.tokens = _split(tokens, lengths)
        self.spaces = self.split(np.frombuffer(message.spaces, bool).reshape(total, 1))
        self.cats = srsly.msgpack_loads(bytes(message.cats))
        self.flags = message.flags or [{}] * count
        self.span_groups = message.span_groups or [b""] * count
        self.user_data = message.user_data + [None] * (count - len(message.user_data))
        if {len(getattr(self, name)) for name in _LISTS} != {count}:
            raise ValueError("its parts disagree on the number of Docs")
        return self

    def to_bytes(self) -> bytes:
        """spaCy's own takes three times as long, most of it in the standard library's zlib."""
        message = {name: getattr(self, name) for name in ("version", "attrs", *_LISTS)}
        for name in ("tokens", "spaces"):
            message[name] = np.concatenate(message[name]).tobytes() if len(self) else b""
        message["lengths"] = np.fromiter(map(len, self.tokens), np.int32).tobytes()
        message["strings"] = sorted(self.strings)
        # The first two bytes only hint at the level, and the usual ones tell a DocBin on a pipe.
        return b"x\x9c" + zlib_ng.compress(srsly.msgpack_dumps(message), level=3)[2:]

    def part(self, docs: slice) -> "PackedDocs":
        part = PackedDocs()
        vars(part).update(vars(self), **{name: getattr(self, name)[docs] for name in _LISTS})
        return part

    def split(self, flat: Any) -> list[Any]:
        """What has an item for each token, cut into the Docs' shares."""
        return _split(flat, map(len, self.tokens))


def _split(flat: Any, lengths: Iterable[int]) -> list[Any]:
    return [flat[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


class DocBatch(Batch):
    """A row is a Doc's text, its user data and stored extensions, and its `cats` if any."""

    def __init__(self, docs: PackedDocs, texts: list[str], name: str, first: int) -> None:
        super().__init__(f"{name}, document ", range(first, first + len(texts)), "text")
        self.docs = docs
        self.texts = self._doc_texts = texts

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        parts = zip(self._doc_texts, self.user_data(), self.docs.cats, strict=True)
        for text, user_data, cats in parts:
            row: Row = {"text": text}
            for key, value in user_data.items():
                name = _field_name(key)
                if name is not None:
                    row[f"_.{name}" if name in row else name] = value
            if cats:
                row["cats"] = cats
            rows.append(row)
        return rows

    def documents(self, vocab: Vocab) -> Iterable[str | Doc]:
        if self.texts is not self._doc_texts:
            return self.texts
        for string in self.docs.strings:  # `get_docs` would make a lexeme of each, every time.
            vocab.strings.add(string)
        docs = self.docs.part(slice(None))
        docs.strings = set()
        return docs.get_docs(vocab)

    def user_data(self) -> Iterator[dict[Any, Any]]:
        # One for all: srsly takes far longer to set one up than to read a message.
        unpacker = Unpacker(raw=False, use_list=False, max_buffer_size=0)
        for message in self.docs.user_data:
            if message in (None, b"", _EMPTY_MAPPING):
                yield {}
            else:
                unpacker.feed(message)
                yield unpacker.unpack() or {}

    def column(self, name: str) -> list[Any]:
        """The joined text of the span group `name`, or else the field."""
        values = super().column(name)
        for index, groups in self._span_groups.items():
            if (key := find_column(groups, name, self.place(index))) is not None:
                values[index] = groups[key]
        return values

    def has_column(self, name: str) -> bool:
        return any(value is not None for value in self.column(name))

    @cached_property
    def _span_groups(self) -> dict[int, dict[str, str]]:
        """For the Docs that have any, each group's text."""
        found, vocab = {}, Vocab()
        for index, packed in enumerate(self.docs.span_groups):
            if len(packed) > 1:
                # Spans store their character offsets, so blank tokens are enough to open them.
                doc = Doc(vocab, words=["_"] * len(self.docs.tokens[index]))
                text = self._doc_texts[index]
                doc.spans.from_bytes(packed)
                found[index] = {key: _joined(spans, text) for key, spans in doc.spans.items()}
        return found


def read_docbin(data: bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    for position, batch in enumerate(_doc_batches(data, name)):
        if wanted is not None and not same_name(wanted, "text"):
            if position == 0 and not batch.has_column(wanted):
                raise DatalessError(
                    f"The Docs in {name} have no span group or stored field named {wanted!r}. "
                    "Leave the text column out to read their text."
                )
            batch.texts, batch.notes = batch.column_texts(wanted), (f"text in {wanted!r}",)
        yield batch


def _doc_batches(data: bytes, name: str) -> Iterator[DocBatch]:
    try:
        with collector_paused():
            whole = PackedDocs().from_bytes(data)
        words = _Words(whole.strings)
        sizes = [_CHARACTERS_PER_TOKEN * len(tokens) for tokens in whole.tokens]
        for group in in_batches(range(len(whole)), sizes.__getitem__):
            docs = whole.part(slice(group[0], group[-1] + 1))
            yield DocBatch(docs, words.texts(docs), name, group[0] + 1)
    except (ValueError, TypeError, zlib_ng.error) as error:  # type: ignore[misc]
        raise damaged(name, "DocBin", error) from error


class _Words:
    """A DocBin's strings, looked up an array of tokens at a time."""

    def __init__(self, strings: Iterable[str]) -> None:
        words = ["", *strings]
        ids = np.fromiter(map(get_string_id, words), np.uint64, len(words))
        order = ids.argsort()
        self._ids = ids[order]
        bare = np.array(words, dtype=object)[order]
        self._spellings = np.stack([bare, bare + " "], axis=1).ravel()
        # The ids are hashes, so their last bits tell nearly all of them apart without a search.
        self._by_bits = np.zeros(8 << len(words).bit_length(), np.int32)
        self._mask = np.uint64(len(self._by_bits) - 1)
        self._by_bits[self._ids & self._mask] = np.arange(len(words))

    def texts(self, docs: PackedDocs) -> list[str]:
        spelled = np.concatenate([tokens[:, 0] for tokens in docs.tokens])  # ORTH is always first.
        positions = self._by_bits.take((spelled & self._mask).view(np.int64))
        missed = np.flatnonzero(self._ids.take(positions) != spelled)
        positions[missed] = self._ids.searchsorted(spelled[missed])
        if not np.array_equal(self._ids.take(positions[missed], mode="clip"), spelled[missed]):
            raise ValueError("a token's string is missing")
        words = self._spellings.take(2 * positions + np.concatenate(docs.spaces).ravel()).tolist()
        return list(map("".join, docs.split(words)))


def _joined(spans: SpanGroup, text: str) -> str:
    return " ".join(text[span.start_char : span.end_char] for span in spans)


def _field_name(key: Any) -> str | None:
    match key:
        case str():
            return key
        # This plugin's own vectors and decisions are not the user's fields.
        case ("._.", str(name), None, None) if name != "esa" and not name.startswith(VERDICTS):
            return name
    return None
