"""Articles as term counts, kept on disk, and the choice of concepts and terms among them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from spacy_dataless.building.pages import ArticleShard
from spacy_dataless.building.passages import passages_of
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy, is_topical
from spacy_dataless.features.foreign import noticing_other_languages
from spacy_dataless.features.languages import require_segmented
from spacy_dataless.features.merging import MergedTerms, renumbered
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.progress import progress_bar
from spacy_dataless.storage.spill import Spill, SpilledArray, SpilledMatrix


@dataclass(frozen=True)
class CollectionRule:
    title_repeats: int = 3  # A word of a title or a redirect counts as so many of the text's.
    fewest_articles: int = 3  # A term in fewer is rare.
    most_rare_terms: int = 100_000  # Rare terms are kept if there are no more than this.
    # The first words of the first shards show which are common.
    early_words: int = 100_000
    early_shards: int = 8


RULE = CollectionRule()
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
    redirect_targets: np.ndarray  # As `_title_keys` gives them.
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
        redirect_targets=_title_keys(redirect.target for redirect in pages.redirects),
        redirect_counts=counts[2 * articles :],
        passages=[text for each in pages.articles if with_passages for text in passages_of(each)],
        early_words=vocabulary.lookup.stemmed[: RULE.early_words],
    )


def _title_keys(titles: Iterable[str]) -> np.ndarray:
    """Hashes, which take a tenth of the memory of millions of titles."""
    encoded = (title.encode(errors="replace") for title in titles)
    digests = b"".join(hashlib.blake2b(title, digest_size=8).digest() for title in encoded)
    return np.frombuffer(digests, np.uint64)


class Collection:
    def __init__(self, shards: Iterable[CountedShard], spill: Spill) -> None:
        self.terms = MergedTerms()
        self.titles: list[str] = []
        self._passages: list[SpilledArray] = []
        self._passage_count = 0
        self._words = Counter[str]()
        self._counts: list[SpilledMatrix] = []
        self._redirects: list[tuple[SpilledArray, SpilledMatrix]] = []
        own, lengths = [np.zeros(0, bool)], [np.zeros(0, np.int32)]
        with progress_bar("Reading", unit="articles") as bar:
            for shard in shards:
                ids = self.terms.add(shard.terms, shard.spellings)
                counts = shard.text_counts + RULE.title_repeats * shard.title_counts
                self._counts.append(spill.matrix(renumbered(counts, ids, len(self.terms))))
                redirects = spill.matrix(renumbered(shard.redirect_counts, ids, len(self.terms)))
                self._redirects.append((spill.array(shard.redirect_targets), redirects))
                passages = "\0".join(shard.passages).encode(errors="replace")
                self._passages.append(spill.array(np.frombuffer(passages, np.uint8)))
                self._passage_count += len(shard.passages)
                if len(self._counts) <= RULE.early_shards:
                    self._words.update(shard.early_words)
                self.titles += shard.titles
                own.append(shard.own)
                lengths.append(np.diff(counts.indptr))
                bar.update(len(shard.titles))
        self._own, self._lengths = np.concatenate(own), np.concatenate(lengths)
        self._keys = _title_keys(self.titles)

    def choose_concepts(self, most: int) -> np.ndarray:
        """The user's own articles first; then those with most distinct terms and redirects."""
        targets = np.sort(np.concatenate([self._keys[:0], *(t.read() for t, _ in self._redirects)]))
        redirects = targets.searchsorted(self._keys, "right") - targets.searchsorted(self._keys)
        usefulness = self._lengths * (1 + np.log1p(redirects))
        ranked = np.lexsort((-usefulness, ~self._own))
        ranked = ranked[self._lengths[ranked] > 0]
        if not len(ranked):
            raise DatalessError(
                "The source has no articles with words to index. Give rows of title and text; "
                "from a Wikipedia dump, redirects, lists and stubs do not count."
            )
        return np.sort(ranked[:most])

    def concept_counts(self, concepts: np.ndarray) -> Iterator[csr_array]:
        """Concepts x terms, a shard at a time. A redirect's words count as the title's do."""
        aliases = self._alias_counts(concepts)
        first_article = 0
        for spilled in self._counts:
            start, stop = concepts.searchsorted([first_article, first_article + spilled.row_count])
            if stop > start:
                counts = spilled.read(len(self.terms))[concepts[start:stop] - first_article]
                more = aliases[start:stop]
                if more.nnz:
                    counts.sort_indices()
                    counts = counts + more
                yield counts
            first_article += spilled.row_count

    def choose_terms(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether to keep each term, and the number of concepts that has it."""
        frequencies = np.zeros(len(self.terms), np.int64)
        in_own, prominent = np.zeros((2, len(self.terms)), bool)
        own = self._own[concepts]
        for counts in self.concept_counts(concepts):
            np.add.at(frequencies, counts.indices, 1)
            from_own = np.repeat(own[: counts.shape[0]], np.diff(counts.indptr))
            in_own[counts.indices[from_own]] = True
            prominent[counts.indices[from_own & (counts.data >= RULE.title_repeats)]] = True
            own = own[counts.shape[0] :]
        kept = frequencies >= RULE.fewest_articles
        # Rare terms are noise in an encyclopaedia, but the point of a glossary.
        for candidates in (frequencies > 0, in_own, prominent):
            if np.count_nonzero(candidates & ~kept) <= RULE.most_rare_terms or not kept.any():
                kept |= candidates
                break
        return kept, frequencies

    def add_words(self, words: Iterable[str], policy: TermPolicy) -> np.ndarray:
        """Give each word a term, if it can have concepts, and return the terms' ids."""
        spellings: dict[str, str] = {}
        for word in words:
            is_plain = word.isalpha() or (len(word) == 1 and len(policy.words(word)) == 1)
            if is_plain and is_topical(term := policy.term(word)):
                spellings.setdefault(term, word)
        return self.terms.add(list(spellings), list(spellings.values()))

    def common_words(self) -> list[str]:
        return [word for word, _ in self._words.most_common()]

    def sample_passages(self, most: int) -> list[str]:
        stride = -(-self._passage_count // most)
        shards = (spilled.read().tobytes().decode().split("\0") for spilled in self._passages)
        return [passage for passages in shards for passage in passages[::stride]]

    def _alias_counts(self, concepts: np.ndarray) -> csr_array:
        order = np.argsort(self._keys[concepts], kind="stable")
        keys = self._keys[concepts][order]
        owners, words = [], []
        for spilled_targets, counts in self._redirects:
            targets = spilled_targets.read()
            places = keys.searchsorted(targets).clip(max=len(keys) - 1)
            found = np.flatnonzero(keys[places] == targets)
            owners.append(order[places[found]])
            words.append(counts.read(len(self.terms))[found])
        mentions = vstack(words, format="coo")
        aliases = csr_array(
            (mentions.data, (np.concatenate(owners)[mentions.row], mentions.col)),
            shape=(len(concepts), len(self.terms)),
        )
        aliases.data[:] = RULE.title_repeats  # Forty spellings of a name are not forty mentions.
        return aliases
