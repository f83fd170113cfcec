"""Classified rows as a DocBin: scores in `doc.cats`, the prediction and fields in `user_data`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np
import spacy
from spacy.attrs import NORM, ORTH, SPACY
from spacy.tokens import Doc
from srsly.msgpack import Packer

from spacy_dataless.io.batch import Batch
from spacy_dataless.io.docbin_reader import DocBatch
from spacy_dataless.io.json_rows import ADDED_FIELDS
from spacy_dataless.io.stored_docs import StoredDocs, to_bytes
from spacy_dataless.models.predictions import Predictions
from spacy_dataless.terms.extensions import VERDICTS_KEY

Tokenizer = Callable[[str], Doc]

_HALF_EMOJI = re.compile("[\ud800-\udfff]")


class DocPart(NamedTuple):
    source: StoredDocs | list[str]  # Texts are tokenized by the writer, which has the tokenizer.
    cats: list[bytes]
    user_data: list[bytes]


def format_docs(batch: Batch, predictions: Predictions) -> DocPart:
    source: StoredDocs | list[str]
    if isinstance(batch, DocBatch):
        source = batch.docs
        # An earlier run's verdicts would contradict the new scores.
        fields = [
            {key: row[key] for key in row if key != VERDICTS_KEY} for row in batch.user_data()
        ]
    else:
        # The text field is the Doc itself.
        without = [*ADDED_FIELDS, *filter(None, [batch.text_column])]
        source = batch.texts
        fields = [json.loads(row, parse_int=_packable) for row in batch.json_objects(without)]
    labelled = zip(fields, predictions.best_labels(), strict=True)
    packer = Packer(use_bin_type=True)  # One for all, since srsly is slow to set one up.
    user_data = [_packed(packer, {**row, "prediction": label}) for row, label in labelled]
    return DocPart(source, list(map(msgspec.msgpack.encode, predictions.cats())), user_data)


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
    parts: list[StoredDocs] = []
    get_tokenizer = cache(lambda: tokenizer or spacy.blank("en").tokenizer)

    def add(part: DocPart) -> None:
        docs = part.source
        if isinstance(docs, list):
            docs = _tokenized(docs, get_tokenizer())
        parts.append(replace(docs, cats=part.cats, user_data=list(part.user_data)))

    yield add
    stream.write(to_bytes(parts))


def _tokenized(texts: list[str], tokenizer: Tokenizer) -> StoredDocs:
    arrays = []
    for text in texts:
        doc = tokenizer(_HALF_EMOJI.sub("\ufffd", text))
        arrays.append(doc.to_array([ORTH, NORM, SPACY]).reshape(-1, 3))
    table = np.concatenate(arrays)
    return StoredDocs(
        attrs=[int(ORTH), int(NORM)],
        tokens=table[:, :2],
        spaces=table[:, 2].astype(bool),
        lengths=list(map(len, arrays)),
        strings=[doc.vocab.strings[string_id] for string_id in np.unique(table[:, :2]).tolist()],
        flags=[{"has_unknown_spaces": False}] * len(texts),
        span_groups=[b""] * len(texts),
        cats=[],
        user_data=[],
    )
