"""Tables that are already in memory: pandas and polars frames, and lists of rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from spacy_dataless.io.batch import MAX_ROWS, Batch, Row, numbered_batches
from spacy_dataless.io.columns import choose_text_column, distinct_names, find_column


def frame_library(source: object) -> str | None:
    """Whether it is a frame of "pandas" or of "polars", neither of which is imported to tell."""
    for kind in type(source).__mro__:
        library = kind.__module__.partition(".")[0]
        if library in ("pandas", "polars") and kind.__name__ in ("DataFrame", "LazyFrame"):
            return library
    return None


def collected(frame: Any) -> Any:
    return frame.collect() if type(frame).__name__ == "LazyFrame" else frame


def is_table(source: object) -> bool:
    is_rows = isinstance(source, Sequence) and len(source) and isinstance(source[0], Mapping)
    return bool(is_rows or frame_library(source))


class FrameBatch(Batch):
    """A column becomes Python values only when it is asked for."""

    def __init__(self, frame: Any, start: int, stop: int) -> None:
        super().__init__("Row ", range(start, min(stop, len(frame))), "text")
        self._is_pandas = frame_library(frame) == "pandas"
        self._frame = frame.iloc[start:stop] if self._is_pandas else frame[start:stop]
        self.fields = distinct_names(map(str, frame.columns))

    @cached_property
    def rows(self) -> list[Row]:
        rows = zip(*map(self.field, self.fields), strict=True)
        return [dict(zip(self.fields, row, strict=True)) for row in rows]

    def field(self, name: str) -> list[Any]:
        if name not in self.fields:
            return [None] * len(self)
        if not self._is_pandas:
            return self._frame[name].to_list()
        return self._frame.iloc[:, self.fields.index(name)].to_numpy(object, na_value=None).tolist()


def read_table(table: Any, name: str, wanted: str | None) -> Iterator[Batch]:
    if not frame_library(table):
        rows = list(map(dict, table))
        fields = list(dict.fromkeys(map(str, chain.from_iterable(rows))))
        column = choose_text_column(fields, rows[:MAX_ROWS], wanted, name)
        yield from numbered_batches(enumerate(rows), "Row ", column)
        return
    frame, chosen = collected(table), None
    for start in range(0, len(frame), MAX_ROWS):
        batch = FrameBatch(frame, start, start + MAX_ROWS)
        if chosen is None:
            is_lone = len(batch.fields) == 1 and _may_be_texts(batch.field(batch.fields[0]))
            lone = batch.fields[0] if is_lone else "text"
            chosen = find_column(batch.fields, wanted or lone, name)
            chosen = chosen or choose_text_column(batch.fields, batch.rows, wanted, name)
        batch.take_texts(chosen)
        yield batch


def _may_be_texts(cells: Sequence[Any]) -> bool:
    """False for numbers, which are all that is left where the texts are the frame's index."""
    kinds = set(map(type, cells)) - {type(None)}
    return not kinds or any(issubclass(kind, str) for kind in kinds)
