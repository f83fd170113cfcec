"""Documents in any form that Python callers hold them, as the batches that files give."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from io import BytesIO, IOBase, StringIO
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_dataless.errors import DatalessError, refuse_data_frame
from spacy_dataless.features.extensions import VERDICTS_KEY, field_text
from spacy_dataless.io.batch import Batch, Row, in_batches, row_size
from spacy_dataless.io.columns import distinct_names, is_id, same_name
from spacy_dataless.io.corpus import Corpus, Names
from spacy_dataless.io.formats import CORPUS_ENDINGS
from spacy_dataless.io.headers import fit
from spacy_dataless.io.streams import ending
from spacy_dataless.io.tables import frame_library, is_table
from spacy_dataless.io.values import is_missing
from spacy_dataless.models.classifier import TEXT

# A path, a Corpus, a data frame or a DocBin;
# or strings, Docs, rows, or pairs of one of those and its labels.
Source = str | Path | Corpus | DocBin | Iterable[Any]

_FILES = (str, PathLike, StringIO, BytesIO)
_GOLD_FIELDS = ("label", "labels", "cats")


class _ObjectBatch(Batch):
    def __init__(self, items: list[tuple[Any, Row]], noun: str, first: int) -> None:
        super().__init__(f"{noun} ", range(first, first + len(items)), TEXT)
        self._items = [item for item, _ in items]
        self.rows = [row for _, row in items]
        self.take_texts(TEXT)

    def documents(self, vocab: Vocab) -> list[str | Doc]:
        pairs = zip(self._items, self.texts, strict=True)
        return [item if isinstance(item, Doc) else text for item, text in pairs]


def are_plain_texts(source: Source, fields: Iterable[str]) -> TypeGuard[list[str]]:
    """Whether it is a list of strings, of which making rows would only take time."""
    return isinstance(source, list) and list(fields) == [TEXT] and set(map(type, source)) == {str}


def source_batches(
    source: Source, fields: Collection[str], *, noun: str = "Document", pairs: bool = True
) -> Iterator[Batch]:
    """Batches for a model that reads these fields. Messages call an item by the `noun`."""
    source = _path_if_open(source)
    if isinstance(source, _FILES) or frame_library(source):
        source = Corpus(source)
    if isinstance(source, Corpus):
        yield from source.for_fields(list(fields)).batches()
        return
    if isinstance(source, DocBin):
        source = source.get_docs(Vocab())
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes | Doc):
        raise DatalessError(
            f"Cannot read documents from a {type(source).__name__}. "
            "Give a path, a DocBin, or a list of strings, Docs or rows."
        )
    refuse_data_frame(source)
    done = 0
    rows = (
        (item, _row(item, fields, pairs, noun, number))
        for number, item in enumerate(_under_header(source))
    )
    for group in in_batches(rows, lambda pair: row_size(pair[1])):
        batch = _ObjectBatch(group, noun, done)
        if not done and not any(map(batch.has_column, fields)):
            raise DatalessError(
                f"The {noun.lower()}s have the fields {batch.fields!r:.200}, and the model reads "
                f"{', '.join(map(repr, fields))}. Give rows with such a field."
            )
        yield batch
        done += len(group)


def with_columns(
    source: Source, text_column: Names, label_column: Names = None, *, examples: bool = False
) -> Source:
    """The source, read by the columns that a caller names, if it has columns."""
    if text_column is None and label_column is None:
        return source
    source = _path_if_open(source)
    if (
        isinstance(source, Iterable)
        and not isinstance(source, str | list | IOBase)
        and not frame_library(source)
    ):
        source = list(source)
    if isinstance(source, list):
        source = list(_under_header(source))
    if not isinstance(source, _FILES) and not is_table(source):
        if examples and label_column is None:
            return source
        raise DatalessError(
            "Only a file, a data frame or a list of rows has columns to name. Leave the names out."
        )
    if examples:
        return Corpus.of_examples(source, text_column, label_column)
    return Corpus(source, text_column=text_column, label_column=label_column)


def _path_if_open(source: Any) -> Any:
    """The lines of an open table are no texts. An upload in memory has a name, but no path."""
    if isinstance(source, IOBase) and not isinstance(source, _FILES):
        path = Path(str(getattr(source, "name", "")))
        return path if ending(path) in CORPUS_ENDINGS else source
    return source


def _under_header(source: Iterable[Any]) -> Iterator[Any]:
    """Lists of cells, as `csv.reader` gives them, become rows if the first names the columns."""
    items = iter(source)
    head = list(islice(items, 1))
    if not head or not _is_header(head[0]):
        return chain(head, items)
    names = distinct_names(head[0])
    cells = (fit(row, len(names), f"Row {at}") for at, row in enumerate(items, 1) if len(row))
    return (dict(zip(names, row, strict=True)) for row in cells)


def _is_header(item: Any) -> bool:
    """False for a pair of a text and the label "text"."""
    if not isinstance(item, list | tuple) or not all(isinstance(cell, str) for cell in item):
        return False
    others = [cell for cell in item if not same_name(cell, TEXT)]
    is_known = all(is_id(cell) or cell.casefold() in _GOLD_FIELDS for cell in others)
    return len(others) < len(item) and (len(item) > 2 or is_known)


def _row(item: Any, fields: Collection[str], pairs: bool, noun: str, number: int) -> Row:
    if isinstance(item, str):
        return {TEXT: item}
    if is_missing(item):  # As in a frame's column.
        return {TEXT: ""}
    if isinstance(item, Mapping):
        return dict(item)
    item = item.reference if isinstance(item, Example) else item
    if isinstance(item, Doc):
        row = {name: item.text if name == TEXT else field_text(item, name) for name in fields}
        return row if _holds_predictions(item) else {"cats": item.cats, **row}
    if pairs and isinstance(item, tuple | list) and len(item) == 2:
        document, answer = item
        if not isinstance(answer, Mapping):
            answer = {"label": answer}
        elif "cats" not in answer:
            answer = {"cats": answer}
        gold = {key: answer.get(key) for key in _GOLD_FIELDS}
        return _row(document, fields, False, noun, number) | gold
    raise DatalessError(
        f"{noun} {number} is a {type(item).__name__}. Give a string, a Doc or a row such as "
        '{"text": ...}. Pairs of a text and its label go in `examples`, or to the report.'
    )


def _holds_predictions(doc: Doc) -> bool:
    """Whether `doc.cats` are still as a classifier left them, and so are no gold labels."""
    verdicts = doc.user_data.get(VERDICTS_KEY) or {}
    return any(verdict["scores"].items() <= doc.cats.items() for verdict in verdicts.values())
