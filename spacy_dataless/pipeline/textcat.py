"""`dataless_textcat`: `doc.cats` from the labels alone."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.dense_choice import DenseChoice
from spacy_dataless.models.label_table import nearest_label
from spacy_dataless.pipeline.base import (
    Categorizer,
    CategorizerSettings,
    LazyIndex,
    ScoreFunction,
    uses_index,
    warn_if_threshold_is_unused,
)
from spacy_dataless.pipeline.serialize import State

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True, kw_only=True)
class TextcatSettings(CategorizerSettings):
    labels: Labels | None
    index: str | None
    representation: str
    dense: str | None
    keep_encoder: bool
    label_prompt: str | None = None
    text_prompt: str | None = None

    def __post_init__(self) -> None:
        uses_index(self.representation)
        self.dense_choice()

    def dense_choice(self) -> DenseChoice:
        return DenseChoice(self.dense, self.keep_encoder, self.label_prompt, self.text_prompt)

    def overrides(self, saved: "Self") -> set[str]:
        if self.labels is None and saved.labels is not None:
            return set()  # A bare component, made only to be loaded into.
        return super().overrides(saved)


class NearestLabelCategorizer(Categorizer):
    kind = "dataless_textcat component"
    settings: TextcatSettings

    def __init__(
        self, nlp: Language, name: str, *, settings: TextcatSettings, scorer: ScoreFunction | None
    ) -> None:
        self._labels = _label_set(settings.labels, settings)
        warn_if_threshold_is_unused(settings.mode, self._labels)
        super().__init__(nlp, name, settings=settings, scorer=scorer)
        self._index = LazyIndex(settings.index, self.lang)
        self._encoder: Encoder | None = None  # The kept one, whose source may be gone.

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._labels is None else self._labels.names

    @property
    def classifier(self) -> Classifier:
        if self._classifier is None:
            if self._labels is None:
                raise DatalessError(
                    f"{self.name!r} has no labels. Give them when you add it: nlp.add_pipe("
                    '"dataless_textcat", config={"labels": ["sports", "business"]}), or call its '
                    "set_labels; with a labels file under [initialize], call nlp.initialize()."
                )
            self._classifier = self._compile(self._labels)
        return self._classifier

    @property
    def index(self) -> ConceptIndex:
        return self._index.open()

    @property
    def concept_index(self) -> ConceptIndex | None:
        return self.index if uses_index(self.settings.representation) else None

    def set_labels(self, labels: Labels | Path) -> None:
        """Replace the labels, or read them from a file. If they are refused, the old ones stay."""
        from spacy_dataless.io.label_files import read_if_path

        label_set = LabelSet(read_if_path(labels), self.settings.fallback)
        warn_if_threshold_is_unused(self.settings.mode, label_set)
        self._classifier, self._labels = self._compile(label_set), label_set
        self.settings = replace(self.settings, labels=None)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        labels: Any = None,
    ) -> None:
        if labels is not None:
            self.set_labels(labels)
        self.classifier  # noqa: B018 (mistakes should show now, not at the first text)

    def get_state(self) -> State:
        model = None if self._labels is None else self.classifier
        return State(self.settings.to_config(), self.concept_index, model)

    def set_state(self, state: State, overrides: set[str]) -> None:
        settings, model = self.settings, state.model
        index = None if "index" in overrides else state.index
        self._index = LazyIndex(settings.index, self.lang, index)
        self._encoder = model.head.encoder if model and model.head else None
        is_kept = overrides <= settings.ADJUSTABLE
        if model is None or "labels" in overrides:
            self._labels = _label_set(settings.labels, settings)
        else:
            self._labels = (
                model.labels if is_kept else _label_set(model.labels.to_mapping(), settings)
            )
        self._set_classifier(model if is_kept else None)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._labels is not None:  # A pickle must not depend on the index's folder.
            self._classifier = self.classifier
        return super().__reduce__()

    def _compile(self, labels: LabelSet) -> Classifier:
        if len(labels.names) == 1 and not self.settings.mode.may_reject:
            _refuse_a_list_as_one_label(labels.names[0])
        knowledge, encoder = self.settings.dense_choice().for_labels(
            self.knowledge_with(self.concept_index), labels, self.vocab, self._encoder
        )
        self._encoder = encoder or self._encoder
        return nearest_label(labels, self.settings.mode, knowledge, encoder)


def _label_set(labels: Labels | None, settings: TextcatSettings) -> LabelSet | None:
    return None if labels is None else LabelSet(labels, settings.fallback)


def _refuse_a_list_as_one_label(name: str) -> None:
    if len(parts := re.split(r"\s*[,;]\s*", name)) > 1:
        raise DatalessError(
            f"{name!r} is the only label. If you mean {parts}, give each on its own: as an item "
            "of the list, a line of the file, or a --label."
        )
