"""`dataless_esa`: the concept vector on `doc._.esa`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from scipy.sparse import csr_array
from spacy.tokens import Doc, Span, Token

from spacy_dataless.errors import DatalessError
from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.esa.titles import remember
from spacy_dataless.esa.vector import ConceptVector
from spacy_dataless.pipeline.component import Component
from spacy_dataless.storage.bundle import Part
from spacy_dataless.terms.docs import count_docs
from spacy_dataless.terms.extensions import VERDICTS, extension_key


class ConceptEmbedder(Component):
    kind = "dataless_esa component"

    def embed(self, text: str | Doc | Span | Token) -> ConceptVector:
        string = text if isinstance(text, str) else getattr(text, "text", None)
        if not isinstance(string, str):
            raise DatalessError(f"Give a string, Doc, Span or Token, not a {type(text).__name__}.")
        return ConceptVector(**self._stored(self.index.vocabulary.count([string]))[0])

    def _configure(self) -> None:
        top_k, attribute = self.settings["top_k"], self.settings["attribute"]
        if not isinstance(top_k, int) or isinstance(top_k, bool) or top_k < 1:
            raise DatalessError(f"top_k must be a whole number from 1 up, not {top_k!r}.")
        if not attribute.isidentifier() or attribute == VERDICTS:
            raise DatalessError(f'{attribute!r} cannot be the attribute. Use a name like "esa".')

    def _announce(self) -> None:
        attribute = self.settings["attribute"]
        if not Doc.has_extension(attribute):
            Doc.set_extension(attribute, getter=partial(_stored_vector, attribute))
        elif getattr(Doc.get_extension(attribute)[2], "func", None) is not _stored_vector:
            raise DatalessError(
                f"Something else has registered Doc._.{attribute}. "
                'Give dataless_esa another name for it, as in {"attribute": "concepts"}.'
            )
        if known := self._index or self._index_folder:
            remember(known)

    def _results(self, docs: Sequence[Doc]) -> list[dict[str, Any]]:
        return self._stored(count_docs(self.index.vocabulary, docs))

    def _store(self, doc: Doc, result: dict[str, Any]) -> Doc:
        doc.user_data[extension_key(self.settings["attribute"])] = result
        return doc

    def _stored(self, counts: csr_array) -> list[dict[str, Any]]:
        """Plain arrays, which are all that survives every way of moving a Doc."""
        remember(self.index)
        origin = {"size": len(self.index.titles), "fingerprint": self.index.fingerprint}
        found = self.index.top_concepts(counts, self.settings["top_k"])
        return [{"ids": ids, "weights": weights, **origin} for ids, weights in found]

    def _state(self) -> tuple[dict[str, Any], dict[str, Part], ConceptIndex | None]:
        return {}, {}, self.index

    def _make_self_contained(self) -> None:
        self._index = self.index


def _stored_vector(attribute: str, doc: Doc) -> ConceptVector | None:
    stored = doc.user_data.get(extension_key(attribute))
    return None if stored is None else ConceptVector(**stored)
