"""Choosing the terms that have a vector and no concepts: stop words, pairs and negated words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_dataless.features.analyzer import STOP_MARK
from spacy_dataless.features.context import JOINER, NEGATED
from spacy_dataless.features.vectorizer import CHARACTERS_AT_ONCE, Vocabulary
from spacy_dataless.features.words import encoded
from spacy_dataless.grouping import grouped
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, KIND, PART, SIGNS


@dataclass(frozen=True)
class ContextRule:
    most_pairs: int = 30_000
    fewest_mentions: int = 5  # Of a pair.
    most_negated: int = 6000  # The commonest terms can be negated.
    idf: float = 1.0  # Of a stop word or a pair. A negated word has its own.


RULE = ContextRule()


def choose_context_terms(
    vocabulary: Vocabulary, idf: np.ndarray, passages: Sequence[str]
) -> tuple[list[str], np.ndarray]:
    """The terms, and their idf. Those of `vocabulary` must come commonest first."""
    policy = vocabulary.policy
    spelled = (word for word in sorted(policy.stop_words) if word.isalpha())
    stop_words = [STOP_MARK + word for word in (*spelled, *SIGNS)]
    both = vocabulary.extended(stop_words)
    terms, ids = list(both.ids), []
    for group in grouped(passages, len, CHARACTERS_AT_ONCE):
        rows = both.read(encoded(group)).rows
        ids.append((rows[rows[:, KIND] & PART == 0, CODE].astype(np.int64) >> TERM_SHIFT) - 1)
    sequence = np.concatenate(ids)
    adjacent = (sequence[:-1] * len(terms) + sequence[1:])[
        np.minimum(sequence[:-1], sequence[1:]) >= 0
    ]
    keys, mentions = np.unique(adjacent, return_counts=True)
    chosen = np.argsort(-mentions, kind="stable")[: RULE.most_pairs]
    halves = np.divmod(keys[chosen[mentions[chosen] >= RULE.fewest_mentions]], len(terms))
    plain = stop_words + [terms[a] + JOINER + terms[b] for a, b in zip(*halves, strict=True)]
    if not policy.negating_terms:
        return plain, np.full(len(plain), RULE.idf, np.float32)
    negatable = [*stop_words, *terms[: min(RULE.most_negated, len(idf))]]
    context = [*plain, NEGATED, *(NEGATED + JOINER + term for term in negatable)]
    own = idf[: RULE.most_negated]
    return context, np.concatenate([np.full(len(context) - len(own), RULE.idf, np.float32), own])
