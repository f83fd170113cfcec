"""Outputs that replace only what an earlier run wrote, unless they are forced."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.storage import provenance
from spacy_dataless.storage.atomic import atomic_file, atomic_folder, refuse_folder

LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_FORCE = "--force (force=True in Python)"

# For a file with no record: whether its content shows it to be an output that nobody has edited.
Recogniser = Callable[[Path], bool]


def check_file(path: Path, force: bool = False, recognise: Recogniser | None = None) -> None:
    """Refuse to replace a file of the user's."""
    path = path.expanduser()
    refuse_folder(path)
    # /dev/stdout leads to a file if the shell was told so.
    if force or not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")):
        return
    if objection := _objection(path, path.name, recognise):
        raise DatalessError(f"{path} {objection}. Name a new file, or replace it with {_FORCE}.")


@contextmanager
def output_file(
    path: Path, force: bool = False, recognise: Recogniser | None = None
) -> Iterator[Path]:
    """Like `atomic_file`, for a file that a later run may replace."""
    before = file_version(path)
    check_file(path, force, recognise)
    with atomic_file(path) as draft:
        yield draft
        if draft != path:
            if file_version(path) != before:  # Saved by someone during the run.
                check_file(path, force)
            provenance.record(draft, path.name)


@dataclass(frozen=True)
class OutputFolder:
    """A folder to write. Forced, it still keeps the user's files that are not in the way."""

    path: Path
    kind: str  # Such as "a pipeline".
    recognise: Recogniser
    force: bool = False

    def check(self, inputs: Iterable[Path] = ()) -> None:
        for source in inputs:
            if source.expanduser().resolve().is_relative_to(self.path.resolve()):
                raise DatalessError(
                    f"Writing {self.path} would replace the input {source}. Write elsewhere."
                )
        if self.path.is_file():
            raise DatalessError(f"{self.path} is a file. Name a folder to write {self.kind} in.")
        if self.force or not self.path.exists():
            return
        if _is_read_only(self.path):
            raise DatalessError(f"{self.path} is read-only. Name a new or empty folder.")
        for file, objection in self._users_files(self.path):
            raise DatalessError(
                f"{file} {objection}. Name a new or empty folder, or write {self.kind} into "
                f"{self.path} with {_FORCE}."
            )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Like `atomic_folder`."""
        keep: set[str] = set()
        with atomic_folder(self.path, keep) as draft:
            yield draft
            self.check()  # Again, since the work may have taken hours.
            if self.force and self.path.exists():
                entries = self.path.iterdir()
                keep.update(entry.name for entry in entries if any(self._users_files(entry)))
            for file in _files(draft):
                provenance.record(file, self._role(file, draft))

    def _users_files(self, place: Path) -> Iterator[tuple[Path, str]]:
        for file in _files(place):
            if objection := _objection(file, self._role(file, self.path), self.recognise, True):
                yield file, objection

    def _role(self, file: Path, folder: Path) -> str:
        return f"{self.kind}/{file.relative_to(folder).as_posix()}"


def _objection(
    file: Path, role: str, recognise: Recogniser | None, in_folder: bool = False
) -> str | None:
    if file.is_file() and not (in_folder and file.is_symlink()):
        if _is_read_only(file):
            return "is read-only"
        # An empty file named as the output is a placeholder, such as mktemp makes.
        if not (in_folder or file.stat().st_size) or provenance.is_recorded(file, role):
            return None
        if recognise is not None and recognise(file):
            return None
    return "was edited, or is not known as an earlier run's output, and would be lost"


def _is_read_only(path: Path) -> bool:
    # The superuser has access to everything, so the mode counts too.
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _files(place: Path) -> Iterator[Path]:
    """All under a folder but folders, lazily, since it may be the user's whole home."""
    if not place.is_dir():
        yield place
        return
    for entry in sorted(place.iterdir()):
        if entry.name not in LEFT_BY_FILE_BROWSERS:
            yield from [entry] if entry.is_symlink() else _files(entry)


def file_version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
