"""Articles as JSON Lines of `title` and `text`, parsed in the workers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.streams import COMPRESSED, as_utf8, read_blocks, read_lines
from spacy_dataless.io.values import from_json
from spacy_dataless.sources.pages import ArticleShard, Pages, runs
from spacy_dataless.sources.rows import article_from_row

# Such a file holds up to about 40 MB of prose.
_LARGEST_WHOLE_FILE_BYTES = 10 << 20


@dataclass(frozen=True)
class _CompressedFile:
    name: str
    data: bytes

    def read(self) -> Pages:
        return _read(self.name, _lines(self.data, self.name), 1)


@dataclass(frozen=True)
class _Lines:
    name: str
    lines: list[bytes]
    first_line: int

    def read(self) -> Pages:
        return _read(self.name, self.lines, self.first_line)


def json_lines_shards(path: Path) -> Iterator[ArticleShard]:
    if path.suffix.lower() in COMPRESSED and path.stat().st_size <= _LARGEST_WHOLE_FILE_BYTES:
        yield _CompressedFile(str(path), path.read_bytes())
        return
    first_line = 1
    for lines in runs(_lines(path, str(path)), len):
        yield _Lines(str(path), lines, first_line)
        first_line += len(lines)


def _lines(source: Path | bytes, name: str) -> Iterator[bytes]:
    return chain.from_iterable(read_lines(as_utf8(read_blocks(source, name), name), name))


def _read(name: str, lines: Iterable[bytes], first_line: int) -> Pages:
    pages = Pages()
    for number, line in enumerate(lines, first_line):
        if not line.isspace():
            try:
                pages.articles.append(article_from_row(_parse(line)))
            except DatalessError as error:
                raise DatalessError(f"{name}, line {number}: {error}") from None
    return pages


def _parse(line: bytes) -> Any:
    try:
        return from_json(line.removeprefix(b"\xef\xbb\xbf"))  # Left behind by joining files.
    except (ValueError, RecursionError) as error:
        raise DatalessError(
            f"this is not JSON ({getattr(error, 'msg', error)}). "
            "Write one whole object a line, with a title and a text."
        ) from None
