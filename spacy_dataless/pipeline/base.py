"""What the two classifiers share: writing `doc.cats`, the fast path, explaining and scoring."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.models.classifier import TEXT, Classifier, most_at_once
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.nearest import Knowledge
from spacy_dataless.models.predictions import Predictions, Verdict
from spacy_dataless.pipeline.component import Component
from spacy_dataless.terms.docs import count_docs
from spacy_dataless.terms.extensions import VERDICTS, VERDICTS_KEY, field_text
from spacy_dataless.terms.languages import segmenter_of
from spacy_dataless.terms.policy import TermPolicy

if TYPE_CHECKING:
    from spacy_dataless.insight.explanation import Explanation

# Up to here, a lone Doc is faster to score from its text than through arrays.
_SHORT_DOC_TOKENS = 1000


class Categorizer(Component):
    _classifier: Classifier | None

    def __init__(self, nlp: Language, name: str, settings: dict[str, Any]) -> None:
        self.vocab, self.scorer = nlp.vocab, settings.pop("scorer")
        self._segmenter = segmenter_of(nlp.tokenizer)
        super().__init__(nlp, name, settings)

    @property
    def classifier(self) -> Classifier:
        """The model alone, which works on strings and knows nothing of spaCy."""
        raise NotImplementedError

    @property
    def concept_index(self) -> ConceptIndex | None:
        """The index behind the model, if it has one."""
        raise NotImplementedError

    def set_threshold(self, threshold: float) -> None:
        """Change the score below which a text gets no label, where it may get none."""
        _warn_if_threshold_is_unused(replace(self._mode, threshold=threshold))
        self.settings = self.settings | {"threshold": threshold}
        if self._classifier is not None:
            self._adopt(self._classifier)

    def predict_texts(self, texts: Iterable[str]) -> np.ndarray:
        """Texts x labels, in the order of `labels`, without making Docs."""
        batches = [batch.scores for batch in self.classifier.predict_stream(texts)]
        return np.concatenate(batches) if batches else np.empty((0, len(self.labels)))

    def predict(self, docs: Sequence[Doc]) -> Predictions:
        classifier = self.classifier
        if (table := classifier.text_table) is None:
            return classifier.predict(self._fields(docs))
        return classifier.decision(*table.score(count_docs(table.vocabulary, docs)))

    def explain(
        self, text: str | Doc | Span, label: str | None = None, against: str | None = None
    ) -> "Explanation":
        """Why `label` (by default the winner) is ahead of `against` (the runner-up)."""
        from spacy_dataless.insight.explanation import explain

        if isinstance(text, Doc):
            texts = self._fields([text])
        else:
            texts = {TEXT: [text.text if isinstance(text, Span) else text]}
        return explain(self.classifier, self.concept_index, texts, label, against)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        labels, mode = self.classifier.labels, self.classifier.decision.mode
        names = labels.names
        if mode.exclusive_classes:  # A parent would always beat its own children.
            names = tuple(n for n in names if n == labels.fallback or n in labels.class_names)
        own = {"exclusive_classes": mode.exclusive_classes, "threshold": mode.threshold}
        return super().score(examples, **{"name": self.name, "labels": names, **own, **kwargs})

    @property
    def _mode(self) -> Mode:
        return Mode(**{field.name: self.settings[field.name] for field in fields(Mode)})

    def _configure(self) -> None:
        _warn_if_threshold_is_unused(self._mode)
        self._classifier = None

    def _announce(self) -> None:
        for container in (Doc, Span):
            if not container.has_extension(VERDICTS):
                container.set_extension(VERDICTS, default={})

    def _knowledge(self, index: ConceptIndex | None) -> Knowledge:
        policy = index.policy if index else TermPolicy.for_language(self.lang, self._segmenter)
        return Knowledge(policy, index)

    @staticmethod
    def _uses_index(representation: str) -> bool:
        if representation not in ("esa", "words"):
            raise DatalessError(
                f'The representation must be "esa" or "words", not {representation!r}.'
            )
        return representation == "esa"

    def _adopt(self, saved: Classifier) -> None:
        """Use a classifier with this component's threshold."""
        self._classifier = replace(saved, decision=replace(saved.decision, mode=self._mode))

    def _fields(self, docs: Sequence[Doc]) -> dict[str, list[str]]:
        names = self.classifier.tables
        return {
            name: [doc.text if name == TEXT else field_text(doc, name) for doc in docs]
            for name in names
        }

    def _docs_at_once(self) -> int:
        return min(super()._docs_at_once(), most_at_once(len(self.labels)))

    def _results(self, docs: Sequence[Doc]) -> Iterable[Verdict]:
        if self.settings["spans"] is not None:
            self._annotate_spans([span for doc in docs for span in self._spans(doc)])
        return self.predict(docs).verdicts()

    def _result(self, doc: Doc) -> Verdict:
        classifier = self.classifier
        table = classifier.text_table
        if table is None or len(doc) > _SHORT_DOC_TOKENS or self.settings["spans"] is not None:
            return super()._result(doc)
        return classifier.decision.of_one(table.score_text(doc.text))

    def _store(self, doc: Doc, result: Verdict) -> Doc:
        # New dicts: a DocBin's Docs share theirs with the DocBin.
        doc.cats = {**doc.cats, **result["scores"]} if doc.cats else result["scores"].copy()
        data, own = doc.user_data, {self.name: result}
        data[VERDICTS_KEY] = {**data.get(VERDICTS_KEY, {}), **own} if data else own
        return doc

    def _spans(self, doc: Doc) -> Iterable[Span]:
        key = self.settings["spans"]
        if key in doc.spans or key not in ("sents", "ents"):
            return doc.spans.get(key, ())
        if key == "sents" and not doc.has_annotation("SENT_START"):
            raise DatalessError(
                f"{self.name!r} is set to score sentences, and the Doc has none. "
                'Add nlp.add_pipe("sentencizer", first=True).'
            )
        return getattr(doc, key)

    def _annotate_spans(self, spans: list[Span]) -> None:
        batches = self.classifier.predict_stream(span.text for span in spans)
        verdicts = (verdict for batch in batches for verdict in batch.verdicts())
        for span, verdict in zip(spans, verdicts, strict=True):
            span._.set(VERDICTS, {**span._.get(VERDICTS), self.name: verdict})


def _warn_if_threshold_is_unused(mode: Mode) -> None:
    if mode.threshold != Mode.threshold and not mode.may_reject:
        warnings.warn(
            "The threshold has no effect, since every text gets its best label. "
            "Set abstain, a fallback or multi-label as well.",
            DatalessWarning,
            stacklevel=3,
        )
