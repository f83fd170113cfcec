"""A corpus as batches, and a bounded sample of it."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from scipy.sparse import csr_array

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.documents import Source, source_batches
from spacy_dataless.progress import progress_bar, track

SAMPLED_DOCUMENTS = 20_000
_SAMPLED_CHARACTERS = 4000
_DOCUMENTS_TO_SPELL_BY = 12


def read_batches(source: Source, fields: Collection[str], step: str) -> Iterator[Batch]:
    """The batches of anything that training reads, under a progress bar."""
    with progress_bar(step, unit="documents") as bar:
        for batch in source_batches(source, fields):
            if len(batch):
                yield batch
                bar.update(len(batch))


class Sample:
    """An even, repeatable sample of texts, each with its labels as positions."""

    def __init__(self) -> None:
        self.seen = 0
        self.items: list[tuple[str, Sequence[int]]] = []
        self._random = random.Random(0)

    def offer(self, texts: Sequence[str], labels: Sequence[Sequence[int]]) -> None:
        for text, own in zip(texts, labels, strict=True):
            self.seen += 1
            full = self.seen > SAMPLED_DOCUMENTS
            place = int(self._random.random() * self.seen) if full else len(self.items)
            if place < SAMPLED_DOCUMENTS:
                if len(text) > _SAMPLED_CHARACTERS:  # Without the word that the cut runs through.
                    text = text[:_SAMPLED_CHARACTERS].rsplit(" ", 1)[0]
                self.items[place : place + 1] = [(text, own)]

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.items]


def spellings(
    policy: TermPolicy, texts: Sequence[str], counts: csr_array, terms: Collection[int]
) -> dict[str, str]:
    """The usual word for each term, from a few of the texts that hold the given term ids."""
    holders = counts.tocsc()
    rows = {
        row
        for term in terms
        for row in holders.indices[slice(*holders.indptr[term : term + 2])][:_DOCUMENTS_TO_SPELL_BY]
    }
    if policy.bridges is not None:
        return _translated_spellings(policy, [texts[row] for row in sorted(rows)])
    words: Counter[str] = Counter()
    for row in track(sorted(rows), "Spelling words", unit="documents", total=len(rows)):
        words.update({word for _, word in policy.words(texts[row])})
    usual_last = sorted(words, key=lambda word: (words[word], word.islower(), -len(word), word))
    return {policy.term(word): word for word in usual_last}


def _translated_spellings(policy: TermPolicy, texts: Sequence[str]) -> dict[str, str]:
    """For each English term, the word that adds most to it."""
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for text in track(texts, "Spelling words", unit="documents", total=len(texts)):
        for word, pieces, may_be_name in policy.translate([text])[0]:
            for links in [{policy.unbridged.term(word): 1.0}] * may_be_name + pieces:
                for term, weight in links.items():
                    weights[term, word] += weight**2 / max(len(pieces), 1)
    return dict(sorted(weights, key=lambda pair: (weights[pair], pair)))
