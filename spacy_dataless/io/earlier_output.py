"""Telling an earlier output of `classify` by its content, where no checksum is known."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.results import ADDED_FIELDS
from spacy_dataless.io.streams import ending
from spacy_dataless.io.values import as_scores, unescape_formulas


def is_classified_copy(corpus: Corpus, path: Path) -> bool:
    """Whether the file is the corpus, row for row, with nothing added but a model's answers."""
    if not corpus.repeatable or ending(path) == ".spacy":  # Docs hold more than their rows show.
        return False
    try:
        pairs = zip_longest(
            _cells(Corpus(path, text_column="prediction", quiet=True)), _cells(corpus)
        )
        return all(
            row is not None and source is not None and _is_classified(row, source)
            for row, source in pairs
        )
    except DatalessError:
        return False


def _cells(corpus: Corpus) -> Iterator[dict[str, str]]:
    for batch in corpus.batches():
        columns = batch.cells()
        for cells in zip(*map(unescape_formulas, columns.values()), strict=True):
            yield {name: cell for name, cell in zip(columns, cells, strict=True) if cell}


def _is_classified(row: dict[str, str], source: dict[str, str]) -> bool:
    scores = as_scores(row.get("cats"))
    if not scores or any(name not in ADDED_FIELDS for name, _ in row.items() ^ source.items()):
        return False
    values = set(scores.values())
    if "prediction" not in row:
        return len(values) == 1
    # A score of just 0 or 1 may have been typed.
    return not values & {0, 1, None} and scores.get(row["prediction"]) == max(values)
