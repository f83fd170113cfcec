"""The one reader behind every command that takes texts."""

import os
import re
import stat
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import filterfalse
from pathlib import Path

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.batch import Batch, in_batches, row_size
from spacy_dataless.io.columns import choose_text_column, no_such_column
from spacy_dataless.io.formats import CORPUS_ENDINGS, read_file
from spacy_dataless.io.streams import ending, read_text
from spacy_dataless.progress import track

__all__ = ["Batch", "Corpus"]

# Or no ending: what follows the dot in "St. Paul", or in a mail's long name, names no format.
_TEXT_ENDING = re.compile(r"\.(txt|text|md|markdown|rst|eml|\d+)|(?!\.[\w~-]{1,12}$).*", re.S)
# Hidden files, Office's lock files, and what tools and people leave beside their data.
_NOT_DATA = re.compile(
    r"\.|~\$|(__MACOSX|_SUCCESS|_(common_)?metadata|thumbs\.db|desktop\.ini)$"
    r"|(readme|licen[cs]e)(\.\w+)?$",
    re.IGNORECASE,
)


class Corpus:
    """The rows of a file, a folder, or standard input ("-"); or of several, one after another."""

    def __init__(
        self,
        source: str | Path | Sequence[str | Path],
        *,
        text_column: str | Sequence[str] | None = None,
    ) -> None:
        sources = [source] if isinstance(source, str | os.PathLike) else source
        self._sources = list(map(_Source, sources))
        self.name = ", ".join(each.name for each in self._sources)
        self.paths = [each.path for each in self._sources if each.path is not None]
        named = [text_column] if isinstance(text_column, str) else text_column or ()
        self.text_columns = list(dict.fromkeys(named))
        self._spent = False

    @property
    def repeatable(self) -> bool:
        """Whether it can be read again, which standard input and other pipes cannot."""
        return all(each.path and (each.files or each.path.is_file()) for each in self._sources)

    def batches(self) -> Iterator[Batch]:
        if self._spent:
            raise DatalessError(f"{self.name} can be read only once. Save it to a file first.")
        self._spent = not self.repeatable
        wanted = self.text_columns
        for source in self._sources:
            for name, batches in source.tables(wanted[0] if wanted else None):
                for position, batch in enumerate(batches):
                    if not position and (lacking := [*filterfalse(batch.has_column, wanted[1:])]):
                        raise no_such_column(lacking[0], batch.fields, name)
                    if wanted:
                        batch.join_columns(wanted)
                    yield batch

    def for_fields(self, fields: Sequence[str]) -> "Corpus":
        """The corpus for a model that reads these columns, and so may need no "text"."""
        if self.text_columns or "text" in fields:
            return self
        named = copy(self)
        named.text_columns = [fields[0]]
        return named

    def texts(self) -> Iterator[str]:
        for batch in self.batches():
            yield from batch.texts

    def includes(self, path: Path) -> bool:
        """Whether writing `path` would change this corpus, under any of its names."""
        return any(source.includes(path) for source in self._sources)


class _Source:
    def __init__(self, source: str | Path) -> None:
        self.path = None if str(source) == "-" else Path(source).expanduser()
        self.name = "standard input" if self.path is None else str(source)
        if self.path is not None and not (source and self.path.exists()):
            raise DatalessError(f"There is no file or folder named {self.name!r}. Check the path.")
        self.files = data_files(self.path) if self.path and self.path.is_dir() else []

    def tables(self, wanted: str | None) -> Iterator[tuple[str, Iterator[Batch]]]:
        """The name and the batches of each part that has columns of its own."""
        if self.path is None or not self.files:
            yield self.name, read_file(self.path, wanted)
        elif holds_rows(self.files[0]):
            for file in self.files:
                yield str(file), read_file(file, wanted)
        else:
            column = choose_text_column(["file", "text"], [], wanted, self.name)
            yield self.name, _text_files(self.path, self.files, column)

    def includes(self, path: Path) -> bool:
        if self.path and self.files and path.resolve().is_relative_to(self.path.resolve()):
            return True
        with suppress(OSError, ValueError):  # No such file yet, or no real standard input.
            target = path.stat()
            if self.path is None:
                sources = [os.fstat(sys.stdin.fileno())]
            else:
                sources = [file.stat() for file in self.files or [self.path]]
            return stat.S_ISREG(target.st_mode) and any(
                os.path.samestat(target, source) for source in sources
            )
        return False


def _text_files(folder: Path, files: Iterable[Path], column: str) -> Iterator[Batch]:
    depth = len(folder.parts)
    rows = ({"file": "/".join(file.parts[depth:]), "text": read_text(file)} for file in files)
    for group in in_batches(rows, row_size):
        yield Batch.of_rows(group, f"{folder}{os.sep}", [row["file"] for row in group], column)


def holds_rows(file: Path) -> bool | None:
    """By its ending, whether a file holds rows or is one text. None for any other kind."""
    kind = ending(file)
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
