"""The setting `dense`: the pipeline's own word vectors, or a sentence encoder."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.encoder import Encoder, Prompts
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.label_table import Knowledge

if TYPE_CHECKING:
    from spacy.vocab import Vocab

PIPELINE_VECTORS = "vectors"
_WORDS_TAUGHT = 30_000


@dataclass(frozen=True)
class DenseChoice:
    dense: str | None = None
    keep_encoder: bool = False
    label_prompt: str | None = None
    text_prompt: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.keep_encoder, bool):
            raise DatalessError(f"keep_encoder must be true or false, not {self.keep_encoder!r}.")
        if (self.keep_encoder or self.prompts) and self.dense in (None, PIPELINE_VECTORS):
            raise DatalessError(
                f"There is no encoder to {'keep' if self.keep_encoder else 'prompt'}. Name one in "
                'the setting `dense`, such as "sentence-transformers/all-MiniLM-L6-v2".'
            )

    @property
    def prompts(self) -> Prompts:
        given = {"label": self.label_prompt, "text": self.text_prompt}
        return {role: prompt for role, prompt in given.items() if prompt is not None}

    def encoder(self, known: Encoder | None = None) -> Encoder | None:
        """The encoder that is named. If that is the `known` one, its source is not needed."""
        if self.dense is None or self.dense == PIPELINE_VECTORS:
            return None
        if known is None or known.name != self.dense:
            return Encoder(self.dense, prompts=self.prompts)
        if known.prompts == self.prompts:
            return known
        return Encoder(known.name, known.files(), self.prompts)

    def for_labels(
        self, knowledge: Knowledge, labels: LabelSet, vocab: "Vocab", known: Encoder | None = None
    ) -> tuple[Knowledge, Encoder | None]:
        """For labels-only scoring: the knowledge with any more term vectors, and a kept encoder."""
        encoder = self.encoder(known)
        if self.dense is None or self.keep_encoder:
            return knowledge, encoder
        policy, index = knowledge.policy, knowledge.index
        descriptions = (" ".join(label.description) for label in labels.by_path.values())
        words = [word for text in descriptions for _, word in policy.words(text)]
        if index is not None:
            words += [index.words[term] for term in np.argsort(-index.mass)[:_WORDS_TAUGHT]]
        if encoder is None:
            vectors = TermVectors.of_pipeline(vocab, policy, words)
        elif index is None:
            raise DatalessError(
                "Without an index, the encoder has no words to teach. "
                "Set keep_encoder to true, so that it reads each text itself."
            )
        else:
            vectors = TermVectors.of_encoder(encoder, policy, words)
        return replace(knowledge, vectors=[vectors]), None

    def for_training(
        self, knowledge: Knowledge, labels: LabelSet, vocab: "Vocab"
    ) -> tuple[Knowledge, Encoder | None]:
        """The same for training, where an encoder reads the documents, kept or not."""
        if (encoder := self.encoder()) is not None:
            return knowledge, encoder
        return self.for_labels(knowledge, labels, vocab)
