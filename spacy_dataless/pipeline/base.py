"""What the components share: spaCy's contract, and what is common to the two classifiers."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy.sparse import vstack
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.docs import encoded_docs
from spacy_dataless.features.extensions import VERDICTS, VERDICTS_KEY, field_text
from spacy_dataless.features.languages import segmenter_of
from spacy_dataless.grouping import grouped
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier, most_at_once
from spacy_dataless.models.decision import Mode, Predictions, Verdict, check_top_k
from spacy_dataless.models.label_table import Knowledge
from spacy_dataless.pipeline import serialize
from spacy_dataless.pipeline.serialize import State

if TYPE_CHECKING:
    from typing_extensions import Self

    from spacy_dataless.insight.explanation import Explanation

# Docs that wait for a batch to fill crowd the processor's cache, and keep the collector busy.
DOCS_AT_ONCE, TOKENS_AT_ONCE = 400, 30_000
_ANNOTATED_AT_ONCE = 8

ScoreFunction = Callable[..., dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A component's section of the config. A setting that a saved format lacks needs a default."""

    def to_config(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))  # As it will be read back: tuples are lists.

    def overrides(self, saved: "Self") -> set[str]:
        """The names of the settings that the user has changed on loading."""
        config = saved.to_config()
        return {key for key, value in self.to_config().items() if value != config[key]}


class LazyIndex:
    """An index that is opened on first use, since loading may bring a saved one instead."""

    def __init__(
        self, folder: str | Path | None, lang: str, opened: ConceptIndex | None = None
    ) -> None:
        # The working folder may change before the index is first needed.
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        self.lang, self.opened = lang, opened
        if opened is not None:
            opened.require_language(lang)

    def open(self) -> ConceptIndex:
        if self.opened is None and self.folder is None:
            self.opened = ConceptIndex.bundled(self.lang)
        if self.opened is None:
            index = ConceptIndex.open(self.folder)
            index.require_language(self.lang)
            self.opened = index
        return self.opened


class Component(Pipe):
    """Batching and saving. A component supplies the methods that raise NotImplementedError."""

    kind: ClassVar[str]
    settings: Settings

    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        serialize.require_savable(settings.to_config(), name)
        self.name, self.lang, self.settings = name, nlp.lang or "xx", settings

    def predict(self, docs: Sequence[Doc]) -> Iterable[Any]:
        """A result for each Doc, which is left as it is. All that can fail happens here."""
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[Any]) -> None:
        raise NotImplementedError

    def register_extensions(self) -> None:
        """They belong to the process, so unpickling registers them again."""
        raise NotImplementedError

    def get_state(self) -> State:
        raise NotImplementedError

    def set_state(self, state: State, overrides: set[str]) -> None:
        """Take up a saved state, of whose config `self.settings` has replaced the `overrides`."""
        raise NotImplementedError

    @property
    def max_batch_size(self) -> int:
        return DOCS_AT_ONCE

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in grouped(stream, len, TOKENS_AT_ONCE, min(batch_size, self.max_batch_size)):
            try:
                predictions = iter(self.predict(batch))
            except Exception:
                # One bad Doc must not cost the others their results. spaCy's own `pipe` takes
                # them one by one, and calls the error handler.
                yield from super().pipe(batch)
                continue
            # A few at a time, so that their dicts reuse the memory of Docs that are done with.
            # With hundreds of labels, annotating the whole batch first takes a quarter longer.
            while few := batch[:_ANNOTATED_AT_ONCE]:
                del batch[:_ANNOTATED_AT_ONCE]
                self.set_annotations(few, islice(predictions, len(few)))
                few.reverse()
                while few:
                    yield few.pop()

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        serialize.to_disk(Path(path), self.name, self.kind, self.get_state(), set(exclude))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Self":
        """Load the saved state. In a pipeline, a setting that differs from it is an override."""
        state = serialize.from_disk(Path(path), self.kind, set(exclude))
        return self._load(state, may_override=serialize.in_pipeline(Path(path)))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return serialize.to_bytes(self.kind, self.get_state(), set(exclude))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Self":
        state = serialize.from_bytes(bytes_data, self.kind, set(exclude))
        return self._load(state, may_override=False)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pipe is a Cython class, which ignores __getstate__.
        return _unpickled, (type(self), self.name, vars(self))

    def _load(self, state: State, may_override: bool) -> "Self":
        saved = type(self.settings)(**state.config)
        overrides = self.settings.overrides(saved) if may_override else set()
        if not overrides:
            self.settings = saved
        self.set_state(state, overrides)
        return self


