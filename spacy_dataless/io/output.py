"""Where classified rows and other exports go, and which files they may replace."""

import codecs
import shutil
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.batch import Batch, Row
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.csv_output import WRITTEN_SEPARATORS, csv_parts, format_csv, format_rows
from spacy_dataless.io.earlier_output import is_classified_copy
from spacy_dataless.io.formats import JSON_LINES_ENDINGS
from spacy_dataless.io.results import ADDED_FIELDS, Ids, format_json_lines, optional_fields
from spacy_dataless.io.screen import format_screen
from spacy_dataless.io.streams import create, ending
from spacy_dataless.io.values import as_scores, to_json
from spacy_dataless.models.decision import Predictions
from spacy_dataless.storage.atomic import refuse_folder
from spacy_dataless.storage.outputs import check_file

if TYPE_CHECKING:
    from spacy_dataless.io.docbin_output import Tokenizer

Formatter = Callable[[Batch, Predictions, Ids], Any]
STANDARD_OUTPUT = Path("/dev/stdout")

Inputs = Iterable[str | Path | None]


class Formatted(NamedTuple):
    part: Any
    dropped_scores: str | None  # The place of the first row whose own `cats` were dropped.


@dataclass(frozen=True)
class Format:
    """The pure half of writing: picklable, so that it can run where the batch is scored."""

    formatter: Formatter
    overwrite_fields: bool

    def __call__(self, batch: Batch, predictions: Predictions, ids: Ids | None = None) -> Formatted:
        has_languages = predictions.languages is not None
        optional = optional_fields(ids or {}, predictions.has_parents, has_languages)
        dropped = None if self.overwrite_fields else _check_added_fields(batch, optional)
        return Formatted(self.formatter(batch, predictions, ids or {}), dropped)


class Output:
    def __init__(self, format: Format, put: Callable[[Any], object]) -> None:
        self.format = format
        self._put = put
        self._warned = False

    def write(self, formatted: Formatted) -> None:
        """Write what `self.format` returned, in the order of the batches."""
        if formatted.dropped_scores and not self._warned:
            self._warned = True
            warnings.warn(
                f"The output has new scores in place of the input's own cats (first at "
                f"{formatted.dropped_scores}). The input is unchanged.",
                DatalessWarning,
                stacklevel=2,
            )
        self._put(formatted.part)


@contextmanager
def open_output(
    path: str | Path | None,
    corpus: Corpus,
    overwrite_fields: bool = False,
    *,
    tokenizer: "Tokenizer | None" = None,
    force: bool = False,
) -> Iterator[Output]:
    """Write classified rows to a file, or to standard output for None or "-".

    The tokenizer (by default spaCy's English one) makes the Docs of a DocBin from plain rows.
    """
    if path is None or str(path) == "-":
        refuse_inputs(STANDARD_OUTPUT, corpus)
        yield _standard_output(overwrite_fields)
        sys.stdout.flush()
        return
    path = Path(path).expanduser()
    refuse_inputs(path, corpus)
    kind = _kind(path, (*JSON_LINES_ENDINGS, *WRITTEN_SEPARATORS, ".spacy"))
    with create(path, force, partial(is_classified_copy, corpus)) as stream:
        if kind == ".spacy":
            from spacy_dataless.io.docbin_output import doc_parts, format_docs

            with doc_parts(stream, tokenizer) as put_docs:
                yield Output(Format(format_docs, overwrite_fields), put_docs)
        elif kind in WRITTEN_SEPARATORS:
            formatter = partial(format_csv, separator=WRITTEN_SEPARATORS[kind])
            with csv_parts(stream, WRITTEN_SEPARATORS[kind]) as put_lines:
                yield Output(Format(formatter, overwrite_fields), put_lines)
        else:
            yield Output(Format(format_json_lines, overwrite_fields), stream.write)


def write_rows(path: str | Path, rows: Iterable[Row], force: bool = False) -> None:
    """Export rows as JSON Lines, CSV or TSV."""
    path = Path(path).expanduser()
    kind = _kind(path, (*JSON_LINES_ENDINGS, *WRITTEN_SEPARATORS))
    if kind not in WRITTEN_SEPARATORS:
        write_json_lines(path, rows, force)
        return
    table = format_rows(list(rows), WRITTEN_SEPARATORS[kind])
    with create(path, force) as stream:
        # Exports are for spreadsheets, and Excel needs the mark to recognise UTF-8.
        stream.write(table if table.isascii() else codecs.BOM_UTF8 + table)


def write_json_lines(path: str | Path, rows: Iterable[Row], force: bool = False) -> None:
    with create(Path(path).expanduser(), force) as stream:
        stream.writelines(to_json(row) + b"\n" for row in rows)


def _standard_output(overwrite_fields: bool) -> Output:
    if not sys.stdout.isatty():
        sys.stdout.flush()
        return Output(Format(format_json_lines, overwrite_fields), sys.stdout.buffer.write)
    started = False

    def show(table: tuple[str, str]) -> None:
        nonlocal started
        heading, lines = table
        text, encoding = lines if started else heading + lines, sys.stdout.encoding or "utf-8"
        sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
        started = True

    formatter = partial(format_screen, width=shutil.get_terminal_size().columns)
    return Output(Format(formatter, overwrite_fields=True), show)  # The table shows no fields.


def _kind(path: Path, endings: tuple[str, ...]) -> str:
    refuse_folder(path)
    if ending(path) in endings:
        return ending(path)
    if path.exists() and not path.is_file():
        return ".jsonl"  # A pipe or a device.
    raise DatalessError(
        f"Cannot tell which format to write from the name {path}. "
        f"End it in one of {', '.join(endings)}; add .gz to compress it."
    )


def _check_added_fields(batch: Batch, optional: list[str]) -> str | None:
    """Refuse to overwrite a user's field. Return the place of the first scores to be dropped."""
    if not any(name in batch.fields for name in ADDED_FIELDS):
        return None
    dropped = None
    names = ["prediction", *optional]
    for index, (cats, *values) in enumerate(zip(*map(batch.field, ["cats", *names]), strict=True)):
        scores = as_scores(cats)
        filled = [name for name, own in zip(names, values, strict=True) if own not in (None, "")]
        if scores is None and cats not in (None, ""):
            clash = "cats"
        elif not scores and filled:  # With scores, they are an earlier run's.
            clash = filled[0]
        else:
            dropped = dropped or (batch.place(index) if scores else None)
            continue
        raise DatalessError(
            f"{batch.place(index)} has its own field {clash!r}, which the output would "
            "overwrite. Rename that field, or allow this with --overwrite-fields."
        )
    return dropped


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
