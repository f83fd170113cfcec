"""Classified rows as a DocBin."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import IO, Any, NamedTuple

import numpy as np
import spacy
from spacy.attrs import NORM, ORTH, SPACY
from spacy.tokens import Doc, DocBin
from srsly.msgpack import Packer

from spacy_dataless.collector import collector_paused
from spacy_dataless.features.extensions import VERDICTS_KEY
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.docbin_input import DocBatch, PackedDocs
from spacy_dataless.io.results import OPTIONAL_FIELDS, Ids, answer_columns, replaced_fields
from spacy_dataless.models.decision import Predictions
from spacy_dataless.progress import progress_bar

Tokenizer = Callable[[str], Doc]

_HALF_EMOJI = re.compile("[\ud800-\udfff]")


class DocPart(NamedTuple):
    source: PackedDocs | list[str]  # Texts are tokenized by the writer, which has the tokenizer.
    predictions: Predictions
    user_data: list[bytes | None]


def format_docs(batch: Batch, predictions: Predictions, ids: Ids) -> DocPart:
    """The scores go to `doc.cats`, and the prediction and the row's fields to `user_data`."""
    source: PackedDocs | list[str]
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
    parts: list[PackedDocs] = []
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


def _tokenized(texts: list[str], tokenizer: Tokenizer) -> PackedDocs:
    """`DocBin.add` would take longer than the tokenizer, to collect strings token by token."""
    docs = PackedDocs([ORTH, NORM])
    for text in texts:
        doc = tokenizer(text if text.isascii() else _HALF_EMOJI.sub("\ufffd", text))
        docs.tokens.append(doc.to_array([ORTH, NORM, SPACY]).reshape(-1, 3))
    table = np.concatenate(docs.tokens)
    docs.tokens, docs.spaces = docs.split(table[:, :2].copy()), docs.split(table[:, 2:] != 0)
    docs.strings = {doc.vocab.strings[key] for key in np.unique(table[:, :2]).tolist()}
    docs.flags, docs.span_groups = [{"has_unknown_spaces": False}] * len(docs), [b""] * len(docs)
    return docs


def _merged(parts: Sequence[PackedDocs]) -> DocBin:
    """Only attributes that a token has: compressing empty ones would take most of the time."""
    used: set[Any] = set()
    for part in parts:
        used.update(np.array(part.attrs)[np.concatenate(part.tokens).any(axis=0)].tolist())
    whole = PackedDocs(used)
    for part in parts:
        if part.attrs != whole.attrs:
            tokens = np.concatenate(part.tokens)
            columns, empty = dict(zip(part.attrs, tokens.T, strict=True)), 0 * tokens[:, 0]
            tokens = np.stack([columns.get(attr, empty) for attr in whole.attrs], axis=1)
            part.tokens, part.attrs = part.split(tokens), whole.attrs
        whole.merge(part)
    return whole
