"""A corpus that can say which row a question came from."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacy_dataless.answers.log import Item
from spacy_dataless.io.batch import Batch, Row
from spacy_dataless.io.documents import Source, source_batches
from spacy_dataless.training.documents import Question


class _Part(NamedTuple):
    """All that is kept of a batch."""

    places: Batch
    ids: list[Any] | None
    lengths: dict[str, np.ndarray]  # Of the text columns that the user named.


class IdentifiedCorpus:
    """Notes the rows' ids as training reads them, since a pipe cannot be read again."""

    def __init__(self, source: Source, fields: Sequence[str]) -> None:
        self._source, self._fields = source, fields
        self._parts: dict[int, _Part] = {}  # By the position of the first row.

    def __iter__(self) -> Iterator[Row]:
        start = 0
        for batch in source_batches(self._source, self._fields, pairs=False):
            named = batch.text_parts if "text" in self._fields else {}
            self._parts[start] = _Part(
                batch.places(),
                batch.column("id") if batch.has_column("id") else None,
                {name: np.fromiter(map(len, texts), np.int32) for name, texts in named.items()},
            )
            start += len(batch)
            for texts in zip(*batch.named_texts(self._fields).values(), strict=True):
                yield dict(zip(self._fields, texts, strict=True))

    def item(self, question: Question) -> Item:
        starts = list(self._parts)
        start = starts[bisect_right(starts, question.position) - 1]
        part, row = self._parts[start], question.position - start
        # With the named columns in it, the file can be read with the corpus's own options.
        columns, offset = {}, 0
        for name, lengths in part.lengths.items():
            text = question.texts[self._fields.index("text")]
            columns[name] = text[offset : offset + lengths[row]]
            offset += lengths[row] + bool(lengths[row])
        row_id = None if part.ids is None or part.ids[row] == "" else part.ids[row]
        return Item(question.texts, part.places.place(row), row_id, columns)
