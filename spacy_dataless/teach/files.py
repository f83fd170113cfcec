"""The files of a session. All but the pipeline stand beside its folder, which people share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from spacy_dataless.answers.log import beside_pipeline
from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.label_files import read_label_file, write_label_file
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.pipeline.unedited import TrainedPipeline
from spacy_dataless.storage.atomic import atomic_file
from spacy_dataless.storage.outputs import OutputFolder, check_file, file_version

FORMAT_VERSION = 1

Descriptions = dict[str, list[str]]


class _State(msgspec.Struct):
    format: int
    given: Descriptions | None = None  # The labels that the command last brought in.
    offered: list[str] = []  # The names that the answers so far could choose from.


class SessionFiles:
    def __init__(self, output_dir: Path, force: bool = False) -> None:
        folder, self.force = output_dir.expanduser(), force
        self.pipeline = folder
        self.answers = beside_pipeline(folder, "answers.jsonl")
        self.labels = beside_pipeline(folder, "labels.yml")
        self.report = beside_pipeline(folder, "report.html")
        self.private = beside_pipeline(folder, "teach")
        self._state = self.private / "session.json"

    def pipeline_folder(self) -> OutputFolder:
        recognise = TrainedPipeline(self.pipeline).has_unedited
        return OutputFolder(self.pipeline, "a pipeline", recognise, self.force)

    def check(self, corpus: Corpus, inputs: list[Path]) -> None:
        """Fail now, and not after the answers are given."""
        if not corpus.repeatable:
            raise DatalessError(f"teach reads {corpus.name} again to finish. Save it to a file.")
        self.pipeline_folder().check([*corpus.paths, *inputs])
        if any(map(corpus.includes, (self.answers, self.labels, self.report))):
            raise DatalessError(
                f"Writing {self.answers} would change the corpus. Name a folder outside it."
            )
        check_file(self.report, self.force)
        if not self._state.exists():  # From then on it is the session's, whoever edits it.
            check_file(self.labels, self.force)

    @contextmanager
    def locked(self) -> Iterator[None]:
        filelock = import_extra("filelock", extra="teach", purpose="teach")
        self.private.mkdir(0o700, parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.private / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise DatalessError(
                f"teach is already running for {self.pipeline}. Use the address that it printed, "
                "or stop it first."
            ) from None
        with held:
            yield

    def start_labels(self, given: Labels | None, fallback: str | None) -> None:
        """Save the command's labels, unless the page has changed those very labels since."""
        state, wanted = self._read_state(), None
        if given is not None:
            wanted = LabelSet(given, fallback).to_mapping()
            saved = self.read_labels(fallback) if self._state.exists() else None
            current = None if saved is None else saved.to_mapping()
            if current is not None and wanted in (state.given, current):
                return
            if current not in (None, state.given):
                raise DatalessError(
                    "The labels were changed on the page, and those that you give have changed "
                    f"too. To go on with the page's, give --labels {self.labels}, which you can "
                    "edit. To go on with yours, delete that file."
                )
            self.write_labels(wanted)
        self._write_state(_State(FORMAT_VERSION, wanted or state.given, state.offered))

    def read_labels(self, fallback: str | None) -> LabelSet | None:
        return LabelSet(read_label_file(self.labels), fallback) if self.labels.exists() else None

    def write_labels(self, descriptions: Descriptions) -> None:
        with atomic_file(self.labels, durable=True) as draft:
            write_label_file(draft, descriptions)

    @property
    def offered(self) -> list[str]:
        return self._read_state().offered

    @offered.setter
    def offered(self, names: list[str]) -> None:
        self._write_state(_State(FORMAT_VERSION, self._read_state().given, names))

    def versions(self) -> list[tuple[int, int] | None]:
        """These change when the labels or the answers are saved, by whatever program."""
        return [file_version(self.labels), file_version(self.answers)]

    def _read_state(self) -> _State:
        if not self._state.exists():
            return _State(FORMAT_VERSION)
        with suppress(ValueError):
            state = msgspec.json.decode(self._state.read_bytes(), type=_State)
            if state.format == FORMAT_VERSION:
                return state
        raise DatalessError(
            f"{self._state} is damaged, or from a later release. Delete it, and go on with "
            f"--labels {self.labels} --force."
        )

    def _write_state(self, state: _State) -> None:
        with atomic_file(self._state, durable=True) as draft:
            draft.write_bytes(msgspec.json.encode(state))
