"""Why one label is ahead of another: each word's exact share of the lead, and its concepts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.concept_shares import Concept, ConceptShares
from spacy_dataless.insight.contrast import choose_contrast
from spacy_dataless.insight.rendering import excerpt, render
from spacy_dataless.insight.spans import without_overlaps
from spacy_dataless.models.classifier import TEXT, Classifier, Fields, most_at_once
from spacy_dataless.models.table import Table

_FAINTEST_MARK = 0.08


class Word(NamedTuple):
    text: str
    start: int
    end: int
    share: float
    field: str = TEXT


@dataclass(frozen=True, repr=False)
class Explanation:
    """`score` is the lead of `label` over `against` in log odds; None stands for no label.

    It is the sum of the words' shares, the `baseline` and the `encoder`'s share.
    """

    texts: dict[str, str]  # By field.
    prediction: str | None
    label: str | None
    against: str | None
    score: float
    words: list[Word]  # Every occurrence, largest share first.
    concepts: list[Concept]
    baseline: float  # The lead before any word is read.
    encoder: float | None

    def top_words(self, count: int = 10) -> list[tuple[str, float]]:
        """The words that speak most for `label`, each with the sum over its occurrences."""
        return [pair for pair in self._totals()[:count] if pair[1] > 0]

    def opposing_words(self, count: int = 10) -> list[tuple[str, float]]:
        """The same for `against`."""
        return [pair for pair in self._totals()[::-1][:count] if pair[1] < 0]

    def parts(self) -> dict[str, float]:
        """What the score is made of."""
        parts = {"words": sum(word.share for word in self.words), "baseline": self.baseline}
        return parts if self.encoder is None else parts | {"encoder": self.encoder}

    def pieces(self, field: str) -> Iterator[tuple[str, float, float]]:
        """A field's text in runs, each with its share and a strength of 0 to 1 to mark it by."""
        text, done = self.texts[field], 0
        largest = max((abs(word.share) for word in self.words), default=0)
        for word in sorted(self.words, key=lambda word: word.start):
            if word.field == field and abs(word.share) > _FAINTEST_MARK * largest:
                yield text[done : word.start], 0, 0
                yield word.text, word.share, abs(word.share) / largest
                done = word.end
        yield text[done:], 0, 0

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "words": [
                {"text": text, "start": start, "end": end, "share": share, "field": field}
                for text, start, end, share, field in self.words  # Far quicker than `_asdict`.
            ],
            "concepts": [concept._asdict() for concept in self.concepts],
        }

    def to_html(self) -> str:
        """A fragment that brings its own style."""
        return "".join(render("explanations.html", explanations=[self], page=False))

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        lines = [excerpt(" | ".join(self.texts.values()), 200)]
        if not self.words and not self.score:
            return f"{lines[0]}\n  Nothing to explain: the model knows none of these words."
        label, against = (excerpt(name or "no label", 80) for name in (self.label, self.against))
        parts = ", ".join(f"{name} {share:+.2f}" for name, share in self.parts().items())
        verb = "leads" if self.score >= 0 else "trails"
        lines.append(f"  {label} {verb} {against} by {abs(self.score):.2f} ({parts})")
        listed: tuple[list[tuple[str, float]], ...]
        listed = (self.top_words(6), self.opposing_words(6), [*self.concepts[:4]])
        for heading, pairs in zip(("for", "against", "concepts"), listed, strict=True):
            if pairs:
                shares = ", ".join(f"{excerpt(name, 60)} {share:+.2f}" for name, share in pairs)
                lines.append(f"  {heading:<9} {shares}")
        return "\n".join(lines)

    def _totals(self) -> list[tuple[str, float]]:
        spellings: dict[str, str] = {}
        totals: dict[str, float] = {}
        for word in self.words:
            spelling = spellings.setdefault(word.text.casefold(), word.text)
            totals[spelling] = totals.get(spelling, 0) + word.share
        return sorted(totals.items(), key=lambda pair: -pair[1])


