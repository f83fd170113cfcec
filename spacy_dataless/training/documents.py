"""What training reads: unlabelled documents, and labelled examples apart from them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy_dataless.io.documents import Source, are_plain_texts, source_batches
from spacy_dataless.io.gold import AUDIT, gold_labels, oracle_scores
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode


class Labelled(NamedTuple):
    texts: tuple[str, ...]  # One for each field.
    labels: tuple[str, ...]
    place: str
    scores: Mapping[str, float] | None = None  # An oracle's, which then count in place of `labels`.


class Question(NamedTuple):
    position: int  # In the corpus as it was given, from 0.
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Inquiry:
    """Whom training may ask about documents of the corpus, and about how many."""

    ask: Callable[[Sequence[Question]], Sequence[Labelled | None]]  # None passes.
    budget: int
    passed: Collection[tuple[str, ...]] = ()  # Texts not to ask about, besides the examples'.


def unlabelled(source: Source, fields: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The texts alone, one for each field. No label that the source holds is ever read."""
    if are_plain_texts(source, fields):
        yield from zip(source)
        return
    for batch in source_batches(source, fields, pairs=False):
        yield from zip(*batch.named_texts(fields).values(), strict=True)


def labelled(
    source: Source, fields: Sequence[str], known: LabelSet | None = None, mode: Mode | None = None
) -> Iterator[Labelled]:
    """The rows that have labels. Others are passed over, as in a half-corrected export.

    So are an audit's rows: a model that had learned from them could not be scored on them.
    """
    for batch in source_batches(source, fields, noun="Example"):
        texts = zip(*batch.named_texts(fields).values(), strict=True)
        gold = gold_labels(batch, known, mode)
        rows = zip(texts, gold, oracle_scores(batch, gold), batch.column("purpose"), strict=True)
        for row, (text, labels, scores, purpose) in enumerate(rows):
            if labels is not None and purpose != AUDIT:
                yield Labelled(text, labels, batch.place(row), scores)
