"""Pipelines and predictions in one call."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Names
from spacy_dataless.io.documents import Source, are_plain_texts, source_batches, with_columns
from spacy_dataless.io.label_files import read_if_path
from spacy_dataless.labels import Labels
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.decision import Predictions
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.pipeline.blank import blank_pipeline
from spacy_dataless.pipeline.nb import TrainedCategorizer
from spacy_dataless.pipeline.textcat import NearestLabelCategorizer

if TYPE_CHECKING:
    from spacy_dataless.answers.oracles import OracleLike
    from spacy_dataless.training.strategies import Strategy

# Labels or their file; a classifier; or a pipeline with one.
Subject = Labels | Path | Categorizer | Language


def train(
    corpus: Source | None,
    labels: Labels | Path | None = None,
    *,
    examples: Source | None = None,
    text_column: Names = None,
    label_column: Names = None,
    oracle: "OracleLike | None" = None,
    budget: int | None = None,
    answers: str | Path | None = None,
    strategy: "Strategy | str | None" = None,
    views: Sequence[str] | None = None,
    shares: Mapping[str, float] | None = None,
    index: str | Path | None = None,
    representation: str = "esa",
    dense: str | None = None,
    keep_encoder: bool = False,
    label_prompt: str | None = None,
    text_prompt: str | None = None,
    exclusive_classes: bool = True,
    abstain: bool = False,
    fallback: str | None = None,
    threshold: float = 0.5,
    top_k: int | None = None,
    lang: str | None = None,
    nlp: Language | None = None,
    name: str = "dataless_nb",
    processes: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Language:
    """Train `dataless_nb` on a corpus, and return a pipeline that ends with it.

    The pipeline is `nlp`, or else a blank one for `lang` or the index's language.
    docs/training.md and docs/oracles.md describe every argument.
    """
    from spacy_dataless.training.strategies import as_strategy  # Slow, and `classify` needs none.

    if corpus is None and examples is None:
        raise DatalessError("There is nothing to train on. Give a corpus, examples, or both.")
    if label_column is not None and examples is None:
        raise DatalessError("label_column is a column of the examples. Give both, or neither.")
    labels = read_if_path(labels)
    if corpus is not None:
        corpus = with_columns(corpus, text_column)
    if examples is not None:
        examples = with_columns(examples, text_column, label_column, examples=True)
    if nlp is None:
        nlp = blank_pipeline(lang, index, representation)
    config = {
        "exclusive_classes": exclusive_classes,
        "abstain": abstain,
        "fallback": fallback,
        "threshold": threshold,
        "top_k": top_k,
    }
    component = nlp.add_pipe("dataless_nb", name, config=config)
    assert isinstance(component, TrainedCategorizer)
    try:
        component.initialize(
            nlp=nlp,
            labels=labels,
            corpus=corpus,
            examples=examples,
            oracle=oracle,
            budget=budget,
            answers=answers,
            strategy=as_strategy(strategy, views),
            shares=shares,
            index=index,
            representation=representation,
            dense=dense,
            keep_encoder=keep_encoder,
            label_prompt=label_prompt,
            text_prompt=text_prompt,
            processes=processes,
            scheduler=scheduler,
            progress=progress,
        )
    except BaseException:
        nlp.remove_pipe(name)
        raise
    return nlp


def classify(
    texts: Source, labels: Subject, *, text_column: Names = None, **settings: Any
) -> list[Any]:
    """Each text's label, or None where it has no evidence or fits no label.

    Without exclusive classes, each text gets a list of labels, best first. The settings are `lang`
    and those of `dataless_textcat`.
    """
    if isinstance(texts, str):
        raise DatalessError(
            "Give a list of texts, not one string: classify([text], labels). A file is a Path."
        )
    component = as_categorizer(labels, **settings)
    classifier, top_k = component.classifier, component.settings.top_k
    top_k = top_k if is_multi_label(classifier) else 1
    parts = predict_batches(classifier, with_columns(texts, text_column), top_k)
    return [answer for part in parts for answer in chosen_labels(classifier, part)]


def predict_batches(
    classifier: Classifier, texts: Source, top_k: int | None = None
) -> Iterator[Predictions]:
    if are_plain_texts(texts, classifier.tables):
        yield from classifier.predict_stream(iter(texts), top_k)
        return
    for batch in source_batches(texts, classifier.tables, pairs=False):
        yield classifier.predict(batch.named_texts(classifier.tables), top_k)


def chosen_labels(classifier: Classifier, predictions: Predictions) -> list[Any]:
    """For each text its label or None; or, where the user asked for several, a list of them."""
    if not is_multi_label(classifier):
        return predictions.best_labels()
    labels, threshold = classifier.labels, classifier.decision.mode.threshold
    classes, otherwise = set(labels.class_names), [*filter(None, [labels.fallback])]
    chosen = []
    for cats in predictions.cats():
        names = [name for name, score in cats.items() if score >= threshold and name in classes]
        chosen.append(sorted(names, key=cats.__getitem__, reverse=True) or otherwise.copy())
    return chosen


def is_multi_label(classifier: Classifier) -> bool:
    return not classifier.decision.mode.exclusive_classes and len(classifier.labels.classes) > 1


def as_categorizer(subject: Subject, *, lang: str | None = None, **settings: Any) -> Categorizer:
    if isinstance(subject, Categorizer | Language) and (settings or lang):
        name = next(iter(settings), "lang")
        raise DatalessError(f"A model has its own settings. Leave {name} out.")
    if isinstance(subject, Categorizer):
        return subject
    if isinstance(subject, Language):
        found = [pipe for _, pipe in subject.pipeline if isinstance(pipe, Categorizer)]
        if len(found) != 1:
            raise DatalessError(
                f"The pipeline has {len(found)} dataless classifiers. Give one: nlp.get_pipe(NAME)."
            )
        return found[0]
    return labels_only(subject, lang=lang, **settings)[1]


def labels_only(labels: Labels | Path, **settings: Any) -> tuple[Language, Categorizer]:
    nlp, component = blank_textcat(**settings)
    component.set_labels(labels)
    return nlp, component


def blank_textcat(
    *, lang: str | None = None, **settings: Any
) -> tuple[Language, NearestLabelCategorizer]:
    """A blank pipeline with `dataless_textcat`, and that component, as yet without labels."""
    if settings.get("index") is not None:
        settings["index"] = str(settings["index"])
    nlp = blank_pipeline(lang, settings.get("index"), settings.get("representation", "esa"))
    component = nlp.add_pipe("dataless_textcat", config=settings)
    assert isinstance(component, NearestLabelCategorizer)
    return nlp, component