def explain(
    classifier: Classifier,
    index: ConceptIndex | None,
    fields: Fields,
    label: str | None = None,
    against: str | None = None,
) -> Explanation:
    """Explain one document: `fields` holds one text for each field."""
    if not all(isinstance(text, str) for texts in fields.values() for text in texts):
        raise DatalessError("Give one text to explain: a string, a Doc or a Span.")
    return next(explain_batch(classifier, index, fields, label, against))


def explain_batch(
    classifier: Classifier,
    index: ConceptIndex | None,
    fields: Fields,
    label: str | None = None,
    against: str | None = None,
) -> Iterator[Explanation]:
    label, against = (
        None if name is None else classifier.labels.resolve(name, "Cannot explain")
        for name in (label, against)
    )
    step = most_at_once(len(classifier.labels.names))
    concepts = None if index is None else ConceptShares(index)
    for start in range(0, max(map(len, fields.values()), default=1), step):
        some = {name: texts[start : start + step] for name, texts in fields.items()}
        yield from _explain_some(classifier, concepts, some, label, against)


def _explain_some(
    classifier: Classifier,
    concept_shares: ConceptShares | None,
    fields: Fields,
    label: str | None,
    against: str | None,
) -> Iterator[Explanation]:
    raw, evidence = classifier.raw_scores(fields)
    tables = {name: table for name, table in classifier.tables.items() if name in fields}
    weighted = {name: _WeightedField(table, fields, name) for name, table in tables.items()}
    for row, prediction in enumerate(classifier.decision(raw, evidence).best_labels()):
        texts = {name: fields[name][row] for name in tables}
        if not evidence[row]:
            yield Explanation(texts, prediction, label or prediction, against, 0, [], [], 0, None)
            continue
        contrast = choose_contrast(classifier.decision, raw[row], label, against)
        score, baseline = float(raw[row] @ contrast.direction) + contrast.offset, contrast.offset
        words, terms, shares = [], [np.empty(0, int)], [np.empty(0)]
        for name, field in weighted.items():
            if field.has_evidence(row):
                baseline += float(tables[name].bias @ contrast.direction)
                own_terms, own_shares, own_words = field.divide(row, contrast.direction)
                terms.append(own_terms)
                shares.append(own_shares)
                words += own_words
        words.sort(key=attrgetter("share"), reverse=True)
        all_shares = np.concatenate(terms), np.concatenate(shares), contrast.topic
        concepts = concept_shares.largest(*all_shares) if concept_shares else []
        rest = score - baseline - float(all_shares[1].sum())
        encoder = None if classifier.head is None else rest
        yield Explanation(
            texts, prediction, *contrast[:2], score, words, concepts, baseline, encoder
        )


class _WeightedField:
    """One field of a batch, as its table weighs it."""

    def __init__(self, table: Table, fields: Fields, field: str) -> None:
        self._table, self._texts, self._field = table, fields[field], field
        self._weighted, self._lengths = table.shares(table.vocabulary.count(self._texts))

    def has_evidence(self, row: int) -> bool:
        return bool(self._table.is_evidence[self._weighted.indices[self._span(row)]].any())

    def divide(self, row: int, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[Word]]:
        """The text's terms, their shares, and those shares spread over their words."""
        span, text, classes = self._span(row), self._texts[row], np.flatnonzero(direction)
        terms = self._weighted.indices[span]
        shares = self._table.rows(terms, classes) @ direction[classes]
        shares *= self._weighted.data[span] / self._lengths[row]
        found, order = self._table.vocabulary.mentions(text), terms.argsort()
        places = order[terms.searchsorted(found.terms, sorter=order)]
        parts = shares[places] * found.counts / np.bincount(places, found.counts)[places]
        starts, ends, parts = (
            a.tolist() for a in without_overlaps(found.starts, found.ends, parts)
        )
        spelled = map(text.__getitem__, map(slice, starts, ends))
        words = list(map(Word, spelled, starts, ends, parts, repeat(self._field)))
        return terms, shares, words

    def _span(self, row: int) -> slice:
        return slice(*self._weighted.indptr[row : row + 2])
