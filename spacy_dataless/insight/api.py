"""Reviews and reports in one call."""

from pathlib import Path

from spacy.language import Language

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.label_review import LabelReview, review
from spacy_dataless.insight.report import Report
from spacy_dataless.insight.survey import Survey
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import Source
from spacy_dataless.labels import Labels
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.pipeline.blank import blank_pipeline
from spacy_dataless.pipeline.nb import TrainedCategorizer
from spacy_dataless.pipeline.textcat import NearestLabelCategorizer

# Labels or their file, with the default settings; a classifier; or a pipeline with one.
Subject = Labels | Path | Categorizer | Language


def review_labels(labels: Subject, corpus: Source | None = None) -> LabelReview:
    """What each label means, what is wrong with the set, and keywords to add."""
    component = _component(labels)
    trained = isinstance(component, TrainedCategorizer)
    return review(component.classifier, component.concept_index, corpus, trained)


def make_report(corpus: Source, labels: Subject) -> Report:
    """Classify the corpus. The result's `write` saves the page."""
    component = _component(labels)
    corpus = Corpus(corpus) if isinstance(corpus, str | Path) else corpus
    title = "the corpus"
    if isinstance(corpus, Corpus):
        title = Path(corpus.name).name or corpus.name
    survey = Survey(component.classifier, corpus, with_gold=True)
    record = component.record if isinstance(component, TrainedCategorizer) else None
    return Report(survey, component.concept_index, record, title)


def _component(subject: Subject) -> Categorizer:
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
    component.set_labels(subject)
    return component
