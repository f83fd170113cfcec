"""The model that the rounds have learned from the texts alone, as `Trained` describes it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from spacy_dataless.index.encoder import Encoder
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.decision import lead
from spacy_dataless.training.correction import Answers, Corrector
from spacy_dataless.training.dataset import Dataset, Shard
from spacy_dataless.training.export import as_classifier
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.self_training import Task
from spacy_dataless.training.targets import gold_matrix, soft_targets
from spacy_dataless.training.teachers import Teacher, trust_in_names
from spacy_dataless.training.trained import Answered, in_order


@dataclass(eq=False)
class SelfTrained:
    corpus: Dataset
    examples: Answered
    record: dict[str, Any]
    task: Task
    model: FieldRows
    shares: np.ndarray | None
    teacher: Teacher
    names_given: bool
    kept_encoder: Encoder | None
    _correctors: dict[float, Corrector] = field(default_factory=dict, init=False)

    def corrected(
        self, answered: Answered, quickly: bool = False
    ) -> tuple[Classifier, dict[str, Any]]:
        if not answered:
            return as_classifier(self.task, self.model, self.kept_encoder), {}
        corrector = self._corrector(answered)
        model, findings = corrector.corrected(self._answers(answered), quickly)
        return as_classifier(self.task, corrector.against_none(model), self.kept_encoder), findings

    def margins(self, answered: Answered) -> np.ndarray:
        corrector = self._corrector(answered)
        model = corrector.base
        if answered:
            model, _ = corrector.corrected(self._answers(answered), quickly=True)

        def margins_in(shard: Shard) -> np.ndarray:
            chances = corrector.link.probabilities(self.corpus.scores(model, shard))
            if self.task.mode.exclusive_classes:
                return lead(chances, chances.argmax(axis=1))
            return np.abs(chances - 0.5).min(axis=1)

        return np.concatenate(list(self.corpus.map(margins_in)))

    def points(self, answered: Answered, documents: np.ndarray) -> np.ndarray:
        return self._corrector(answered).points(self.corpus.take(documents))

    def _corrector(self, answered: Answered) -> Corrector:
        """One that trusts the labels' names as far as these answers bear them out."""
        task, examples = self.task, in_order(answered)
        gold = gold_matrix(examples, task.labels, task.class_names, task.mode)
        # Rounded, so that most further answers leave it as it is.
        trust = round(trust_in_names(self.teacher, examples, gold, self.names_given), 2)
        if trust not in self._correctors:
            self._correctors.clear()
            trusting = replace(task, trust_in_names=trust)
            self._correctors[trust] = Corrector(trusting, self.model, self.shares)
        return self._correctors[trust]

    def _answers(self, answered: Answered) -> Answers:
        task = self.task
        targets = soft_targets(in_order(answered), task.labels, task.class_names, task.mode)
        return Answers(np.array(sorted(answered)), targets)
