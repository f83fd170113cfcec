"""The labels that users gave their rows. Unsupervised training never calls this."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from numbers import Real
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.annotations import (
    Gold,
    is_label_studio,
    is_prodigy,
    label_studio_gold,
    prodigy_gold,
)
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.columns import is_id, repeats
from spacy_dataless.io.label_cells import IsLabel, Names, cell_names, is_list_cell
from spacy_dataless.io.values import MISSING, as_scores, to_cell
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode

GOLD_THRESHOLD = 0.5
AUDIT = "audit"  # The `purpose` of a row that is held out from training.

_MARKS = dict.fromkeys(("x", "y", "yes", "true", "✓", "✔"), 1.0)
_MARKS |= dict.fromkeys(("n", "no", "false", "-"), 0.0)
_MAILDIR = ("cur", "new", "tmp")


def gold_labels(
    batch: Batch, labels: LabelSet | None = None, mode: Mode | None = None
) -> list[Names | None]:
    """Each row's labels; None where it gives none, or rules some out and leaves others open.

    With the label set, a cell or a column is read by the names that are in it.
    """
    found = _as_names(_gold(batch, labels), labels, mode)
    if labels and mode and not mode.for_labels(labels).may_reject and batch.has_column("label"):
        return [names or None for names in found]  # Annotation tools write [] until it is done.
    return found


def gold_cats(batch: Batch, labels: LabelSet | None = None) -> list[dict[str, float] | None]:
    """Each row's gold `cats`, zeros included; None where its gold, if any, is a list of names."""
    return [gold if isinstance(gold, dict) else None for gold in _gold(batch, labels)]


def comparable(
    batch: Batch, predicted: Sequence[Names], labels: LabelSet, mode: Mode
) -> tuple[list[Names | None], list[Names]]:
    """Gold and predictions to score. A label that multi-label gold leaves out is in neither."""
    found, answers = _gold(batch, labels), list(predicted)
    gold = _as_names(found, labels, mode)
    if mode.for_labels(labels).exclusive_classes:
        return gold, answers
    above = {own.name: {up.name for up in labels.lineage(own)} for own in labels.classes}
    for row, cats in enumerate(found):
        if isinstance(cats, dict) and (known := set(filter(None, map(labels.find, cats)))):
            gold[row] = gold[row] or ()
            judged = tuple(name for name in answers[row] if known & above.get(name, set()))
            answers[row] = judged or tuple(filter(None, [labels.fallback]))
    return gold, answers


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


def _as_names(
    found: Sequence[Gold], labels: LabelSet | None, mode: Mode | None
) -> list[Names | None]:
    asked = {name for gold in found if isinstance(gold, dict) for name in gold}

    def from_scores(cats: dict[str, float]) -> Names | None:
        if names := tuple(name for name in cats if cats[name] >= GOLD_THRESHOLD):
            return names
        if labels is None:
            return None if asked - cats.keys() else ()
        out = set(map(labels.find, cats))
        left = [
            own for own in labels.classes if out.isdisjoint(n.name for n in labels.lineage(own))
        ]
        must_have_one = mode is not None and not mode.for_labels(labels).may_reject
        if len(left) == 1 and must_have_one:
            return (left[0].name,)
        return None if left else ()

    return [from_scores(gold) if isinstance(gold, dict) else gold for gold in found]


def _gold(batch: Batch, labels: LabelSet | None) -> list[Gold]:
    is_label: IsLabel | None = None if labels is None else labels.find
    if is_label_studio(batch) and not any(map(batch.locate, batch.label_columns)):
        return label_studio_gold(batch)
    if named := list(filter(batch.locate, batch.label_columns)):
        if len(named) > 1 or (is_label and is_label(named[0]) and _holds_marks(batch, named[0])):
            return _from_marks(batch, named)
        return _from_cells(batch, named[0], False, is_label)
    if is_prodigy(batch):
        return _each_row(batch, prodigy_gold, *map(batch.column, ("answer", "label", "accept")))
    if any(map(batch.has_column, ("label", "labels"))) or _has_gold_cats(batch):
        return _from_usual_columns(batch, is_label)
    columns = [own for own in batch.fields if isinstance(own, str) and not is_id(own)]
    marked = [own for own in filter(is_label, columns) if _holds_marks(batch, own)]
    # Label Studio's tables number their annotators, which can look like marks.
    if len(marked) > (labels is None) and not batch.has_column("annotation_id"):
        return _from_marks(batch, marked)
    return _from_folders(batch, is_label)


