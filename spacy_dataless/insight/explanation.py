"""Why one label is ahead of another: each word's exact share of the lead, and its concepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.vectorizer import CHARACTERS_AT_ONCE, Mentions
from spacy_dataless.features.weighting import row_sums
from spacy_dataless.grouping import grouped
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.concept_shares import Concept, largest_concepts
from spacy_dataless.insight.contrast import choose_contrasts
from spacy_dataless.insight.rendering import excerpt, render
from spacy_dataless.insight.word_list import Word, WordList
from spacy_dataless.insight.word_shares import WordShares, word_shares
from spacy_dataless.kernel.word_shares import SHARE_DECIMALS
from spacy_dataless.models.classifier import TEXT, Classifier, Fields, check_length, most_at_once
from spacy_dataless.models.table import Table

_FAINTEST_MARK = 0.08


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
    _words: WordList
    concepts: list[Concept]
    baseline: float  # The lead before any word is read.
    encoder: float | None

    @cached_property
    def words(self) -> list[Word]:
        """Every occurrence, largest share first."""
        return list(self._words)

    @property
    def is_empty(self) -> bool:
        return not (len(self._words.shares) or self.score)

    def top_words(self, count: int = 10) -> list[tuple[str, float]]:
        """The words that speak most for `label`, each with the sum over its occurrences."""
        return [pair for pair in self._totals[:count] if pair[1] > 0]

    def opposing_words(self, count: int = 10) -> list[tuple[str, float]]:
        """The same for `against`."""
        return [pair for pair in self._totals[::-1][:count] if pair[1] < 0]

    def parts(self) -> dict[str, float]:
        """What the score is made of."""
        parts = {"words": float(self._words.shares.sum()), "baseline": self.baseline}
        return parts if self.encoder is None else parts | {"encoder": self.encoder}

    def pieces(self, field: str) -> Iterator[tuple[str, float, float]]:
        """A field's text in runs, each with its share and a strength of 0 to 1 to mark it by."""
        text, done = self.texts[field], 0
        largest = float(np.abs(self._words.shares).max(initial=0))
        for word in self._words.in_text_order(_FAINTEST_MARK * largest):
            if word.field == field:
                yield text[done : word.start], 0, 0
                yield word.text, word.share, abs(word.share) / largest
                done = word.end
        yield text[done:], 0, 0

    def to_json(self) -> dict[str, Any]:
        return self._as_dict(self._words.to_json())

    def to_encodable(self) -> dict[str, Any]:
        """The same, for msgspec alone to write."""
        return self._as_dict(self._words.to_encodable())

    def _as_dict(self, words: object) -> dict[str, Any]:
        names = ("texts", "prediction", "label", "against", "score")
        return {name: getattr(self, name) for name in names} | {
            "words": words,
            "concepts": [{"title": title, "share": share} for title, share in self.concepts],
            "baseline": self.baseline,
            "encoder": self.encoder,
        }

    def to_html(self) -> str:
        """A fragment that brings its own style."""
        return "".join(render("explanations.html", explanations=[self], page=False))

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        lines = [excerpt(" | ".join(self.texts.values()), 200)]
        if self.is_empty:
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

    @cached_property
    def _totals(self) -> list[tuple[str, float]]:
        spellings: dict[str, str] = {}
        totals: dict[str, float] = {}
        for text, share in zip(self._words.spellings(), self._words.shares.tolist(), strict=True):
            spelling = spellings.setdefault(text.casefold(), text)
            totals[spelling] = totals.get(spelling, 0) + share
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
    sizes = [sum(map(len, texts)) for texts in zip(*fields.values(), strict=True)]
    check_length(max((len(text) for texts in fields.values() for text in texts), default=0))
    most = most_at_once(len(classifier.labels.names))
    for rows in grouped(range(len(sizes)), sizes.__getitem__, 2 * CHARACTERS_AT_ONCE, most):
        some = {name: texts[rows[0] : rows[-1] + 1] for name, texts in fields.items()}
        yield from _explain_some(classifier, index, some, label, against)


