"""The articles that an index is built from, cut into shards for workers to read."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from spacy_dataless.sources.dumps import dump_shards, read_header
from spacy_dataless.sources.editions import wikipedia_language
from spacy_dataless.sources.files import Format, source_files, unreadable
from spacy_dataless.sources.pages import Article, ArticleShard, Pages, Redirect
from spacy_dataless.sources.rows import row_language, row_shards, text_file_shards

__all__ = [
    "Article",
    "ArticleShard",
    "Pages",
    "Redirect",
    "article_shards",
    "declared_language",
    "wikipedia_language",
]


def article_shards(sources: Sequence[Path]) -> Iterator[ArticleShard]:
    """Shards of the files and folders in order. Their bounds depend on the input alone."""
    try:
        for kind, files in groupby(source_files(sources), key=lambda file: file[1]):
            paths = [path for path, _ in files]
            if kind is Format.TEXT:
                yield from text_file_shards(paths)
            else:
                for path in paths:
                    if kind is Format.DUMP:
                        yield from dump_shards(path)
                    else:
                        yield from row_shards(path, selective=kind is Format.PARQUET)
    except OSError as error:
        raise unreadable(error) from error


def declared_language(sources: Sequence[Path]) -> str | None:
    """The language of the first source that names one: a dump, or Wikipedia as Parquet."""
    for path, kind in source_files(sources):
        if kind is Format.DUMP and (language := read_header(path).language):
            return language
        if kind is Format.PARQUET and (language := row_language(path)):
            return language
    return None
