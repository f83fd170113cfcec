"""Refusing, before the work, an output that would cost the user a file."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.json_writer import ADDED_FIELDS
from spacy_dataless.io.streams import ending
from spacy_dataless.io.values import as_scores, unescape_formulas
from spacy_dataless.storage.outputs import check_file

STANDARD_OUTPUT = Path("/dev/stdout")

Inputs = Iterable[str | Path | None]


def check_output(output: Path | None, corpus: Corpus | None, others: Inputs, force: bool) -> None:
    if output is not None:
        refuse_inputs(output, corpus, others)
        check_file(output, force)


def refuse_inputs(output: Path, corpus: Corpus | None, others: Inputs = ()) -> None:
    """Refuse an output that is one of the inputs, under any name, or lies within one."""
    output = output.expanduser()
    changed = [corpus.name] if corpus is not None and corpus.includes(output) else []
    changed += [str(path) for path in others if path is not None and holds(Path(path), output)]
    if changed:
        raise DatalessError(
            f"Writing to {output} would change the input, {changed[0]}. Write somewhere else."
        )


def holds(place: Path, path: Path) -> bool:
    """Whether `path` is that place, by any name, or lies within it."""
    place, path = place.expanduser(), path.expanduser()
    return path.resolve().is_relative_to(place.resolve()) or (
        path.exists() and place.exists() and path.samefile(place)
    )


def is_classified_copy(corpus: Corpus, path: Path) -> bool:
    """Whether the file is the corpus, row for row, with nothing added but a model's answers."""
    if not corpus.repeatable or ending(path) == ".spacy":  # Docs hold more than their rows show.
        return False
    try:
        pairs = zip_longest(_cells(Corpus(path, text_column="prediction")), _cells(corpus))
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
