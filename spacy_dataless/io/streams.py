"""Files as bytes and as UTF-8 lines, whatever their compression, encoding and line ends."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import BytesIO
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO

from spacy_dataless.errors import DatalessError
from spacy_dataless.storage.outputs import Recogniser, output_file

BLOCK_BYTES = 1 << 20
MAX_ROW_BYTES = 256 << 20
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SHORT_BYTES = 1 << 16
_FENCE = re.compile(r"```\w*\s*$")
_MOST_LINES_ABOVE_A_FENCE = 20

# What spreadsheets and editors save in. Rarer encodings would only win by chance on short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "mac-roman"),
)


def ending(path: Path) -> str:
    """The ending that names the format: ".csv" for "Posts.CSV.gz"."""
    last = path.suffix.lower()
    return path.with_suffix("").suffix.lower() if last in COMPRESSED else last


def read_blocks(source: Path | bytes | None, name: str) -> Iterator[bytes]:
    """The decompressed bytes of a file, of a file's content, or of standard input for None."""
    from xopen import xopen

    try:
        with ExitStack() as stack:
            file: IO[bytes]
            if isinstance(source, Path):
                file = stack.enter_context(source.open("rb"))
            else:
                file = sys.stdin.buffer if source is None else BytesIO(source)
            stream = xopen(file, "rb", threads=0)
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DatalessError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except Exception as error:  # Each decompressor has exceptions of its own.
        raise damaged(name, "file", error) from error


def peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = next(blocks, b"")
    return start, chain([start], blocks)


def damaged(name: str, kind: str, error: Exception) -> DatalessError:
    return DatalessError(
        f"{name} is damaged, or is not the {kind} that its name says ({error}). "
        "Save or copy it again."
    )


def read_lines(blocks: Iterable[bytes], name: str) -> Iterator[list[bytes]]:
    """The checked lines of UTF-8 blocks, with their line ends, about a block at a time."""
    lines_before = 0
    unfinished: list[bytes] = []
    for block, following in pairwise(chain(filter(None, blocks), [b""])):
        if following and b"\n" not in block and b"\r" not in block:
            unfinished.append(block)
            check_row_size(sum(map(len, unfinished)), f"{name}, line {lines_before + 1}")
            continue
        data = b"".join([*unfinished, block])
        lines = data.splitlines(keepends=True)
        unfinished = [lines.pop()] if following and not data.endswith(b"\n") else []
        try:
            if not data.isascii():
                codecs.utf_8_decode(data, "strict", not following)
        except UnicodeDecodeError as error:
            line = lines_before + len(data[: error.start + 1].splitlines())
            raise undecodable(f"{name}, line {line}") from error
        lines_before += len(lines)
        if lines:
            yield lines


def read_text(path: Path, limit: int = MAX_ROW_BYTES) -> str:
    """A whole file of up to `limit` bytes, with "\\n" for its line ends."""
    return as_text(read_blocks(path, str(path)), str(path), limit)


def as_text(blocks: Iterable[bytes], name: str, limit: int = MAX_ROW_BYTES) -> str:
    data = bytearray()
    for lines in read_lines(as_utf8(blocks, name), name):
        data += b"".join(lines)
        if len(data) > limit:
            raise DatalessError(
                f"{name} is over the limit of {limit >> 20} MB. Is it the right file?"
            )
    return with_plain_line_ends(data.decode())


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def short_utf8(path: Path) -> bytes | None:
    """A short file of plain UTF-8, for which setting up a stream would take most of the time."""
    with suppress(OSError, UnicodeDecodeError), path.open("rb") as file:
        data = file.read(_SHORT_BYTES)
        if len(data) < _SHORT_BYTES and b"\0" not in data and data.decode():
            return data.removeprefix(codecs.BOM_UTF8)
    return None


def without_fence(lines: Iterator[str]) -> Iterator[str]:
    """The lines, with a Markdown fence that they were copied in left blank."""
    head = list(islice(lines, _MOST_LINES_ABOVE_A_FENCE))
    # After a quote, it may be a cell's own code block.
    start = next((at for at, line in enumerate(head) if '"' in line or _FENCE.match(line)), None)
    if start is None or not _FENCE.match(head[start]):
        return chain(head, lines)
    head += lines  # What someone copied is small.
    end = max(at for at, line in enumerate(head) if _FENCE.match(line))
    head[start] = head[end] = "\n"
    return iter(head)


def check_row_size(size: int, place: str) -> None:
    if size > MAX_ROW_BYTES:
        raise DatalessError(
            f"{place}: the row is over the limit of {MAX_ROW_BYTES >> 20} MB. "
            "Look for a quote that is never closed, or split the text."
        )


def undecodable(place: str) -> DatalessError:
    return DatalessError(
        f"{place}: this is not text, or not all in one encoding. Save the file as UTF-8."
    )


def as_utf8(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The blocks in UTF-8, without a byte-order mark."""
    blocks = iter(blocks)
    for position, block in enumerate(blocks):
        # ASCII reads the same in every encoding, so the choice waits for the first evidence.
        if block.isascii() and (position or not _has_wide_characters(block)):
            yield block
            continue
        following = next(blocks, b"")
        encoding = _encoding(block + following, name, final=not following)
        rest = chain([block.removeprefix(codecs.BOM_UTF8), following], blocks)
        try:
            for part in rest if encoding == "utf-8" else codecs.iterdecode(rest, encoding):
                yield part if isinstance(part, bytes) else part.encode()
        except UnicodeError as error:
            raise undecodable(name) from error


def _has_wide_characters(start: bytes) -> bool:
    return 8 * start[:64].count(0) > len(start[:64])


def _encoding(sample: bytes, name: str, *, final: bool) -> str:
    text, _ = codecs.utf_8_decode(sample, "replace", final)
    invalid = text.count("\ufffd") - sample.count("\ufffd".encode())
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    # UTF-8 with a stray byte is reported at that byte's line, not misread as something else.
    if not _has_wide_characters(sample) and 2 * invalid <= non_ascii:
        return "utf-8"
    import chardet

    if b"\0" not in sample:
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    best = guesses[0]
    if best["encoding"] is None:
        raise undecodable(name)
    # A few accents fit several code pages about equally well; the commonest then wins.
    close = [
        guess["encoding"] for guess in guesses if guess["confidence"] > 0.8 * best["confidence"]
    ]
    return "cp1252" if "Windows-1252" in close else codecs.lookup(best["encoding"]).name


@contextmanager
def create(
    path: Path, force: bool = False, recognise: Recogniser | None = None
) -> Iterator[IO[bytes]]:
    """A stream to a file that appears only when whole, compressed as its ending says."""
    from xopen import xopen

    with output_file(path, force, recognise) as draft, draft.open("wb") as file:
        compression = path.suffix.lower()
        if compression in COMPRESSED:
            with xopen(file, "wb", threads=0, format=compression[1:]) as stream:
                yield stream
        else:
            yield file
