"""A folder as a corpus: which of its files hold data, and their rows."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.batch import Batch, numbered_batches
from spacy_dataless.io.columns import choose_text_column
from spacy_dataless.io.formats import CORPUS_ENDINGS, document_rows, read_file
from spacy_dataless.io.streams import ending
from spacy_dataless.progress import track

# Or no ending: what follows the dot in "St. Paul", or in a mail's long name, names no format.
_TEXT_ENDING = re.compile(r"\.(txt|text|md|markdown|rst|eml|mbox|\d+)|(?!\.[\w~-]{1,12}$).*", re.S)
_MAILDIR_NAME = re.compile(r"\d{9,10}\.\w+\.\w")  # It ends in a host's name.
# Hidden files, Office's lock files, and what tools and people leave beside their data.
_NOT_DATA = re.compile(
    r"\.|~\$|(__MACOSX|_SUCCESS|_(common_)?metadata|table_of_contents|thumbs\.db|desktop\.ini)$"
    r"|(readme|licen[cs]e)(\.\w+)?$",
    re.IGNORECASE,
)


def read_file_in(folder: Path, file: Path, wanted: str | None) -> Iterator[Batch]:
    for batch in read_file(file, wanted):
        batch.folders = ["/".join(file.parts[len(folder.parts) : -1])] * len(batch)
        yield batch


def read_text_files(folder: Path, files: Iterable[Path], wanted: str | None) -> Iterator[Batch]:
    names = ((file, "/".join(file.parts[len(folder.parts) :])) for file in files)
    rows = ((name, {"file": name, **row}) for file, name in names for row in document_rows(file))
    column = None
    for batch in numbered_batches(rows, f"{folder}{os.sep}", "text"):
        column = column or choose_text_column(batch.fields, [], wanted, str(folder))
        batch.take_texts(column)
        batch.folders = [name.rpartition("/")[0] for name in batch.field("file")]
        batch.notes = ("mail" if "subject" in batch.fields else "text files",)
        yield batch


def holds_rows(file: Path) -> bool | None:
    """By its ending, whether a file holds rows or is one text. None for any other kind."""
    kind = ending(file)
    if kind not in CORPUS_ENDINGS and _MAILDIR_NAME.match(file.name):
        return False
    return kind in CORPUS_ENDINGS or (False if _TEXT_ENDING.fullmatch(kind) else None)


def data_files(
    folder: Path,
    kind_of: Callable[[Path], bool | None] = holds_rows,
    ignored: re.Pattern[str] | None = None,
) -> list[Path]:
    """A folder's files of rows, or else its text files, at any depth and in order of name."""
    files: dict[bool | None, list[Path]] = {True: [], False: [], None: []}
    for file in track(_walk(folder, frozenset()), "Listing", unit="files"):
        if not (ignored and ignored.search(file.name)):
            files[kind_of(file)].append(file)
    corpora, texts, others = files.values()
    if corpora and texts:
        raise DatalessError(
            f"{folder} holds both files of rows, such as {corpora[0]}, and text files, such as "
            f"{texts[0]}. Name one file, or move one kind out of the folder."
        )
    if not corpora and not texts:
        raise DatalessError(
            f"{folder} holds no texts. Put .txt files in it, one for each text, "
            f"or files of rows ({', '.join(CORPUS_ENDINGS)})."
        )
    if others:
        warnings.warn(
            f"Skipped {len(others)} file(s) of other kinds in {folder}, such as {others[0].name}.",
            DatalessWarning,
            stacklevel=3,
        )
    return corpora or texts


def _walk(folder: Path, parents: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in parents:  # A link back up the tree.
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
    for entry in entries:
        if _NOT_DATA.match(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, parents | {folder.resolve()})
        else:
            yield folder / entry.name
