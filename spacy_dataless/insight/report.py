"""One self-contained page on a corpus and a classifier."""

import base64
import codecs
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight import meaning
from spacy_dataless.insight.audit.result import Audit
from spacy_dataless.insight.charts import round_charts
from spacy_dataless.insight.concept_shares import largest_concepts
from spacy_dataless.insight.rendering import render, write_page
from spacy_dataless.insight.sampling import spellings
from spacy_dataless.insight.survey import RankedDocument, Survey
from spacy_dataless.io.batch import Row
from spacy_dataless.io.csv_output import format_rows
from spacy_dataless.io.output import write_rows
from spacy_dataless.io.streams import ending
from spacy_dataless.models.membership import membership
from spacy_dataless.training.record import cautions

_WORDS, _CONCEPTS = 12, 5


class LabelSummary(NamedTuple):
    name: str
    documents: int
    words: list[str]
    concepts: list[str]
    typical: list[RankedDocument]


class Report:
    def __init__(
        self,
        survey: Survey,
        index: ConceptIndex | None,
        record: Mapping[str, Any] | None,
        title: str,
        audit: Audit | None = None,
    ) -> None:
        if audit is not None and not audit.is_of(survey):
            raise DatalessError(
                "The audit is of another classifier or corpus. Audit this pair, and give that."
            )
        self.survey, self.audit, self._record, self._title = survey, audit, record, title
        self._summaries = sorted(_summaries(survey, index), key=lambda each: -each.documents)

    def uncertain_rows(self) -> list[Row]:
        """The least certain documents. Training reads a row only once its label is filled in."""
        answer = "label" if self.survey.classifier.decision.mode.exclusive_classes else "labels"
        return [
            {
                answer: "",
                "guess": "; ".join(document.labels),
                **document.ids,
                **document.columns,
                "found at": document.place,
            }
            for document in self.survey.uncertain
        ]

    def write_uncertain(self, path: str | Path, *, force: bool = False) -> None:
        check_export(Path(path))
        write_rows(path, self.uncertain_rows(), force)

    def write(self, path: str | Path, *, force: bool = False) -> None:
        write_page(path, self._parts(), force)

    def to_html(self) -> str:
        return "".join(self._parts())

    def _parts(self) -> Iterator[str]:
        table = format_rows(self.uncertain_rows(), ",")
        return render(
            "report.html",
            title=self._title,
            survey=self.survey,
            audit=self.audit,
            mode=self.survey.classifier.decision.mode,
            summaries=self._summaries,
            record=self._record,
            cautions=list(cautions(self._record or {})),
            charts=round_charts(self._record["rounds"] if self._record else []),
            download=base64.b64encode(codecs.BOM_UTF8 + table).decode(),
        )


def check_export(path: Path) -> None:
    if ending(path) not in (".csv", ".tsv", ".jsonl", ".ndjson"):
        raise DatalessError(f"Cannot tell what to write to {path}. End it in .csv, .tsv or .jsonl.")


def _summaries(survey: Survey, index: ConceptIndex | None) -> Iterator[LabelSummary]:
    """For each class, the words that did most to win it its documents, and their concepts."""
    labels = survey.classifier.labels
    field, table = next(iter(survey.classifier.tables.items()))
    # A rare class may have no document in the sample.
    typical = [(each.texts[field], [n]) for n, own in enumerate(survey.typical) for each in own]
    texts, classes = zip(*survey.sample.items, *typical, strict=True)
    counts = table.vocabulary.count(texts)
    weighted, lengths = table.shares(counts)
    sums = (membership(classes, len(labels.classes)).T.multiply(1 / lengths) @ weighted).tocsr()
    used, means = np.unique(sums.indices), np.zeros(len(table.vocabulary), np.float32)
    means[used] = table.row_means(used) * (table.class_count > 1)
    for owner, span in enumerate(map(slice, sums.indptr[:-1], sums.indptr[1:])):
        if span.stop > span.start:
            terms = sums.indices[span]
            sums.data[span] *= table.rows(terms, np.array([owner]))[:, 0] - means[terms]
    sums.data[~table.is_evidence[sums.indices]] = 0
    best = meaning.top_columns(sums, _WORDS)
    shown = {term for own in best for term in own}
    spelled = spellings(table.vocabulary.policy, texts, counts, shown)
    # By id, since the table holds the corpus's own words only as hashes.
    spelled_ids = dict(
        zip(table.vocabulary.lookup.find(list(spelled)), spelled.values(), strict=True)
    )
    words = meaning.term_words(table, index, labels, shown)
    meant = meaning.concept_titles(labels, index, _CONCEPTS) if 0 in survey.sizes else []
    topics = [" ".join(label.keywords) for label in labels.classes]
    traced = largest_concepts(index, sums, topics, _CONCEPTS)
    for n, name in enumerate(labels.class_names):
        yield LabelSummary(
            name,
            survey.sizes[n],
            list(dict.fromkeys(spelled_ids.get(term, words[term]) for term in best[n])),
            [concept.title for concept in traced[n]] if survey.sizes[n] else meant[n],
            survey.typical[n],
        )
