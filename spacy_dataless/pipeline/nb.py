"""`dataless_nb`: `doc.cats` from a model trained on unlabelled text.

No `from __future__ import annotations` here: spaCy reads the annotations of `initialize`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.pipeline.base import (
    Categorizer,
    LazyIndex,
    uses_index,
    warn_if_threshold_is_unused,
)
from spacy_dataless.pipeline.serialize import State

if TYPE_CHECKING:
    from spacy_dataless.models.dense_choice import DenseChoice
    from spacy_dataless.training.strategies import Strategy
    from spacy_dataless.training.trainer import TrainingRequest

_CONFIG_EXAMPLE = """

[initialize.components.{name}.labels]
@readers = "spacy_dataless.Labels.v1"
path = "labels.yml"

[initialize.components.{name}.corpus]
@readers = "spacy_dataless.Corpus.v1"
path = "unlabelled.spacy"
"""


class TrainedCategorizer(Categorizer):
    kind = "dataless_nb component"
    record: dict[str, Any] | None = None  # How training went, round by round.
    _index: ConceptIndex | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._classifier is None else self._classifier.labels.names

    @property
    def classifier(self) -> Classifier:
        if self._classifier is None:
            raise DatalessError(
                f"{self.name!r} is not trained. Use spacy_dataless.train(corpus, labels), or run "
                "`spacy assemble` on a config with:" + _CONFIG_EXAMPLE.format(name=self.name)
            )
        return self._classifier

    @property
    def concept_index(self) -> ConceptIndex | None:
        return self._index

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        labels: Any = None,
        corpus: Any = None,
        examples: Any = None,
        oracle: Any = None,
        budget: Any = None,
        answers: Any = None,
        strategy: Any = None,
        shares: Any = None,
        index: Any = None,
        representation: str = "esa",
        dense: str | None = None,
        keep_encoder: bool = False,
        label_prompt: str | None = None,
        text_prompt: str | None = None,
        processes: int | None = None,
        scheduler: str | None = None,
        progress: bool = True,
    ) -> None:
        """Train. `get_examples` is never used: it may give a dummy, or only the first hundred."""
        if corpus is None and examples is None:
            if self._classifier is not None and labels is None:
                return
            raise DatalessError(
                f"{self.name!r} has no corpus. It trains when it is initialized, and does not read "
                "[corpora.train]. Add this to the config:" + _CONFIG_EXAMPLE.format(name=self.name)
            )
        from spacy_dataless.answers.inquiry import with_answers
        from spacy_dataless.models.dense_choice import DenseChoice
        from spacy_dataless.pipeline.corpus_reader import as_source
        from spacy_dataless.progress import showing_progress
        from spacy_dataless.training.strategies import as_strategy
        from spacy_dataless.training.trainer import read_examples, train_classifier

        strategy = as_strategy(strategy)
        with showing_progress(progress):
            given, label_set = read_examples(
                as_source(examples, nlp), labels, self.settings.mode, strategy
            )
            dense_choice = DenseChoice(dense, keep_encoder, label_prompt, text_prompt)
            request = replace(
                self.training_request(label_set, strategy, index, representation, dense_choice),
                corpus=as_source(corpus, nlp),
                examples=given,
                shares=shares,
                names_given=labels is not None,
            )
            request = with_answers(request, oracle, budget, answers)
            self._classifier, self.record = train_classifier(request, processes, scheduler)
        self._index = request.knowledge.index

    def training_request(
        self,
        labels: LabelSet,
        strategy: "Strategy",
        index: Any,
        representation: str,
        dense: "DenseChoice",
    ) -> "TrainingRequest":
        """How this component would be trained, as yet with no texts."""
        from spacy_dataless.training.trainer import TrainingRequest

        mode = self.settings.mode
        warn_if_threshold_is_unused(mode, labels)
        opened = LazyIndex(index, self.lang).open() if uses_index(representation) else None
        knowledge, encoder = dense.for_training(self.knowledge_with(opened), labels, self.vocab)
        return TrainingRequest(
            labels, mode, knowledge, strategy, encoder=encoder, keep_encoder=dense.keep_encoder
        )

    def get_state(self) -> State:
        return State(self.settings.to_config(), self._index, self._classifier, self.record)

    def set_state(self, state: State, overrides: set[str]) -> None:
        if state.model is not None and (fixed := sorted(overrides - self.settings.ADJUSTABLE)):
            raise DatalessError(
                f"{self.name!r} was trained with {fixed[0]} = {state.config[fixed[0]]!r}, "
                "which cannot change on loading. Leave it so, or train again."
            )
        if state.index is not None:
            state.index.require_language(self.lang)
        self._index, self.record = state.index, state.record
        self._set_classifier(state.model)
