"""Spreadsheets and text files: small enough to read here, so their shards hold finished pages."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.columns import NoTextColumn
from spacy_dataless.io.formats import read_file
from spacy_dataless.io.streams import COMPRESSED, read_text
from spacy_dataless.sources.files import TEXT_ENDINGS
from spacy_dataless.sources.pages import Article, ArticleShard, Pages, runs
from spacy_dataless.sources.rows import article_from_row


@dataclass(frozen=True)
class _Articles:
    articles: list[Article]

    def read(self) -> Pages:
        return Pages(list(self.articles))


def table_shards(path: Path) -> Iterator[ArticleShard]:
    return _shards(_table_articles(path))


def text_file_shards(paths: Iterable[Path]) -> Iterator[ArticleShard]:
    return _shards(Article(_title(path), read_text(path).strip()) for path in paths)


def _shards(articles: Iterable[Article]) -> Iterator[ArticleShard]:
    return map(_Articles, runs(articles, lambda article: len(article.title) + len(article.text)))


def _table_articles(path: Path) -> Iterator[Article]:
    try:
        for batch in read_file(path, "text"):
            for index, row in enumerate(batch.rows):
                try:
                    yield article_from_row(row)
                except DatalessError as error:
                    raise DatalessError(f"{batch.place(index)}: {error}") from None
    except NoTextColumn as error:  # Its advice is an option that indexing does not have.
        raise DatalessError(f"{error.args[0]} Name two of them title and text.") from None


def _title(path: Path) -> str:
    name = path.with_suffix("") if path.suffix.lower() in COMPRESSED else path
    stem = name.stem if name.suffix.lower() in TEXT_ENDINGS else name.name
    # macOS stores the accents of file names apart from their letters.
    return unicodedata.normalize("NFC", stem).replace("_", " ")
