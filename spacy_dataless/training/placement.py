"""Where labelled examples stand in the dataset.

An example that is a text of the corpus keeps its place there. The rounds then see the same
documents whether it was given at the start, or was an oracle's answer later.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from spacy_dataless.features.words import decoded, encoded
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.storage.spill import Spill
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.documents import Labelled
from spacy_dataless.training.stored_texts import StoredTexts


class Placement:
    """The `leading` examples come first, and then the corpus."""

    def __init__(self, examples: Sequence[Labelled], corpus: Iterable[tuple[str, ...]]) -> None:
        self._examples, self._corpus = examples, corpus
        self._stored: StoredTexts | None = None
        self._in_corpus: dict[int, int] = {}  # From an example's number to its position there.

    @property
    def leading(self) -> list[Labelled]:
        return [each for n, each in enumerate(self._examples) if n not in self._in_corpus]

    def find_in_corpus(self, spill: Spill) -> None:
        """This keeps the corpus on disk, since it may be readable only once."""
        self._stored = StoredTexts(self._corpus, spill)
        wanted = {as_stored(each.texts): n for n, each in enumerate(self._examples)}
        for position, texts in enumerate(self._rows()):
            if texts in wanted:
                self._in_corpus[wanted.pop(texts)] = position

    def texts(self) -> Iterator[tuple[str, ...]]:
        return chain((each.texts for each in self.leading), self._rows())

    def count(
        self, make_dataset: Callable[[Encoder | None], Dataset], encoder: Encoder | None
    ) -> tuple[Dataset, dict[int, Labelled]]:
        """The dataset of `texts`, and the examples by their position in it."""
        dataset = None
        if self._in_corpus:
            dataset = make_dataset(None)  # Encoding is too slow to risk doing twice.
            # Only leading examples are never set aside, as near-copies or for their language.
            if not np.isin(self._positions(), dataset.positions).all():
                self._in_corpus, dataset = {}, None
        if dataset is None or encoder is not None:
            dataset = make_dataset(encoder)
        documents = dataset.positions.searchsorted(self._positions()).tolist()
        return dataset, dict(zip(documents, self._examples, strict=True))

    def _positions(self) -> list[int]:
        """Of the examples, among `texts`."""
        count = len(self._examples) - len(self._in_corpus)
        leading = iter(range(count))
        return [
            count + self._in_corpus[n] if n in self._in_corpus else next(leading)
            for n in range(len(self._examples))
        ]

    def _rows(self) -> Iterable[tuple[str, ...]]:
        return self._corpus if self._stored is None else self._stored


def as_stored(texts: Sequence[str]) -> tuple[str, ...]:
    """As training stores texts, in which half an emoji is a question mark."""
    return tuple(decoded(encoded(texts)))
