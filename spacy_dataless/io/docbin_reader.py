"""DocBins. Texts come straight from the token arrays, with no Doc built and no pipeline."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from spacy.tokens import Doc, SpanGroup
from spacy.vocab import Vocab
from srsly.msgpack import Unpacker

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch, Row
from spacy_dataless.io.columns import find_column, same_name
from spacy_dataless.io.stored_docs import READ_ERRORS, StoredDocs
from spacy_dataless.io.streams import damaged
from spacy_dataless.terms.extensions import VERDICTS

_EMPTY_MAPPING = b"\x80"


class DocBatch(Batch):
    """A row is a Doc's text, its user data and stored extensions, and its `cats` if any."""

    def __init__(self, docs: StoredDocs, texts: list[str], name: str, first: int) -> None:
        super().__init__(f"{name}, document ", range(first, first + len(texts)), "text")
        self.docs = docs
        self.texts = self._doc_texts = texts

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        parts = zip(self._doc_texts, self.user_data(), _unpacked(self.docs.cats), strict=True)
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

    def user_data(self) -> Iterator[dict[Any, Any]]:
        return _unpacked(self.docs.user_data)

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
                doc = Doc(vocab, words=["_"] * self.docs.lengths[index])
                text = self._doc_texts[index]
                doc.spans.from_bytes(packed)
                found[index] = {key: _joined(spans, text) for key, spans in doc.spans.items()}
        return found


def _unpacked(messages: Iterable[bytes | None]) -> Iterator[dict[Any, Any]]:
    # One for all: srsly takes far longer to set one up than to read a message.
    unpacker = Unpacker(raw=False, use_list=False, max_buffer_size=0)
    for message in messages:
        unpacker.feed(message or _EMPTY_MAPPING)
        yield unpacker.unpack() or {}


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


def read_docbin(data: bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    for position, batch in enumerate(_doc_batches(data, name)):
        if wanted is not None and not same_name(wanted, "text"):
            if position == 0 and not batch.has_column(wanted):
                raise DatalessError(
                    f"The Docs in {name} have no span group or stored field named {wanted!r}. "
                    "Leave the text column out to read their text."
                )
            batch.texts = batch.column_texts(wanted)
        yield batch


def _doc_batches(data: bytes, name: str) -> Iterator[DocBatch]:
    try:
        first = 1
        for docs, texts in StoredDocs.from_bytes(data).batches():
            yield DocBatch(docs, texts, name, first)
            first += len(texts)
    except READ_ERRORS as error:
        raise damaged(name, "DocBin", error) from error
