"""What a model says of the corpus. Audit answers turn it into figures, with no further fit."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.insight.survey import Decisions
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.teach.texts import AUDIT_SEED, Texts

_SHOWN_TEXTS = 3000

Predicted = dict[int, Names]  # By key.


@dataclass(frozen=True, eq=False)
class Evaluation:
    answer_count: int  # That the model learned from.
    draw: Draw
    # Unreserved texts, which the page may show under their labels, and what they get.
    shown: list[str]
    shown_names: list[Names]
    shown_confidence: np.ndarray

    @classmethod
    def of(
        cls,
        classifier: Classifier,
        answer_count: int,
        texts: Texts,
        audit_size: int,
        held_out: frozenset[int],
    ) -> "Evaluation":
        draw = Draw(classifier, texts.texts, audit_size, AUDIT_SEED)
        shown = texts.unreserved_sample(_SHOWN_TEXTS, held_out)
        found = Decisions.of(classifier, {TEXT: shown})
        return cls(answer_count, draw, shown, found.names, found.confidence)

    def predicted(self, classifier: Classifier | None = None) -> Predicted:
        """For the drawn texts: its own model's labels, or another's."""
        rows = self.draw.distinct()
        if classifier is None:
            return {key: row.predicted for key, row in rows.items()}
        found = Decisions.of(classifier, {TEXT: [row.item.texts[0] for row in rows.values()]})
        return dict(zip(rows, found.names, strict=True))

    def sizes(self) -> Counter[str]:
        """How many documents get each label."""
        sizes: Counter[str] = Counter()
        for names, count in (self.draw.predicted + self.draw.predicted_learned).items():
            sizes.update(dict.fromkeys(names, count))
        return sizes
