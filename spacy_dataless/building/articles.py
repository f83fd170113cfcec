"""The articles that an index is built from: rows, text files and dumps, cut into shards."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from spacy_dataless.building.pages import Article, ArticleShard, Pages, runs
from spacy_dataless.building.wikipedia.dumps import dump_shards, read_header
from spacy_dataless.building.wikipedia.editions import wikipedia_language
from spacy_dataless.building.wikipedia.selection import is_concept, outline_of_plain_text
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.columns import NoTextColumn, no_such_column, same_name
from spacy_dataless.io.folders import data_files, holds_rows
from spacy_dataless.io.formats import detect_format, read_file
from spacy_dataless.io.streams import COMPRESSED, ending, read_text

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


def _source_files(sources: Sequence[Path]) -> list[tuple[Path, Format]]:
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
            raise _unreadable(error) from error
    return list(files.values())


def _unreadable(error: OSError) -> DatalessError:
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


# Such a file holds up to about 40 MB of prose.
_LARGEST_WHOLE_FILE_BYTES = 10 << 20
_WIKIPEDIA_URL = re.compile(r"https?://([a-z-]+)\.(?:m\.)?wikipedia\.org/")
_TEXT_ENDING = re.compile(r"\.(txt|text|md|markdown|rst|eml)$", re.I)


@dataclass(frozen=True)
class _Articles:
    articles: list[Article]
    selective: bool  # Whether Wikipedia's stubs and lists are left out.

    def read(self) -> Pages:
        return Pages(
            [
                each
                for each in self.articles
                if each.own
                or not self.selective
                or is_concept(each.title, outline_of_plain_text(each.text))
            ]
        )


@dataclass(frozen=True)
class _CompressedFile:
    """Decompressed by a worker, since one process could feed only a few."""

    path: Path
    content: bytes

    def read(self) -> Pages:
        return Pages(list(_articles(self.path, self.content)))


def _row_shards(path: Path, selective: bool) -> Iterator[ArticleShard]:
    is_small = path.stat().st_size <= _LARGEST_WHOLE_FILE_BYTES
    if path.suffix.lower() in COMPRESSED and is_small and not selective:
        return iter([_CompressedFile(path, path.read_bytes())])
    return _shards(_articles(path), selective)


def _text_file_shards(paths: Iterable[Path]) -> Iterator[ArticleShard]:
    return _shards((Article(_title(path), read_text(path).strip()) for path in paths), False)


def _row_language(path: Path) -> str | None:
    """That of the Wikipedia which the first row's address is on."""
    for batch in _batches(path):
        edition = _wikipedia_edition(batch.column("url")[0])
        return wikipedia_language(edition) if edition else None
    return None


def _shards(articles: Iterable[Article], selective: bool) -> Iterator[ArticleShard]:
    for run in runs(articles, lambda article: len(article.title) + len(article.text)):
        yield _Articles(run, selective)


def _batches(path: Path, content: bytes | None = None) -> Iterator[Batch]:
    try:
        for position, batch in enumerate(read_file(path, "text", content)):
            if not position and not batch.has_column("title"):
                raise no_such_column("title", batch.fields, str(path))
            yield batch
    except NoTextColumn as error:  # Its advice is an option that indexing does not have.
        raise DatalessError(f"{error.args[0]} Name two of them title and text.") from None


def _articles(path: Path, content: bytes | None = None) -> Iterator[Article]:
    for batch in _batches(path, content):
        columns = map(batch.column, ("wiki", "url"))
        rows = zip(batch.column_texts("title"), batch.texts, *columns, strict=True)
        for index, (title, text, wiki, url) in enumerate(rows):
            if not title.strip():
                raise DatalessError(f"{batch.place(index)}: no title. Give each article a title.")
            if not text and not any(same_name(name, "text") for name in batch.rows[index]):
                raise DatalessError(f"{batch.place(index)}: no text. Give each article a text.")
            own = not wiki and _wikipedia_edition(url) is None
            # JSON can hold half an emoji, which could not be saved as a title.
            yield Article(title.strip().encode(errors="replace").decode(), text, own)


def _wikipedia_edition(url: Any) -> str | None:
    found = _WIKIPEDIA_URL.match(url) if isinstance(url, str) else None
    return found[1] if found else None


def _title(path: Path) -> str:
    name = path.stem if path.suffix.lower() in COMPRESSED else path.name
    # macOS stores the accents of file names apart from their letters.
    return unicodedata.normalize("NFC", _TEXT_ENDING.sub("", name)).replace("_", " ")


def article_shards(sources: Sequence[Path]) -> Iterator[ArticleShard]:
    """Shards of the files and folders in order. Their bounds depend on the input alone."""
    try:
        for kind, files in groupby(_source_files(sources), key=lambda file: file[1]):
            paths = [path for path, _ in files]
            if kind is Format.TEXT:
                yield from _text_file_shards(paths)
            else:
                for path in paths:
                    if kind is Format.DUMP:
                        yield from dump_shards(path)
                    else:
                        yield from _row_shards(path, selective=kind is Format.PARQUET)
    except OSError as error:
        raise _unreadable(error) from error


def declared_language(sources: Sequence[Path]) -> str | None:
    """The language of the first source that names one: a dump, or Wikipedia as Parquet."""
    for path, kind in _source_files(sources):
        if kind is Format.DUMP and (language := read_header(path).language):
            return language
        if kind is Format.PARQUET and (language := _row_language(path)):
            return language
    return None