def _unpickled(kind: type[Component], name: str, attributes: dict[str, Any]) -> Component:
    component = kind.__new__(kind)
    component.name = name
    vars(component).update(attributes)
    component.register_extensions()
    return component


@dataclass(frozen=True, kw_only=True)
class CategorizerSettings(Settings):
    exclusive_classes: bool
    abstain: bool
    fallback: str | None
    threshold: float
    spans: str | None
    top_k: int | None = None

    # These can change without the model being compiled or trained again.
    ADJUSTABLE: ClassVar[frozenset[str]] = frozenset({"threshold", "spans", "top_k"})

    @property
    def mode(self) -> Mode:
        return Mode(**{field.name: getattr(self, field.name) for field in fields(Mode)})


DocVerdicts = tuple[Verdict, Sequence[Verdict]]  # A Doc's own, and those of its spans.


@dataclass(slots=True)
class DocPredictions:
    docs: Predictions
    spans: list[list[Verdict]] | None

    def __iter__(self) -> Iterator[DocVerdicts]:
        return zip(self.docs.verdicts(), self.spans or repeat(()))  # noqa: B905 (it is slow)


class Categorizer(Component):
    """Writes `doc.cats` from a `classifier`, wherever that comes from."""

    settings: CategorizerSettings

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        settings: CategorizerSettings,
        scorer: ScoreFunction | None,
    ) -> None:
        settings.mode  # noqa: B018 (a wrong setting should show now)
        check_top_k(settings.top_k)
        super().__init__(nlp, name, settings)
        self.vocab, self.scorer = nlp.vocab, scorer
        self._segmenter = segmenter_of(nlp.tokenizer)
        self._classifier: Classifier | None = None
        self.register_extensions()

    @property
    def classifier(self) -> Classifier:
        """The model alone, which works on strings and knows nothing of spaCy."""
        raise NotImplementedError

    @property
    def concept_index(self) -> ConceptIndex | None:
        """The index behind the model, if it has one."""
        raise NotImplementedError

    @property
    def max_batch_size(self) -> int:
        return min(DOCS_AT_ONCE, most_at_once(len(self.labels)))

    def set_threshold(self, threshold: float) -> None:
        """Change the score below which a text gets no label, where it may get none."""
        settings = replace(self.settings, threshold=threshold)
        warn_if_threshold_is_unused(settings.mode, self.classifier.labels if self.labels else None)
        self.settings = settings
        self._set_classifier(self._classifier)

    def set_top_k(self, top_k: int | None) -> None:
        """Keep only so many of the best labels in the results, or all for None."""
        check_top_k(top_k)
        self.settings = replace(self.settings, top_k=top_k and int(top_k))

    def predict_texts(self, texts: Iterable[str], top_k: int | None = None) -> Any:
        """Texts x labels, in the order of `labels`, without making Docs.

        With `top_k`, given here or as the setting, it is a sparse array of the best labels' scores.
        """
        check_top_k(top_k)
        if top_k := top_k or self.settings.top_k:
            parts = list(self.classifier.predict_stream(texts, top_k))
            parts = parts or [self.classifier.decision.empty(0, top_k)]
            return vstack([part.kept_scores() for part in parts], format="csr")
        batches = [batch.scores for batch in self.classifier.predict_stream(texts)]
        if len(batches) == 1:
            return batches[0]
        return np.concatenate(batches) if batches else np.empty((0, len(self.labels)))

    def predict(self, docs: Sequence[Doc]) -> DocPredictions:
        classifier, top_k = self.classifier, self.settings.top_k
        if (table := classifier.text_table) is None:
            whole = classifier.predict(self._fields(docs), top_k)
        else:
            whole = classifier.decision.empty(len(docs), top_k)
            classifier.decision(*table.score_encoded(encoded_docs(docs), len(docs)), whole)
        if self.settings.spans is None:
            return DocPredictions(whole, None)
        texts = [[span.text for span in self._spans(doc)] for doc in docs]
        batches = classifier.predict_stream(chain.from_iterable(texts), top_k)
        verdicts = chain.from_iterable(batch.verdicts() for batch in batches)
        return DocPredictions(whole, [list(islice(verdicts, len(own))) for own in texts])

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[DocVerdicts]) -> None:
        labels = self.classifier.labels
        for doc, (verdict, of_spans) in zip(docs, predictions):  # noqa: B905 (it is slow)
            if labels.ids:
                for each in (verdict, *of_spans):
                    each["id"] = labels.ids.get(each["label"])
            # New dicts: a DocBin's Docs share theirs with the DocBin.
            cats, data, own = doc.cats, doc.user_data, {self.name: verdict}
            if cats and self.settings.top_k:  # An earlier run may have kept other labels.
                cats = {name: score for name, score in cats.items() if name not in labels}
            doc.cats = {**cats, **verdict["scores"]} if cats else verdict["scores"].copy()
            data[VERDICTS_KEY] = {**data.get(VERDICTS_KEY, {}), **own} if data else own
            if of_spans:
                for span, its in zip(self._spans(doc), of_spans, strict=True):
                    span._.set(VERDICTS, {**span._.get(VERDICTS), self.name: its})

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
            names = tuple(filter(set(labels.leaf_names).__contains__, names))
        own = {"exclusive_classes": mode.exclusive_classes, "threshold": mode.threshold}
        return super().score(examples, **{"name": self.name, "labels": names, **own, **kwargs})

    def register_extensions(self) -> None:
        for container in (Doc, Span):
            if not container.has_extension(VERDICTS):
                container.set_extension(VERDICTS, default={})

    def knowledge_with(self, index: ConceptIndex | None) -> Knowledge:
        policy = index.policy if index else TermPolicy.for_language(self.lang, self._segmenter)
        return Knowledge(policy, index)

    def _set_classifier(self, classifier: Classifier | None) -> None:
        """Use a classifier with this component's threshold."""
        if classifier is not None:
            mode = replace(classifier.decision.mode, threshold=self.settings.threshold)
            decision = replace(classifier.decision, mode=mode)
            classifier = replace(classifier, decision=decision)
        self._classifier = classifier

    def _fields(self, docs: Sequence[Doc]) -> dict[str, list[str]]:
        names = self.classifier.tables
        return {
            name: [doc.text if name == TEXT else field_text(doc, name) for doc in docs]
            for name in names
        }

    def _spans(self, doc: Doc) -> Iterable[Span]:
        key = self.settings.spans
        if key in doc.spans or key not in ("sents", "ents"):
            return doc.spans.get(key, ())
        if key == "sents" and not doc.has_annotation("SENT_START"):
            raise DatalessError(
                f"{self.name!r} is set to score sentences, and the Doc has none. "
                'Add nlp.add_pipe("sentencizer", first=True).'
            )
        return getattr(doc, key)


def uses_index(representation: str) -> bool:
    if representation not in ("esa", "words"):
        raise DatalessError(f'The representation must be "esa" or "words", not {representation!r}.')
    return representation == "esa"


def warn_if_threshold_is_unused(mode: Mode, labels: LabelSet | None) -> None:
    if labels and mode.threshold != Mode.threshold and not mode.for_labels(labels).may_reject:
        warnings.warn(
            "The threshold has no effect, since every text gets its best label. "
            "Set abstain, a fallback or multi-label as well.",
            DatalessWarning,
            stacklevel=3,
        )
