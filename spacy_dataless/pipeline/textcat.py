"""`dataless_textcat`: `doc.cats` from the labels alone."""

import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.dense_choice import DenseChoice
from spacy_dataless.models.nearest import nearest_label
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.storage.bundle import Bundle, Part


class NearestLabelCategorizer(Categorizer):
    kind = "dataless_textcat component"
    _labels: LabelSet | None
    _encoder: Encoder | None = None  # The kept one, whose source may be gone.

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
    def concept_index(self) -> ConceptIndex | None:
        return self.index if self._uses_index(self.settings["representation"]) else None

    def set_labels(self, labels: Labels | Path) -> None:
        """Replace the labels, or read them from a file. If they are refused, the old ones stay."""
        from spacy_dataless.io.label_files import read_if_path

        label_set = LabelSet(read_if_path(labels), self.settings["fallback"])
        self._classifier, self._labels = self._compile(label_set), label_set
        self.settings = self.settings | {"labels": None}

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

    def _configure(self) -> None:
        super()._configure()
        settings = self.settings
        self._uses_index(settings["representation"])
        self._dense = DenseChoice(
            settings["dense"],
            settings["keep_encoder"],
            settings["label_prompt"],
            settings["text_prompt"],
        )
        labels = settings["labels"]
        self._labels = None if labels is None else LabelSet(labels, settings["fallback"])

    def _compile(self, labels: LabelSet) -> Classifier:
        if len(labels.classes) == 1 and not self._mode.may_reject:
            _object_to_lone_label(labels.class_names[0])
        knowledge, encoder = self._dense.for_labels(
            self._knowledge(self.concept_index), labels, self.vocab, self._encoder
        )
        self._encoder = encoder or self._encoder
        return nearest_label(labels, self._mode, knowledge, encoder)

    def _make_self_contained(self) -> None:
        if self._labels is not None:
            self._classifier = self.classifier

    def _state(self) -> tuple[dict[str, Any], dict[str, Part], ConceptIndex | None]:
        if self._labels is None:
            return {"model": None}, {}, self.concept_index
        model, parts = self.classifier.saved()
        return {"model": model}, parts, self.concept_index

    def _restore(self, bundle: Bundle, overrides: dict[str, Any]) -> None:
        if bundle.settings["model"] is None:
            return
        saved = Classifier.restore(bundle.settings["model"], bundle)
        self._encoder = saved.head.encoder if saved.head else None
        if "labels" not in overrides:
            labels = saved.labels.to_mapping()
            self._labels = LabelSet(labels, self.settings["fallback"])
        if overrides.keys() <= {"threshold", "spans"}:
            self._adopt(saved)


def _object_to_lone_label(name: str) -> None:
    problem = f"{name!r} is the only label, so every text gets it."
    if len(parts := re.split(r"\s*[,;]\s*", name)) > 1:
        raise DatalessError(
            f"{problem} If you mean {parts}, give each on its own: as an item of the list, "
            "a line of the file, or a --label."
        )
    warnings.warn(f"{problem} Add another, or set abstain or a fallback.", DatalessWarning, 2)
