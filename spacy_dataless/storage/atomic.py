"""Outputs that appear whole under their final name, or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_dataless.errors import DatalessError

_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write, with the same name as `path`; on success it replaces `path`."""
    refuse_folder(path)
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device such as /dev/stdout must not be replaced.
        return
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        draft = scratch / path.name
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; on success it replaces `path` and all that it held."""
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        draft, previous = scratch / "new", scratch / "old"
        draft.mkdir()
        yield draft
        try:
            if target.exists():
                shutil.copymode(target, draft)
                target.rename(previous)
            draft.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise DatalessError(f"{path} is a folder. Give the name of a file to write.")


def require_replaceable(
    path: Path, *, kind: str, inputs: Iterable[Path], is_own: Callable[[Path], bool]
) -> None:
    """Refuse an output folder that holds an input, or anything but parts of an earlier output."""
    for source in inputs:
        if source.resolve().is_relative_to(path.resolve()):
            raise DatalessError(
                f"Writing {path} would replace the input {source}. Write elsewhere."
            )
    if path.is_file():
        raise DatalessError(f"{path} is a file. Name a folder to write {kind} in.")
    for entry in sorted(path.iterdir()) if path.exists() else ():
        if not is_own(entry) and entry.name not in _LEFT_BY_FILE_BROWSERS:
            raise DatalessError(
                f"{path} holds {entry.name}, which is not part of {kind} and would be lost. "
                "Name a new or empty folder."
            )


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    # A rename is atomic only within one file system.
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".partial-", dir=target.parent, ignore_cleanup_errors=True
    ) as scratch:
        yield Path(scratch)
