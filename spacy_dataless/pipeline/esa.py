"""`dataless_esa`: the concept vector on `doc._.esa`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scipy.sparse import csr_array
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.docs import encoded_docs
from spacy_dataless.features.extensions import VERDICTS, extension_key
from spacy_dataless.index.concept_vector import ConceptVector, remember
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.pipeline.base import Component, LazyIndex, Settings
from spacy_dataless.pipeline.serialize import State


@dataclass(frozen=True, kw_only=True)
class EsaSettings(Settings):
    index: str | None
    top_k: int
    attribute: str

    def __post_init__(self) -> None:
        top_k, attribute = self.top_k, self.attribute
        if not isinstance(top_k, int) or isinstance(top_k, bool) or top_k < 1:
            raise DatalessError(f"top_k must be a whole number from 1 up, not {top_k!r}.")
        if not attribute.isidentifier() or attribute == VERDICTS:
            raise DatalessError(f'{attribute!r} cannot be the attribute. Use a name like "esa".')


class ConceptEmbedder(Component):
    kind = "dataless_esa component"
    settings: EsaSettings

    def __init__(self, nlp: Language, name: str, *, settings: EsaSettings) -> None:
        super().__init__(nlp, name, settings)
        self._index = LazyIndex(settings.index, self.lang)
        self.register_extensions()

    @property
    def index(self) -> ConceptIndex:
        return self._index.open()

    def embed(self, text: str | Doc | Span | Token) -> ConceptVector:
        string = text if isinstance(text, str) else getattr(text, "text", None)
        if not isinstance(string, str):
            raise DatalessError(f"Give a string, Doc, Span or Token, not a {type(text).__name__}.")
        return ConceptVector(**self._stored(self.index.vocabulary.count([string]))[0])

    def predict(self, docs: Sequence[Doc]) -> list[dict[str, Any]]:
        vocabulary = self.index.vocabulary
        counts = vocabulary.count_encoded(encoded_docs(docs), len(docs))
        return self._stored(vocabulary.matrix([counts]))

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[dict[str, Any]]) -> None:
        key = extension_key(self.settings.attribute)
        for doc, vector in zip(docs, predictions, strict=True):
            doc.user_data[key] = vector

    def register_extensions(self) -> None:
        attribute = self.settings.attribute
        if not Doc.has_extension(attribute):
            Doc.set_extension(attribute, getter=partial(_stored_vector, attribute))
        elif getattr(Doc.get_extension(attribute)[2], "func", None) is not _stored_vector:
            raise DatalessError(
                f"Something else has registered Doc._.{attribute}. "
                'Give dataless_esa another name for it, as in {"attribute": "concepts"}.'
            )
        if known := self._index.opened or self._index.folder:
            remember(known)

    def get_state(self) -> State:
        return State(self.settings.to_config(), self.index)

    def set_state(self, state: State, overrides: set[str]) -> None:
        saved = None if "index" in overrides else state.index
        self._index = LazyIndex(self.settings.index, self.lang, saved)
        self.register_extensions()

    def __reduce__(self) -> tuple[Any, ...]:
        self._index.open()  # A pickle must not depend on the index's folder.
        return super().__reduce__()

    def _stored(self, counts: csr_array) -> list[dict[str, Any]]:
        """Plain arrays, which are all that survives every way of moving a Doc."""
        remember(self.index)
        origin = {"size": len(self.index.titles), "fingerprint": self.index.concepts_fingerprint}
        found = self.index.top_concepts(counts, self.settings.top_k)
        return [{"ids": ids, "weights": weights, **origin} for ids, weights in found]


def _stored_vector(attribute: str, doc: Doc) -> ConceptVector | None:
    stored = doc.user_data.get(extension_key(attribute))
    return None if stored is None else ConceptVector(**stored)
