"""The forms in which a user can name a classifier."""

from collections.abc import Mapping
from typing import Any

from spacy_dataless.api import Subject as Subject
from spacy_dataless.api import as_categorizer, blank_textcat
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.label_table import Knowledge, nearest_label
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.pipeline.nb import TrainedCategorizer


def component_of(subject: Subject | None, may_be_empty: bool = False) -> Categorizer:
    is_empty = subject is None or (isinstance(subject, list | tuple | set | dict) and not subject)
    if may_be_empty and is_empty:
        return blank_textcat()[1]
    return as_categorizer([] if subject is None else subject)


def knowledge_of(component: Categorizer) -> Knowledge:
    """What the component knows of words, whether or not it has labels."""
    if not component.labels:
        return component.knowledge_with(component.concept_index)
    table = next(iter(component.classifier.tables.values()))
    return Knowledge(table.vocabulary.policy, component.concept_index)


def record_of(component: Categorizer) -> Mapping[str, Any] | None:
    """How it was trained, if it was."""
    return component.record if isinstance(component, TrainedCategorizer) else None


def untrained_classifier(component: Categorizer) -> Classifier:
    """Its classifier, or for a trained one, what the labels' wording alone would give."""
    classifier = component.classifier
    if not isinstance(component, TrainedCategorizer):
        return classifier
    mode = classifier.decision.mode
    return nearest_label(classifier.labels, mode, knowledge_of(component), warn=False)


def is_named_by_examples(component: Categorizer) -> bool:
    """Whether the labels' names were found in examples, and so may be mere codes."""
    return component.classifier.labels.literal and bool(component.classifier.examples.labels)
