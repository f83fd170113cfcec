"""The forms in which a user can name a classifier."""

from pathlib import Path

from spacy.language import Language

from spacy_dataless.errors import DatalessError
from spacy_dataless.labels import Labels
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.models.label_table import Knowledge, nearest_label
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.pipeline.blank import blank_pipeline
from spacy_dataless.pipeline.nb import TrainedCategorizer
from spacy_dataless.pipeline.textcat import NearestLabelCategorizer

# Labels or their file, with the default settings; a classifier; or a pipeline with one.
Subject = Labels | Path | Categorizer | Language


def component_of(subject: Subject | None, may_be_empty: bool = False) -> Categorizer:
    if isinstance(subject, Categorizer):
        return subject
    if isinstance(subject, Language):
        found = [pipe for _, pipe in subject.pipeline if isinstance(pipe, Categorizer)]
        if len(found) != 1:
            raise DatalessError(
                f"The pipeline has {len(found)} dataless classifiers. Give one: nlp.get_pipe(NAME)."
            )
        return found[0]
    component = blank_pipeline(None).add_pipe("dataless_textcat")
    assert isinstance(component, NearestLabelCategorizer)
    is_empty = subject is None or (isinstance(subject, list | tuple | set | dict) and not subject)
    if not (may_be_empty and is_empty):
        component.set_labels([] if subject is None else subject)
    return component


def knowledge_of(component: Categorizer) -> Knowledge:
    """What the component knows of words, whether or not it has labels."""
    if not component.labels:
        return component._knowledge(component.concept_index)
    table = next(iter(component.classifier.tables.values()))
    return Knowledge(table.vocabulary.policy, component.concept_index)


def labels_only(component: Categorizer) -> Classifier:
    """Its classifier, or for a trained one, what the labels' wording alone would give."""
    classifier = component.classifier
    if not isinstance(component, TrainedCategorizer):
        return classifier
    mode = classifier.decision.mode
    return nearest_label(classifier.labels, mode, knowledge_of(component), warn=False)


def is_named_by_examples(component: Categorizer) -> bool:
    """Whether the labels' names were found in examples, and so may be mere codes."""
    return component.classifier.labels.literal and bool(component.classifier.examples.labels)
