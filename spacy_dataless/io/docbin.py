"""DocBins, through their `tokens` and `strings`: no Doc is built to read or to write one."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np
import spacy
import srsly
from spacy.attrs import NORM, ORTH, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc, DocBin, SpanGroup
from spacy.vocab import Vocab
from srsly.msgpack import Packer, Unpacker
from zlib_ng import zlib_ng

from spacy_dataless.collector import collector_paused
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.extensions import VERDICTS, VERDICTS_KEY
from spacy_dataless.io.batch import Batch, Row, in_batches
from spacy_dataless.io.columns import find_column, same_name
from spacy_dataless.io.results import OPTIONAL_FIELDS, Ids, answer_columns, replaced_fields
from spacy_dataless.io.streams import damaged
from spacy_dataless.models.decision import Predictions
from spacy_dataless.progress import progress_bar

Tokenizer = Callable[[str], Doc]

# A DocBin's lists that have an item for each Doc.
_LISTS = ("tokens", "spaces", "cats", "flags", "span_groups", "user_data")
_CHARACTERS_PER_TOKEN = 5
_EMPTY_MAPPING = b"\x80"
_HALF_EMOJI = re.compile("[\ud800-\udfff]")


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


class _Docs(DocBin):
    """spaCy copies and pickles its own class through `to_bytes`, which is slow."""

    def __init__(self, attrs: Iterable[Any] = ()) -> None:
        super().__init__(attrs, store_user_data=True)

    def from_bytes(self, bytes_data: bytes) -> "_Docs":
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

    def part(self, docs: slice) -> "_Docs":
        part = _Docs()
        vars(part).update(vars(self), **{name: getattr(self, name)[docs] for name in _LISTS})
        return part

    def split(self, flat: Any) -> list[Any]:
        """What has an item for each token, cut into the Docs' shares."""
        return _split(flat, map(len, self.tokens))


def _split(flat: Any, lengths: Iterable[int]) -> list[Any]:
    return [flat[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


class DocBatch(Batch):
    """A row is a Doc's text, its user data and stored extensions, and its `cats` if any."""

    def __init__(self, docs: _Docs, texts: list[str], name: str, first: int) -> None:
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


class DocPart(NamedTuple):
    source: _Docs | list[str]  # Texts are tokenized by the writer, which has the tokenizer.
    predictions: Predictions
    user_data: list[bytes | None]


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
            whole = _Docs().from_bytes(data)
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
        self._spellings = np.stack([bare, bare + " "], axis=1)

    def texts(self, docs: _Docs) -> list[str]:
        spelled = np.concatenate([tokens[:, 0] for tokens in docs.tokens])  # ORTH is always first.
        ids, repeats = np.unique(spelled, return_inverse=True)
        positions = self._ids.searchsorted(ids)
        if not np.array_equal(self._ids.take(positions, mode="clip"), ids):
            raise ValueError("a token's string is missing")
        spaces = np.concatenate(docs.spaces).ravel()
        words = self._spellings[positions].take(2 * repeats + spaces).tolist()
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


def format_docs(batch: Batch, predictions: Predictions, ids: Ids) -> DocPart:
    """The scores go to `doc.cats`, and the prediction and the row's fields to `user_data`."""
    source: _Docs | list[str]
    if isinstance(batch, DocBatch):
        source = batch.docs
        # An earlier run's verdicts would contradict the new scores.
        fields = [
            {key: row[key] for key in row if key != VERDICTS_KEY} for row in batch.user_data()
        ]
        for row in fields:
            for name in OPTIONAL_FIELDS if "prediction" in row else ():
                row.pop(name, None)
    else:
        # The text field is the Doc itself.
        without = [*replaced_fields(batch, predictions, ids), *filter(None, [batch.text_column])]
        source = batch.texts
        decode = json.JSONDecoder(parse_int=_packable).decode
        fields = [decode(row.decode()) for row in batch.json_objects(without)]
    columns = answer_columns(predictions, ids)
    packer = Packer(use_bin_type=True)  # One for all, since srsly is slow to set one up.
    user_data = [
        _packed(packer, row | dict(zip(columns, answer, strict=True)))
        for row, *answer in zip(fields, *columns.values(), strict=True)
    ]
    return DocPart(source, predictions, list(user_data))


def _packable(digits: str) -> int | str:
    return int(digits) if -(2**63) <= int(digits) < 2**64 else digits


def _packed(packer: Packer, fields: dict[Any, Any]) -> bytes:
    try:
        return packer.pack(fields)
    except UnicodeEncodeError:
        mended = _HALF_EMOJI.sub("\ufffd", json.dumps(fields, ensure_ascii=False))
        return packer.pack(json.loads(mended))


@contextmanager
def doc_parts(
    stream: IO[bytes], tokenizer: Tokenizer | None
) -> Iterator[Callable[[DocPart], None]]:
    """Collect parts in memory, since a DocBin is one compressed message."""
    parts: list[_Docs] = []
    get_tokenizer = cache(lambda: tokenizer or spacy.blank("en").tokenizer)

    def add(part: DocPart) -> None:
        source = part.source
        docs = (
            _tokenized(source, get_tokenizer())
            if isinstance(source, list)
            else source.part(slice(None))
        )
        docs.cats, docs.user_data = list(part.predictions.cats()), part.user_data
        parts.append(docs)

    yield add
    with progress_bar("Compressing", unit="files", total=1), collector_paused():
        stream.write(_merged(parts).to_bytes())


def _tokenized(texts: list[str], tokenizer: Tokenizer) -> _Docs:
    """`DocBin.add` would take longer than the tokenizer, to collect strings token by token."""
    docs = _Docs([ORTH, NORM])
    for text in texts:
        doc = tokenizer(text if text.isascii() else _HALF_EMOJI.sub("\ufffd", text))
        docs.tokens.append(doc.to_array([ORTH, NORM, SPACY]).reshape(-1, 3))
    table = np.concatenate(docs.tokens)
    docs.tokens, docs.spaces = docs.split(table[:, :2].copy()), docs.split(table[:, 2:] != 0)
    docs.strings = {doc.vocab.strings[key] for key in np.unique(table[:, :2]).tolist()}
    docs.flags, docs.span_groups = [{"has_unknown_spaces": False}] * len(docs), [b""] * len(docs)
    return docs


def _merged(parts: Sequence[_Docs]) -> DocBin:
    """Only attributes that a token has: compressing empty ones would take most of the time."""
    used: set[Any] = set()
    for part in parts:
        used.update(np.array(part.attrs)[np.concatenate(part.tokens).any(axis=0)].tolist())
    whole = _Docs(used)
    for part in parts:
        if part.attrs != whole.attrs:
            tokens = np.concatenate(part.tokens)
            columns, empty = dict(zip(part.attrs, tokens.T, strict=True)), 0 * tokens[:, 0]
            tokens = np.stack([columns.get(attr, empty) for attr in whole.attrs], axis=1)
            part.tokens, part.attrs = part.split(tokens), whole.attrs
        whole.merge(part)
    return whole
