"""The labels that users gave their rows. Unsupervised training never calls this."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.values import as_scores, from_json, to_cell, unescape_formulas

GOLD_THRESHOLD = 0.5
AUDIT = "audit"  # The `purpose` of a row that is held out from training.


def gold_labels(batch: Batch) -> list[tuple[str, ...] | None]:
    """Each row's labels from `label`, `labels` or gold `cats`; None where it gives none."""
    return [
        tuple(name for name in gold if gold[name] >= GOLD_THRESHOLD)
        if isinstance(gold, dict)
        else gold
        for gold in _gold(batch)
    ]


def gold_cats(batch: Batch) -> list[dict[str, float] | None]:
    """Each row's gold `cats`, zeros included; None where its gold, if any, is a list of names."""
    return [gold if isinstance(gold, dict) else None for gold in _gold(batch)]


def oracle_scores(
    batch: Batch, labels: Sequence[tuple[str, ...] | None]
) -> list[dict[str, float] | None]:
    """Each row's `scores` from an oracle; None where someone has corrected its labels since."""
    found = []
    for oracle, cell, names in zip(
        batch.column("oracle"), batch.column("scores"), labels, strict=True
    ):
        given = as_scores(cell) if oracle and names is not None else None
        scores = {name: float(score) for name, score in (given or {}).items() if score is not None}
        found.append(scores if scores and _agree(names or (), scores) else None)
    return found


def _agree(names: tuple[str, ...], scores: Mapping[str, float]) -> bool:
    likely = {name for name, score in scores.items() if score >= GOLD_THRESHOLD}
    is_best = len(names) == 1 and scores.get(names[0]) == max(scores.values())
    return is_best or set(names) == likely


def _gold(batch: Batch) -> list[tuple[str, ...] | dict[str, float] | None]:
    columns = zip(batch.column("label"), batch.column("labels"), batch.column("cats"), strict=True)
    found = []
    for index, (label, labels, cats) in enumerate(columns):
        try:
            names: tuple[str, ...] | dict[str, float] | None = _names(label, several=False)
            if names is None:
                names = _names(labels, several=True)
            # Beside a prediction, the scores are this plugin's own.
            if names is None and cats and "prediction" not in batch.rows[index]:
                names = _from_scores(cats)
        except TypeError as error:
            raise DatalessError(
                f"{batch.place(index)}: {error}. "
                'Give a "label", a list of "labels", or "cats" that map names to 0 or 1.'
            ) from error
        found.append(names)
    return found


def _names(value: Any, *, several: bool) -> tuple[str, ...] | None:
    if isinstance(value, str):
        value = _cell(unescape_formulas([value])[0].strip(), several=several)
    if isinstance(value, list | tuple):
        return tuple(dict.fromkeys(filter(None, map(label_name, value))))
    name = label_name(value)
    return (name,) if name else None


def _cell(cell: str, *, several: bool) -> Any:
    if cell.startswith("["):
        for parse in (lambda: from_json(cell.encode()), lambda: ast.literal_eval(cell)):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                return parse()  # pandas writes a list as Python does.
    if several and cell:
        # Commas separate only where nothing else does, since names can hold them.
        return re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)
    return cell


def label_name(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise TypeError(f"{to_cell(value)[:60]} is not a label's name")
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # A column of whole numbers with a gap in it is saved as floats.
    return to_cell(value).strip()


def _from_scores(cats: Any) -> dict[str, float] | None:
    scores = as_scores(cats)
    if scores is None:
        raise TypeError(f"cats is {to_cell(cats)[:60]}, not scores")
    given = {str(name): float(score) for name, score in scores.items() if isinstance(score, Real)}
    return given or None
