"""A look at a corpus's first texts, which are not read twice for it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, cast

from spacy_dataless.io.batch import Batch
from spacy_dataless.io.corpus import Corpus

_MOST_CHARACTERS = 8_000_000


class PeekedCorpus(Corpus):
    _begun: Iterator[Batch] | None = None

    def peek(self) -> list[str]:
        """The first texts. Of a pipe, only the first batch: the next may be long in coming."""
        rest, batches, size = self.batches(), [], 0
        for batch in rest:
            batches.append(batch)
            size += sum(map(len, batch.texts)) + 100 * len(batch)  # A row takes memory too.
            if size > _MOST_CHARACTERS or not self.repeatable:
                break
        self._begun = chain(batches, rest)
        return [text for batch in batches for text in batch.texts]

    def for_fields(self, fields: Sequence[str]) -> "PeekedCorpus":
        return cast(PeekedCorpus, super().for_fields(fields))

    @classmethod
    def of_examples(cls, *arguments: Any) -> "PeekedCorpus":  # type: ignore[override]
        return cast(PeekedCorpus, super().of_examples(*arguments))

    def batches(self) -> Iterator[Batch]:
        begun, self._begun = self._begun, None
        return begun or super().batches()