def _has_gold_cats(batch: Batch) -> bool:
    return any(batch.column("cats")) and not all("prediction" in row for row in batch.rows)


def _each_row(batch: Batch, read: Callable[..., Gold], *columns: Sequence[Any]) -> list[Gold]:
    found: list[Gold] = []
    try:
        for cells in zip(*columns, strict=True):
            found.append(read(*cells))
    except TypeError as error:
        raise DatalessError(
            f"{batch.place(len(found))}: {error}. "
            'Give a "label", a list of "labels", or "cats" that map names to 0 or 1.'
        ) from error
    except DatalessError as error:
        raise DatalessError(f"{batch.place(len(found))}: {error}") from error
    return found


def _from_cells(batch: Batch, column: str, several: bool, is_label: IsLabel | None) -> list[Gold]:
    cells = batch.column(column)
    # Beside "[a, b]", "[a]" is a list too.
    several = several or any(map(is_list_cell, cells))
    if not several and (batch.has_column("oracle") or AUDIT in batch.column("purpose")):
        is_label = is_label or (lambda name: not name.startswith("["))  # Our own files.

    def names(*row: Any) -> Gold:
        found = [own for cell in row if (own := cell_names(cell, several, is_label)) is not None]
        return tuple(dict.fromkeys(chain.from_iterable(found))) if found else None

    return _each_row(batch, names, cells, *map(batch.column, repeats(column, batch.fields)))


def _from_usual_columns(batch: Batch, is_label: IsLabel | None) -> list[Gold]:
    def first_given(label: Gold, labels: Gold, cats: Any, row: int) -> Gold:
        if label is not None or labels is not None:
            return labels if label is None else label
        # Beside a prediction, the scores are this plugin's own.
        return _from_scores(cats) if cats and "prediction" not in batch.rows[row] else None

    names = (_from_cells(batch, own, own == "labels", is_label) for own in ("label", "labels"))
    found = _each_row(batch, first_given, *names, batch.column("cats"), range(len(batch)))
    # doccano exports the texts that nobody has reached with an empty list.
    is_doccano = not batch.has_column("labels") and batch.has_column("Comments")
    return [gold or None for gold in found] if is_doccano else found


def _from_scores(cats: Any) -> dict[str, float] | None:
    scores = as_scores(cats)
    if scores is None:
        raise TypeError(f"cats is {to_cell(cats)[:60]}, not scores")
    given = {str(name): float(score) for name, score in scores.items() if isinstance(score, Real)}
    return given or None


def _mark(cell: Any) -> float | None:
    """A cell of a label's own column, from 0 to 1; None if it is empty."""
    if (text := to_cell(cell).strip().casefold()) in ("", *MISSING):
        return None
    with suppress(ValueError):
        if 0 <= (score := _MARKS[text] if text in _MARKS else float(text)) <= 1:
            return score
    raise DatalessError(f"{text[:60]!r} is in a label's column. Write 1, 0, yes, no or x there.")


def _holds_marks(batch: Batch, column: str) -> bool:
    """Nearly all of it. A stray value is then reported, and does not cost the whole column."""
    given = (to_cell(cell).strip().casefold() for cell in batch.column(column))
    cells = Counter(cell for cell in given if cell not in ("", *MISSING))
    marks = 0
    for cell, count in cells.items():
        with suppress(DatalessError):
            marks += count * (_mark(cell) is not None)
    return marks > 0.8 * cells.total()


def _from_marks(batch: Batch, columns: Sequence[str]) -> list[Gold]:
    """A column for each label. An empty cell is a no, unless its row spells its noes out."""

    def cats(*cells: Any) -> Gold:
        marks = dict(zip(columns, map(_mark, cells), strict=True))
        given = {name: mark for name, mark in marks.items() if mark is not None}
        return (
            given
            if 0 in given.values()
            else (given and dict.fromkeys(columns, 0.0) | given) or None
        )

    return _each_row(batch, cats, *map(batch.column, columns))


def _from_folders(batch: Batch, is_label: IsLabel | None) -> list[Gold]:
    """A folder for each class, unless no folder is named like a label."""
    names = {}
    for folder in set(batch.folders):
        steps = folder.split("/")
        if steps[-1] in _MAILDIR and not (is_label and is_label(steps[-1])):
            steps.pop()
        path = " > ".join(steps)
        names[folder] = next(filter(is_label, [path, *steps[::-1]]), path)
    if not names or not any(map(is_label or bool, names.values())):
        return [None] * len(batch)
    return [(names[folder],) if names[folder] else None for folder in batch.folders]
