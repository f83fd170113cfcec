"""Reviews, audits and reports in one call."""

from pathlib import Path

from spacy_dataless.answers.oracles import OracleLike, as_oracle
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.audit.acceptance import DEFAULT_PRECISION, check_precision
from spacy_dataless.insight.audit.result import Audit
from spacy_dataless.insight.audit.run import ask_oracle, read_answers, write_sheet
from spacy_dataless.insight.label_review import LabelReview, review
from spacy_dataless.insight.report import Report, check_export
from spacy_dataless.insight.subject import Subject, component_of, record_of
from spacy_dataless.insight.survey import Survey
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import Source
from spacy_dataless.io.output import check_output
from spacy_dataless.models.classifier import Classifier


def review_labels(labels: Subject, corpus: Source | None = None) -> LabelReview:
    """What each label means, what is wrong with the set, and keywords to add."""
    return review(component_of(labels), corpus)


def audit(
    corpus: Source,
    nlp: Subject,
    *,
    oracle: OracleLike | None = None,
    budget: int | None = None,
    answers: str | Path | None = None,
    precision: float = DEFAULT_PRECISION,
    seed: int | None = None,
) -> Audit:
    """Accuracy and the labels' true shares, with intervals, from a random sample of the corpus.

    The oracle is asked about `budget` documents at most (100 by default), and `answers` is the file
    that keeps its answers. Without an oracle, `answers` is such a file or a filled sheet.
    docs/auditing.md describes the result.
    """
    check_precision(precision)
    classifier = _auditable(nlp)
    if oracle is not None:
        return ask_oracle(classifier, corpus, as_oracle(oracle), answers, budget, seed, precision)
    if answers is None:
        raise DatalessError(
            "An audit needs answers. Give an oracle; or write a sheet (--sheet, or "
            "write_audit_sheet in Python), fill it in, and give it as the answers."
        )
    if budget is not None or seed is not None:
        raise DatalessError(
            f"{answers} says which sample it holds. Leave the budget and the seed out; or, to draw "
            "more, give an oracle or write a new sheet."
        )
    return read_answers(classifier, corpus, answers, precision)


def write_audit_sheet(
    corpus: Source,
    nlp: Subject,
    path: str | Path,
    *,
    budget: int | None = None,
    answers: str | Path | None = None,
    seed: int | None = None,
    force: bool = False,
) -> int:
    """Write a random sample for a person to label, and return the number of texts to label.

    Texts that `answers`, an earlier sheet or an answers file, has answered come filled in.
    """
    path = Path(path).expanduser()
    corpus = Corpus(corpus) if isinstance(corpus, str | Path) else corpus
    check_export(path)
    check_output(path, corpus if isinstance(corpus, Corpus) else None, [answers], force)
    return write_sheet(_auditable(nlp), corpus, path, answers, budget, seed, force)


def make_report(corpus: Source, labels: Subject, *, audit: Audit | None = None) -> Report:
    """Classify the corpus. The result's `write` saves the page."""
    if not isinstance(audit, Audit | None):
        raise DatalessError(
            f"The audit is a {type(audit).__name__}. Give the result of "
            "spacy_dataless.audit(corpus, nlp, answers=FILE)."
        )
    component = component_of(labels)
    corpus = Corpus(corpus) if isinstance(corpus, str | Path) else corpus
    title = "the corpus"
    if isinstance(corpus, Corpus):
        title = Path(corpus.name).name or corpus.name
    survey = Survey(component.classifier, corpus, with_gold=True)
    return Report(survey, component.concept_index, record_of(component), title, audit)


def _auditable(subject: Subject) -> Classifier:
    component = component_of(subject)
    record = record_of(component)
    if record and record.get("examples") and not component.classifier.examples.labels:
        raise DatalessError(
            "The model was trained with examples by an earlier release, and cannot tell them from "
            "other texts, so an audit could score it on what it learned. Train it again."
        )
    return component.classifier
