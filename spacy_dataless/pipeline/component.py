"""What the three components share: batching, error handling, the index, and saving."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from typing_extensions import Self

from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.grouping import grouped
from spacy_dataless.pipeline import serialize
from spacy_dataless.pipeline.config import (
    correct_saved_config,
    declare_requirement,
    require_savable,
)
from spacy_dataless.storage.bundle import Bundle, Part

# Docs that wait for a batch to fill crowd the processor's cache, and keep the collector busy.
_DOCS_AT_ONCE, _TOKENS_AT_ONCE = 400, 30_000


class Component(Pipe):
    kind: ClassVar[str]

    def __init__(self, nlp: Language, name: str, settings: dict[str, Any]) -> None:
        self.name, self.lang = name, nlp.lang or "xx"
        self.settings = settings = json.loads(json.dumps(settings))  # As it will be saved.
        self._index: ConceptIndex | None = None
        self._configure()
        require_savable(settings, name)
        # The working folder may change before the index is first needed.
        folder = settings.get("index")
        self._index_folder = None if folder is None else Path(folder).expanduser().absolute()
        self._announce()

    def __reduce__(self) -> tuple[Any, ...]:
        self._make_self_contained()
        return _unpickled, (type(self), self.name, vars(self))

    @property
    def index(self) -> ConceptIndex:
        if self._index is None:
            self._index = self._open_index(self._index_folder)
        return self._index

    def __call__(self, doc: Doc) -> Doc:
        return self._store(doc, self._result(doc))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        batches = grouped(stream, len, _TOKENS_AT_ONCE, min(batch_size, self._docs_at_once()))
        return chain.from_iterable(map(self._annotated, batches))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        serialize.write(folder, *self._saved())
        if serialize.in_pipeline(folder):
            correct_saved_config(folder.parent, self.name, self.settings)
            declare_requirement(folder.parent)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the saved state. In a pipeline, a setting that differs from it is an override."""
        bundle, index = serialize.read(Path(path), self.kind)
        saved = bundle.settings["config"]
        overrides = {key: value for key, value in self.settings.items() if value != saved.get(key)}
        if overrides.get("labels", ()) is None or not serialize.in_pipeline(Path(path)):
            overrides = {}  # A bare component, made only to be loaded into.
        return self._load(bundle, index, overrides)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return serialize.to_bytes(*self._saved())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(*serialize.from_bytes(bytes_data, self.kind), overrides={})

    def _open_index(self, folder: str | Path | None) -> ConceptIndex:
        index = ConceptIndex.open(folder)
        index.require_language(self.lang)
        return index

    def _annotated(self, batch: list[Doc]) -> Iterable[Doc]:
        try:
            results = self._results(batch) if len(batch) > 1 else [self._result(batch[0])]
        except Exception as error:
            if len(batch) == 1:
                self.get_error_handler()(self.name, self, batch, error)
                return []
            # One bad Doc must not cost the others their results.
            return chain.from_iterable(self._annotated([doc]) for doc in batch)
        # Docs are let go one by one. Freed together, their memory would go back to the system,
        # and have to be fetched again for the next batch.
        batch.reverse()
        return (self._store(batch.pop(), result) for result in results)

    def _saved(self) -> serialize.Saved:
        state, parts, index = self._state()
        settings = {"config": self.settings, "index": index and index.fingerprint, **state}
        return Bundle(self.kind, settings, parts), index

    def _load(self, bundle: Bundle, index: ConceptIndex | None, overrides: dict[str, Any]) -> Self:
        # A setting that is newer than the saved format is None by default.
        self.settings = dict.fromkeys(self.settings) | bundle.settings["config"] | overrides
        self._index = None if "index" in overrides else index
        if self._index is not None:
            self._index.require_language(self.lang)
        self._configure()
        self._restore(bundle, overrides)
        self._announce()
        return self

    def _configure(self) -> None:
        """Check the settings, and forget what was derived from earlier ones."""
        raise NotImplementedError

    def _docs_at_once(self) -> int:
        return _DOCS_AT_ONCE

    def _results(self, docs: Sequence[Doc]) -> Iterable[Any]:
        """One for each Doc. All that can fail happens in this call, not while it is iterated."""
        raise NotImplementedError

    def _result(self, doc: Doc) -> Any:
        (result,) = self._results([doc])
        return result

    def _store(self, doc: Doc, result: Any) -> Doc:
        raise NotImplementedError

    def _state(self) -> tuple[dict[str, Any], dict[str, Part], ConceptIndex | None]:
        raise NotImplementedError

    def _restore(self, bundle: Bundle, overrides: dict[str, Any]) -> None:
        """Take up what `_state` saved, beyond the settings and the index."""

    def _announce(self) -> None:
        """Register the extensions, which belong to the process and not to the pipeline."""
        raise NotImplementedError

    def _make_self_contained(self) -> None:
        """Do now what was put off, so that a pickle does not depend on the index's folder."""


def _unpickled(kind: type[Component], name: str, state: dict[str, Any]) -> Component:
    component = kind.__new__(kind)
    component.name = name
    vars(component).update(state)
    component._announce()
    return component
