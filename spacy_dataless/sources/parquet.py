"""Articles as Parquet with `title` and `text` columns, as in the wikimedia/wikipedia data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.formats import open_parquet
from spacy_dataless.sources.editions import wikipedia_language
from spacy_dataless.sources.pages import ArticleShard, Pages, runs
from spacy_dataless.sources.rows import article_from_row, wikipedia_edition
from spacy_dataless.sources.selection import is_concept, outline_of_plain_text

_BATCH_ROWS = 256


@dataclass(frozen=True)
class _Batches:
    path: Path
    batches: list[Any]
    first_row: int

    def read(self) -> Pages:
        pages = Pages()
        rows = (row for batch in self.batches for row in batch.to_pylist())
        for number, row in enumerate(rows, self.first_row):
            try:
                article = article_from_row(row)
            except DatalessError as error:
                raise DatalessError(f"{self.path}, row {number}: {error}") from None
            if article.own or is_concept(article.title, outline_of_plain_text(article.text)):
                pages.articles.append(article)
        return pages


def parquet_shards(path: Path) -> Iterator[ArticleShard]:
    row = 1
    for batches in runs(_batches(path), lambda batch: batch.nbytes):
        yield _Batches(path, batches, row)
        row += sum(map(len, batches))


def parquet_language(path: Path) -> str | None:
    for batch in _batches(path):
        for row in batch.slice(0, 1).to_pylist():
            edition = wikipedia_edition(row.get("url"))
            return wikipedia_language(edition) if edition else None
    return None


def _batches(path: Path) -> Iterator[Any]:
    with open_parquet(path, str(path)) as file:
        names = {name.strip().lower(): name for name in file.schema_arrow.names}
        if "title" not in names or "text" not in names:
            raise DatalessError(
                f"{path} needs the columns title and text, but has {', '.join(names.values())}."
            )
        columns = [names[name] for name in ("title", "text", "url") if name in names]
        for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            batch.validate(full=True)
            yield batch
