"""What the command was given, apart from the labels."""

from dataclasses import dataclass, field
from typing import Any

from spacy_dataless.api import blank_textcat
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.dense_choice import DenseChoice
from spacy_dataless.pipeline.blank import blank_pipeline
from spacy_dataless.pipeline.nb import TrainedCategorizer
from spacy_dataless.pipeline.textcat import NearestLabelCategorizer
from spacy_dataless.training.strategies import as_strategy
from spacy_dataless.training.trainer import TrainingRequest


@dataclass(frozen=True)
class Settings:
    corpus: Corpus
    options: dict[str, Any] = field(default_factory=dict)  # As `train` names them.
    lang: str | None = None
    processes: int | None = None

    @property
    def mode(self) -> Mode:
        return Mode(**self._options_of(Mode))

    def training_request(self, labels: LabelSet) -> TrainingRequest:
        index, representation = self.options.get("index"), self.options.get("representation", "esa")
        nlp = blank_pipeline(self.lang, index, representation)
        component = nlp.add_pipe("dataless_nb", config=self._options_of(Mode))
        assert isinstance(component, TrainedCategorizer)
        dense = DenseChoice(**self._options_of(DenseChoice))
        return component.training_request(labels, as_strategy(None), index, representation, dense)

    def labels_only(self, labels: LabelSet | None) -> NearestLabelCategorizer:
        """What the labels' wording gives, without an encoder, which is slow to load."""
        dense = self._options_of(DenseChoice)
        config = {key: value for key, value in self.options.items() if key not in dense}
        component = blank_textcat(lang=self.lang, **config)[1]
        if labels is not None:
            component.set_labels(labels.to_mapping())
        return component

    def _options_of(self, kind: type[Mode | DenseChoice]) -> dict[str, Any]:
        return {key: self.options[key] for key in kind.__dataclass_fields__ if key in self.options}
