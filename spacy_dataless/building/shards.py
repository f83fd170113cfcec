"""The first step of a build, done by workers: one shard of articles becomes term counts."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building.distill import passages_of
from spacy_dataless.building.pages import ArticleShard
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy, is_topical
from spacy_dataless.features.foreign import noticing_other_languages
from spacy_dataless.features.languages import require_segmented
from spacy_dataless.features.vectorizer import Vocabulary

_EARLY_WORDS = 100_000
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 20, 300


@dataclass(frozen=True)
class CountedShard:
    """Its matrices are over its own `terms`."""

    terms: list[str]
    spellings: list[str]
    titles: list[str]
    own: np.ndarray
    title_counts: csr_array
    text_counts: csr_array
    redirect_targets: np.ndarray  # As `title_keys` gives them.
    redirect_counts: csr_array
    passages: list[str]
    early_words: list[str]  # The first distinct ones, among which are the commonest.


class ShardSettings(NamedTuple):
    policy: TermPolicy
    is_guess: bool  # Whether nothing named the language.
    with_passages: bool


def count_shard(settings: ShardSettings, shard: ArticleShard) -> CountedShard:
    policy, is_guess, with_passages = settings
    pages = shard.read()
    vocabulary = Vocabulary(policy, grows=True)
    titles = [article.title for article in pages.articles]
    texts = [article.text for article in pages.articles]
    sample = [text[:_SAMPLED_CHARACTERS] for text in texts[:: 1 + len(texts) // _SAMPLED_TEXTS]]
    require_segmented((word for _, word in policy.words(" ".join(sample))), policy.lang)
    noticing = Vocabulary(noticing_other_languages(policy))
    if is_guess and 2 * noticing.are_foreign(sample).sum() > len(sample):
        raise DatalessError("The articles are not in English. Name their language: --lang de.")
    texts += titles + [redirect.title for redirect in pages.redirects]
    counts = vocabulary.count(texts)
    terms = list(vocabulary.ids)
    topical = [position for position, term in enumerate(terms) if is_topical(term)]
    counts = counts[:, topical]
    articles = len(titles)
    return CountedShard(
        terms=[terms[position] for position in topical],
        spellings=[vocabulary.spellings[position] for position in topical],
        titles=titles,
        own=np.array([article.own for article in pages.articles], bool),
        title_counts=counts[articles : 2 * articles],
        text_counts=counts[:articles],
        redirect_targets=title_keys(redirect.target for redirect in pages.redirects),
        redirect_counts=counts[2 * articles :],
        passages=list(passages_of(pages.articles)) if with_passages else [],
        early_words=vocabulary.lookup.stemmed[:_EARLY_WORDS],
    )


def title_keys(titles: Iterable[str]) -> np.ndarray:
    """Hashes, which take a tenth of the memory of millions of titles."""
    encoded = (title.encode(errors="replace") for title in titles)
    digests = b"".join(hashlib.blake2b(title, digest_size=8).digest() for title in encoded)
    return np.frombuffer(digests, np.uint64)
