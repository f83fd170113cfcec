"""Articles from rows with a title and a text, in any format that a corpus has, and text files."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.columns import NoTextColumn, no_such_column, same_name
from spacy_dataless.io.formats import read_file
from spacy_dataless.io.streams import COMPRESSED, read_text
from spacy_dataless.sources.editions import wikipedia_language
from spacy_dataless.sources.pages import Article, ArticleShard, Pages, runs
from spacy_dataless.sources.selection import is_concept, outline_of_plain_text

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


def row_shards(path: Path, selective: bool) -> Iterator[ArticleShard]:
    is_small = path.stat().st_size <= _LARGEST_WHOLE_FILE_BYTES
    if path.suffix.lower() in COMPRESSED and is_small and not selective:
        return iter([_CompressedFile(path, path.read_bytes())])
    return _shards(_articles(path), selective)


def text_file_shards(paths: Iterable[Path]) -> Iterator[ArticleShard]:
    return _shards((Article(_title(path), read_text(path).strip()) for path in paths), False)


def row_language(path: Path) -> str | None:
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
