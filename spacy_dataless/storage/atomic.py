"""Outputs that appear whole under their final name, or not at all."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy_dataless.errors import DatalessError


@contextmanager
def atomic_file(path: Path, durable: bool = False) -> Iterator[Path]:
    """Yield a path to write, with the same name as `path`; on success it replaces `path`.

    A `durable` file is on the disk by then, for what a rerun could not make again.
    """
    refuse_folder(path)
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device such as /dev/stdout must not be replaced.
        return
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        draft = scratch / path.name
        yield draft
        if durable:
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
            if sys.platform == "win32":  # It does not replace a read-only file.
                target.chmod(stat.S_IWRITE)
        draft.replace(target)
    if durable and sys.platform != "win32":  # The new name is a change to the folder.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def atomic_folder(path: Path, keep: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder to fill; on success it replaces `path` and all that it held.

    The entries named in `keep` by then stay, unless the new folder has one of the same name.
    """
    target = path.resolve()
    with _scratch_beside(target) as scratch:
        draft, previous = scratch / "new", scratch / "old"
        draft.mkdir()
        yield draft
        if keep:
            previous.mkdir()
            replaced = [
                entry
                for entry in target.iterdir()
                if entry.name not in keep or (draft / entry.name).exists()
            ]
            moves = [(entry, previous / entry.name) for entry in replaced]
            moves += [(entry, target / entry.name) for entry in draft.iterdir()]
        elif target.exists():
            shutil.copymode(target, draft)
            moves = [(target, previous), (draft, target)]
        else:
            moves = [(draft, target)]
        _rename_all(moves)


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise DatalessError(f"{path} is a folder. Give the name of a file to write.")


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists() and not source.exists():
                destination.rename(source)
        raise


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    # A rename is atomic only within one file system.
    scratch = target.parent / f".partial-{secrets.token_hex(8)}"
    try:
        # Not tempfile: on Windows, what is made in a private folder stays private when moved out.
        scratch.mkdir(0o777 if sys.platform == "win32" else 0o700, parents=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
