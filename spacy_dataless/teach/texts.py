"""The corpus in memory, and the part of it that is reserved for the audit.

The reserve is the start of the audit's own random order. It is fixed by the corpus alone, so no
model, label or answer has a say in which texts are in it, and training never asks about them.
"""

from dataclasses import dataclass

import numpy as np

from spacy_dataless.answers.identified_corpus import IdentifiedCorpus
from spacy_dataless.answers.log import Item
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.audit.draw import priority_stream
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.models.example_hashes import text_hash
from spacy_dataless.progress import track
from spacy_dataless.training.documents import Question

AUDIT_SEED = 0


@dataclass(frozen=True)
class ReserveRule:
    """How many distinct texts are kept for the audit."""

    most: int = 1000  # Enough to know accuracy to three points either way.
    share: float = 1 / 3


RULE = ReserveRule()


class Texts:
    """A text's key is its `text_hash`, which copies share."""

    def __init__(self, corpus: Corpus) -> None:
        self._source = IdentifiedCorpus(corpus, [TEXT])
        self.texts: list[str] = [
            row[TEXT] for row in track(self._source, "Reading", unit="documents")
        ]
        self.keys = [text_hash([text]) for text in self.texts]
        self.first_positions: dict[int, int] = {}
        for position, key in enumerate(self.keys):
            if self.texts[position].strip():
                self.first_positions.setdefault(key, position)
        if not self.first_positions:
            raise DatalessError("The corpus is empty. Give one with texts in it.")
        self.reserved: dict[int, int] = {}  # In the order drawn, with the position of each.
        self.reserved_rows = 0  # With copies.
        wanted = min(RULE.most, int(np.ceil(RULE.share * len(self.first_positions))))
        for position in priority_stream(AUDIT_SEED).random_raw(len(self.keys)).argsort().tolist():
            if self.texts[position].strip():
                key = self.keys[position]
                if len(self.reserved) == wanted and key not in self.reserved:
                    break
                self.reserved.setdefault(key, position)
                self.reserved_rows += 1

    def item(self, position: int) -> Item:
        return self._source.item(Question(position, (self.texts[position],)))

    def unreserved_sample(self, size: int, held_out: frozenset[int]) -> list[str]:
        """Distinct texts that can be shown beside the model's guess, or be used to shape labels."""
        positions = [
            position
            for key, position in self.first_positions.items()
            if key not in self.reserved and key not in held_out
        ]
        chosen = np.sort(np.random.default_rng(0).permutation(positions)[:size])
        return [self.texts[position] for position in chosen.tolist()]
