"""Which files a source stands for, and whether each holds pages, rows or one text."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import data_files, holds_rows
from spacy_dataless.io.formats import detect_format
from spacy_dataless.io.streams import ending

# What is published beside a dump or a data set.
_COMPANION = re.compile(
    r"^(CHECKSUMS|SHA256SUMS|dumpstatus\.json|dataset_infos?\.json)$"
    r"|(md5|sha1)sums\.(txt|json)$|multistream-index\d*\.txt|-rss\.xml$"
)
_DUMP_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki")


class Format(Enum):
    DUMP = auto()
    PARQUET = auto()
    ROWS = auto()
    TEXT = auto()


def source_files(sources: Sequence[Path]) -> list[tuple[Path, Format]]:
    """The files in order, each once however often it is named."""
    files: dict[Path, tuple[Path, Format]] = {}
    for source in map(Path, sources):
        try:
            for path, kind in _files(source.expanduser()):
                if kind is None:
                    raise DatalessError(
                        f"Cannot tell what {path} holds. Give JSON Lines, CSV or Parquet of title "
                        "and text, a MediaWiki XML dump, or .txt files."
                    )
                files.setdefault(path.resolve(), (path, kind))
        except OSError as error:
            raise unreadable(error) from error
    return list(files.values())


def unreadable(error: OSError) -> DatalessError:
    return DatalessError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")


def _files(source: Path) -> Iterator[tuple[Path, Format | None]]:
    if source.is_dir():
        # WikiExtractor's files of rows have no ending.
        format_of = cache(lambda path: _named_format(path) if ending(path) else _format(path))
        found = data_files(
            source, lambda path: format_of(path) and format_of(path) != Format.TEXT, _COMPANION
        )
        yield from ((path, format_of(path)) for path in found)
    elif not source.exists():
        raise DatalessError(f"There is no file or folder named {str(source)!r}. Check the path.")
    elif not source.is_file():
        raise DatalessError(f"{source} can be read only once. Save it to a file first.")
    else:
        yield source, _format(source)


def _named_format(path: Path) -> Format | None:
    # A part of a large dump is named like "articles1.xml-p1p41242.bz2".
    special = {".xml": Format.DUMP, ".parquet": Format.PARQUET}.get(ending(path).partition("-p")[0])
    return special or {True: Format.ROWS, False: Format.TEXT, None: None}[holds_rows(path)]


def _format(path: Path) -> Format | None:
    """By the name or, where that promises no more than text, by the content."""
    if (named := _named_format(path)) not in (None, Format.TEXT):
        return named
    seen, blocks = detect_format(path)
    if seen != ".txt":
        return Format.PARQUET if seen == ".parquet" else Format.ROWS
    return Format.DUMP if _DUMP_START.match(next(blocks)) else named
