"""JSON Lines and JSON arrays. Rows keep their source bytes, so they go out as they came."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch, Row, filled_lines, in_batches
from spacy_dataless.io.columns import SAMPLE_ROWS, choose_text_column
from spacy_dataless.io.nested import value_at
from spacy_dataless.io.streams import check_row_size, undecodable
from spacy_dataless.io.values import from_json, from_json_verbatim, to_json
from spacy_dataless.io.wrappers import keyed_rows, wrapped_list

NumberedLines = tuple[Sequence[int], list[bytes]]
Parsed = tuple[Sequence[int], list[bytes], list[Row]]

_GAP = re.compile(r"[\s,;)]*")  # The last two end a script that wraps JSON.
_LINE_BREAK = re.compile(r"[\r\n][ \t\r\n]*")
_LONGEST_TOKEN = 16  # An error this near the end of the buffer may be a token cut in two.


class JsonBatch(Batch):
    def __init__(
        self, lines: list[bytes], rows: list[Row], where: str, numbers: Sequence[int], column: str
    ) -> None:
        super().__init__(where, numbers, column)
        self._lines, self.rows = lines, rows
        self.take_texts(column)

    def __getstate__(self) -> dict[str, Any]:
        # Parsing the lines again is quicker than pickling the rows.
        return {key: value for key, value in vars(self).items() if key != "rows"}

    @cached_property
    def rows(self) -> list[Row]:
        return list(map(from_json, self._lines))

    def verbatim_rows(self) -> list[Row]:
        return list(map(from_json_verbatim, self._lines))

    def json_objects(self, without: Sequence[str] = ()) -> list[bytes]:
        if any(name in self.fields for name in without):
            return super().json_objects(without)
        return list(map(bytes.strip, self._lines))


def read_json_lines(
    blocks: Iterable[list[bytes]], name: str, wanted: str | None
) -> Iterator[Batch]:
    return _batches(filled_lines(blocks), name, wanted)


def read_json_values(blocks: Iterable[bytes], name: str, wanted: str | None) -> Iterator[Batch]:
    """An array of rows, or indented rows one after another, from UTF-8 blocks."""
    groups = in_batches(_values(codecs.iterdecode(blocks, "utf-8"), name), lambda row: len(row[1]))
    numbered = (([number for number, _ in rows], [line for _, line in rows]) for rows in groups)
    try:
        yield from _batches(numbered, name, wanted)
    except UnicodeDecodeError as error:
        raise undecodable(name) from error


def _batches(groups: Iterable[NumberedLines], name: str, wanted: str | None) -> Iterator[Batch]:
    parsed = (_parsed(numbers, lines, name) for numbers, lines in groups)
    head = list(islice(parsed, 2))
    if not head:
        return
    values, where, wrapper = head[0][2], f"{name}, line ", None
    is_alone = len(head) == len(values) == 1
    table = keyed_rows(from_json_verbatim(head[0][1][0]), wanted) if is_alone else None
    if table is None:
        wrapper = wrapped_list(values[:SAMPLE_ROWS], is_alone, wanted, name)
    every: Iterable[Parsed] = chain(head, parsed)
    if table or wrapper:
        where = f"{name}, row "
        every = _inner_rows(table or _unwrapped(every, wrapper or "", name), name)
        wanted = None if wanted == wrapper else wanted and wanted.removeprefix(f"{wrapper}.")
    column = None
    for numbers, lines, rows in every:
        if column is None:
            fields = list(dict.fromkeys(chain.from_iterable(rows)))
            column = choose_text_column(fields, rows, wanted, name)
        batch = JsonBatch(lines, rows, where, numbers, column)
        if wrapper:
            batch.wrapper, batch.notes = wrapper, (f"the list {wrapper!r}",)
        yield batch


def _parsed(numbers: Sequence[int], lines: list[bytes], name: str, unit: str = "line") -> Parsed:
    try:
        rows = list(map(from_json, lines))
    except (ValueError, RecursionError):
        rows = []
    if set(map(type, rows)) != {dict}:
        places = (f"{name}, {unit} {number}" for number in numbers)
        lines = [_as_object(line, place) for line, place in zip(lines, places, strict=True)]
        rows = list(map(from_json, lines))
    return numbers, lines, rows


def _unwrapped(pages: Iterable[Parsed], wrapper: str, name: str) -> Iterator[Any]:
    for numbers, lines, _ in pages:
        for number, line in zip(numbers, lines, strict=True):
            if not isinstance(items := value_at(from_json_verbatim(line), wrapper), list):
                raise _bad_row(f"{name}, line {number}", f"it lacks the list {wrapper!r}")
            yield from items


def _inner_rows(items: Iterable[Any], name: str) -> Iterator[Parsed]:
    first = 1
    for lines in in_batches(map(to_json, items), len):
        yield _parsed(range(first, first + len(lines)), lines, name, "row")
        first += len(lines)


def _as_object(line: bytes, place: str) -> bytes:
    line = line.removeprefix(codecs.BOM_UTF8)  # Left in the middle by joining files.
    try:
        value = from_json(line)
    except (ValueError, RecursionError) as error:
        raise _bad_row(place, error) from error
    if isinstance(value, str):
        return to_json({"text": value})
    if not isinstance(value, dict):
        raise _bad_row(place, "neither an object nor a string")
    return line


def _bad_row(place: str, cause: Exception | str) -> DatalessError:
    cause = "nested too deeply" if isinstance(cause, RecursionError) else cause
    return DatalessError(
        f"{place}: not a valid JSON row ({getattr(cause, 'msg', cause)}). "
        'A row looks like {"text": "..."}. Mend or remove it.'
    )


def _values(texts: Iterator[str], name: str) -> Iterator[tuple[int, bytes]]:
    """Each row's first line number and its source, on one line."""
    decode = json.JSONDecoder().raw_decode
    buffer, start, line = "", 0, 1
    in_array = exhausted = False
    while True:
        begin = _GAP.match(buffer, start).end()  # type: ignore[union-attr]
        line += buffer.count("\n", start, begin)
        start = begin
        if buffer.startswith("]" if in_array else "[", start):
            in_array, start = not in_array, start + 1
            continue
        if exhausted and start == len(buffer):
            if in_array:
                raise _bad_row(f"{name}, line {line}", "the file ends before the closing ]")
            return
        try:
            _, end = decode(buffer, start)
        except json.JSONDecodeError as error:
            cut_short = "Unterminated" in error.msg or error.pos >= len(buffer) - _LONGEST_TOKEN
            if exhausted or not cut_short:
                line += buffer.count("\n", start, error.pos)
                raise _bad_row(f"{name}, line {line}", error) from error
            check_row_size(len(buffer) - start, f"{name}, line {line}")
            buffer, start = buffer[start:], 0
            more = _at_least(texts, len(buffer))  # Doubling keeps a huge row's cost linear.
            buffer, exhausted = buffer + more, not more
            continue
        except (ValueError, RecursionError) as error:
            raise _bad_row(f"{name}, line {line}", error) from error
        source = buffer[start:end]
        breaks = source.count("\n")
        yield line, (_LINE_BREAK.sub(" ", source) if breaks or "\r" in source else source).encode()
        line, start = line + breaks, end


def _at_least(texts: Iterator[str], length: int) -> str:
    parts = []
    for text in texts:
        parts.append(text)
        length -= len(text)
        if length < 0:
            break
    return "".join(parts)
