"""A model that has learned from the texts alone, and that answers correct as often as they change.

The result depends on the answers, and not on their order or on how they were come by.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from spacy_dataless.index.encoder import Encoder
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.example_hashes import ExampleHashes
from spacy_dataless.training.correction import Answers, Corrector
from spacy_dataless.training.documents import Labelled
from spacy_dataless.training.export import as_classifier
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.self_training import Task
from spacy_dataless.training.targets import gold_matrix, soft_targets
from spacy_dataless.training.teachers import Teacher, trust_in_names

Answered = Mapping[int, Labelled]  # By position in the dataset.


@dataclass(frozen=True, eq=False)
class SelfTrained:
    task: Task
    model: FieldRows
    record: dict[str, Any]
    examples: Answered  # Those that it was given.
    leading: int  # So many documents stand before the corpus's first row.
    shares: np.ndarray | None
    teacher: Teacher
    names_given: bool
    kept_encoder: Encoder | None
    _correctors: dict[float, Corrector] = field(default_factory=dict, init=False)

    def corrector(self, answered: Answered) -> Corrector:
        """One that trusts the labels' names as far as these answers bear them out."""
        task, examples = self.task, [answered[document] for document in sorted(answered)]
        gold = gold_matrix(examples, task.labels, task.class_names, task.mode)
        # Rounded, so that most further answers leave it as it is.
        trust = round(trust_in_names(self.teacher, examples, gold, self.names_given), 2)
        if trust not in self._correctors:
            self._correctors.clear()
            trusting = replace(task, trust_in_names=trust)
            self._correctors[trust] = Corrector(trusting, self.model, self.shares)
        return self._correctors[trust]

    def answers(self, answered: Answered) -> Answers:
        task, documents = self.task, sorted(answered)
        given = [answered[document] for document in documents]
        targets = soft_targets(given, task.labels, task.class_names, task.mode)
        return Answers(np.array(documents), targets)

    def corrected(
        self, answered: Answered, quickly: bool = False
    ) -> tuple[Classifier, dict[str, Any]]:
        """The classifier, and findings for the record."""
        if not answered:
            return self.classifier(self.model, answered), {}
        corrector = self.corrector(answered)
        model, findings = corrector.corrected(self.answers(answered), quickly)
        return self.classifier(corrector.against_none(model), answered), findings

    def classifier(self, model: FieldRows, learned: Answered) -> Classifier:
        pairs = ((each.texts, each.labels) for each in learned.values())
        hashes = ExampleHashes.of(pairs, self.task.labels)
        return replace(as_classifier(self.task, model, self.kept_encoder), examples=hashes)

    def positions(self, documents: np.ndarray) -> np.ndarray:
        """Where documents of the dataset are in the corpus as it was given."""
        return self.task.corpus.positions[documents] - self.leading
