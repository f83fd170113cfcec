"""From the documents as given to counts of those worth learning from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.models.table import TermSpace
from spacy_dataless.parallel import Workers
from spacy_dataless.progress import progress_bar
from spacy_dataless.storage.spill import Spill, SpilledMatrix
from spacy_dataless.training import near_copies
from spacy_dataless.training.boilerplate import find_boilerplate
from spacy_dataless.training.fields import (
    CountedTexts,
    Field,
    FieldCounter,
    count_texts,
)
from spacy_dataless.training.record import ANOTHER_LANGUAGE, NEAR_COPIES
from spacy_dataless.training.stored_texts import StoredTexts
from spacy_dataless.training.teachers import Teacher

_SAMPLED_TEXTS, _END_CHARACTERS = 8000, 3000
# With more of the examples in other languages than this, the user means the model to read them.
_FOREIGN_EXAMPLES = 0.05


@dataclass(frozen=True)
class Screened:
    fields: dict[str, Field]
    kept: list[np.ndarray]  # For each shard, whether training learns from each document.
    matrices: list[dict[str, SpilledMatrix]]
    findings: dict[str, Any]  # For the record.

    def counts(self, shard: int, name: str) -> csr_array:
        return self.matrices[shard][name].read(len(self.fields[name].columns))[self.kept[shard]]


def screen(
    texts: StoredTexts,
    names: Sequence[str],
    space: TermSpace,
    teacher: Teacher,
    example_count: int,
    spill: Spill,
    workers: Workers,
    may_be_rare: Callable[[str], bool] | None,
) -> Screened:
    counters, share_with_boilerplate = {}, 0.0
    for number, name in enumerate(names):
        vocabulary, share = _field_vocabulary(
            texts, number, space.vocabulary, teacher, example_count
        )
        counters[name] = FieldCounter(space, vocabulary)
        share_with_boilerplate = max(share_with_boilerplate, share)
    matrices, foreign, signed = [], [], []
    vocabularies = [counter.vocabulary for counter in counters.values()]
    with progress_bar("Counting", unit="documents", total=len(texts)) as bar:
        for counted in workers.map(_count_shard, texts.encoded_shards(), vocabularies):
            pairs = zip(counters.items(), counted, strict=True)
            matrices.append({name: spill.matrix(to.renumber(own)) for (name, to), own in pairs})
            foreign.append(np.logical_or.reduce([own.foreign for own in counted]))
            signed.append(near_copies.shortened(np.minimum.reduce([o.signatures for o in counted])))
            bar.update(len(foreign[-1]))
    copies = near_copies.are_copies(*map(np.concatenate, zip(*signed, strict=True)))
    are_foreign, unlabelled = np.concatenate(foreign), np.arange(len(texts)) >= example_count
    cuts = np.cumsum(texts.sizes)[:-1]
    kept = np.split(~(unlabelled & (are_foreign | copies)), cuts)
    for shard, own, own_copies in zip(matrices, kept, np.split(copies, cuts), strict=True):
        for name, counter in counters.items():
            counter.add(shard[name].read(len(counter))[own], own_copies[own])
    findings = {
        "set_aside": {
            NEAR_COPIES: int(np.sum(unlabelled & copies & ~are_foreign)),
            ANOTHER_LANGUAGE: int(np.sum(unlabelled & are_foreign)),
        },
        "with_boilerplate": round(share_with_boilerplate * len(texts)),
    }
    fields = {name: counter.finish(may_be_rare) for name, counter in counters.items()}
    return Screened(fields, kept, matrices, findings)


def _field_vocabulary(
    texts: StoredTexts, field: int, known: Vocabulary, teacher: Teacher, example_count: int
) -> tuple[Vocabulary, float]:
    """The known terms, with this field's boilerplate; and the share of the texts that have any."""
    policy = known.policy
    examples = texts.column(field, np.arange(min(example_count, _SAMPLED_TEXTS)))
    if examples and known.are_foreign(examples).sum() > _FOREIGN_EXAMPLES * len(examples):
        policy = replace(policy, foreign_words=frozenset(), latin_only=False)
    # At random, since a footer may come with every second text.
    chosen = np.random.default_rng(0).random(len(texts)) * len(texts) < _SAMPLED_TEXTS
    sample = list(map(both_ends, texts.column(field, np.flatnonzero(chosen))))
    shingles, share = find_boilerplate(sample, policy, teacher)
    return known.extended(policy=policy, boilerplate=shingles), share


def both_ends(text: str) -> str:
    """Enough of a sampled text to judge it by, and to hold its greeting and its footer."""
    return (
        text
        if len(text) < 2 * _END_CHARACTERS
        else f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    )


def _count_shard(known: Sequence[Vocabulary], shard: list[np.ndarray]) -> list[CountedTexts]:
    return [count_texts(*pair) for pair in zip(known, shard, strict=True)]