def _explain_some(
    classifier: Classifier,
    index: ConceptIndex | None,
    fields: Fields,
    label: str | None,
    against: str | None,
) -> Iterator[Explanation]:
    tables = {name: table for name, table in classifier.tables.items() if name in fields}
    read = {name: table.vocabulary.mentions(fields[name]) for name, table in tables.items()}
    if classifier.text_table is not None and TEXT in read:  # Then no text is read twice.
        raw, evidence = classifier.text_table.score(read[TEXT][0])
    else:
        raw, evidence = classifier.raw_scores(fields)
    contrasts = choose_contrasts(classifier.decision, raw, label, against)
    scores = (raw * contrasts.directions).sum(axis=1) + contrasts.offsets
    parts = {
        name: _divide(table, fields[name], *read[name], contrasts.directions)
        for name, table in tables.items()
    }
    baselines = contrasts.offsets + sum(part.baselines for part in parts.values())
    shares = _side_by_side([part.shares for part in parts.values()])
    rests = scores - baselines - shares.sum(axis=1)
    concepts = largest_concepts(index, shares, contrasts.topics)
    predictions = classifier.decision(raw, evidence).best_labels()
    for row, words in enumerate(_word_lists(fields, parts)):
        texts, prediction = words.texts, predictions[row]
        if not evidence[row]:
            answers = prediction, label or prediction, against
            yield Explanation(texts, *answers, 0, words, [], 0, None)
            continue
        yield Explanation(
            *(texts, prediction, contrasts.labels[row], contrasts.rivals[row], float(scores[row])),
            *(words, concepts[row], float(baselines[row])),
            None if classifier.head is None else float(rests[row]),
        )


class _FieldPart(NamedTuple):
    """What one field adds to each text's lead. Without evidence, that is nothing."""

    has_evidence: np.ndarray
    baselines: np.ndarray
    shares: csr_array  # texts x terms
    words: WordShares


def _divide(
    table: Table,
    texts: Sequence[str],
    counts: csr_array,
    mentions: Mentions,
    directions: np.ndarray,
) -> _FieldPart:
    shares, lengths = table.shares(counts)
    has_evidence = row_sums(shares, table.is_evidence[shares.indices].astype(np.int32)) > 0
    leads = np.zeros(shares.nnz)
    terms, offsets = shares.indices.astype(np.intp), shares.indptr.tolist()
    for row in np.flatnonzero(has_evidence).tolist():
        span, direction = slice(*offsets[row : row + 2]), directions[row]
        (classes,) = direction.nonzero()
        leads[span] = table.rows(terms[span], classes).dot(direction[classes])
    shares.data = leads * (shares.data / lengths.repeat(np.diff(shares.indptr)))
    baselines = np.where(has_evidence, (directions * table.bias).sum(axis=1), 0)
    return _FieldPart(has_evidence, baselines, shares, word_shares(texts, mentions, shares))


def _side_by_side(fields: list[csr_array]) -> csr_array:
    """Each text's terms in all fields. One that is in several stands as often."""
    if len(fields) == 1:
        return fields[0]
    width = max(field.shape[1] for field in fields)
    wide = [csr_array((f.data, f.indices, f.indptr), (f.shape[0], width)) for f in fields]
    joined = hstack(wide, format="csr")
    return csr_array((joined.data, joined.indices % width, joined.indptr), wide[0].shape)


def _word_lists(fields: Fields, parts: dict[str, _FieldPart]) -> Iterator[WordList]:
    """For each document, the words of all its fields, largest share first."""
    found = [part.words for part in parts.values()]
    rows, starts, ends, shares = map(np.concatenate, zip(*found, strict=True))
    numbers = np.arange(len(found)).repeat([len(words.rows) for words in found])
    has_evidence = np.array([part.has_evidence for part in parts.values()])
    kept = np.flatnonzero(has_evidence[numbers, rows])
    kept = kept[rows[kept].argsort(kind="stable")]
    bounds = rows[kept].searchsorted(np.arange(has_evidence.shape[1] + 1))
    spans, shares = list(starmap(slice, pairwise(bounds.tolist()))), shares.astype(np.float32)
    order = kept[_largest_first(shares[kept], spans)]
    rounded = shares[order].astype(np.float64).round(SHARE_DECIMALS)
    columns = starts[order], ends[order], rounded, numbers[order]
    for row, span in enumerate(spans):
        texts = {name: fields[name][row] for name in parts}
        yield WordList(texts, *[column[span] for column in columns])


def _largest_first(values: np.ndarray, spans: list[slice]) -> np.ndarray:
    """A stable order of each span's float32s. Sorting integers is several times as quick."""
    bits = values.view(np.int32).astype(np.int64)
    keys = np.where(bits < 0, bits & 0x7FFFFFFF, -bits) << 32 | np.arange(len(values))
    for span in spans:
        keys[span].sort()
    return keys & 0xFFFFFFFF
