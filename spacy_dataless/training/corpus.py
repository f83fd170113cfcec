"""The documents, counted once by workers and kept on disk, for the rounds to pass over."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from spacy_dataless.dense.encoder import Encoder
from spacy_dataless.errors import DatalessError
from spacy_dataless.grouping import grouped
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.table import Table
from spacy_dataless.parallel import Workers
from spacy_dataless.progress import progress_bar
from spacy_dataless.storage.spill import Spill, SpilledArray, SpilledMatrix
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.training.fields import CountedTexts, FieldCounter, count_texts

Result = TypeVar("Result")

EMBEDDING = "sentence embedding"  # Stands among the fields, for the first field's embedding.
_SHARD_CHARACTERS = 4_000_000
_SHARD_DOCUMENTS, _SHARD_SCORES = 25_000, 4_000_000
_SAMPLE_DOCUMENTS = 8000


@dataclass(frozen=True, eq=False)
class Shard:
    documents: np.ndarray  # Their positions in the corpus.
    features: Mapping[str, Any]  # By field: documents x terms, or x dimensions.
    evidence: Mapping[str, np.ndarray]  # By field: whether each document has anything in it.

    @property
    def usable(self) -> np.ndarray:
        return np.logical_or.reduce(list(self.evidence.values()))


class TrainingCorpus:
    """The first `example_count` documents are the labelled examples."""

    def __init__(
        self,
        documents: Iterable[tuple[str, ...]],
        field_names: Sequence[str],
        teacher: Table,
        *,
        example_count: int,
        class_count: int,
        encoder: Encoder | None,
        spill: Spill,
        workers: Workers,
        threads: Executor,
    ) -> None:
        self.example_count, self._threads = example_count, threads
        self._embeddings: list[SpilledArray] = []
        vocabulary = teacher.vocabulary
        counters = {name: FieldCounter(teacher) for name in field_names}
        shard_size = max(100, min(_SHARD_DOCUMENTS, _SHARD_SCORES // class_count))
        groups = grouped(
            documents, lambda texts: sum(map(len, texts)), _SHARD_CHARACTERS, shard_size
        )
        if encoder is not None:
            groups = self._embedded(groups, encoder, spill)
        shards: list[dict[str, SpilledMatrix]] = []
        with progress_bar("Counting", unit="documents") as bar:
            for counted in workers.map(_count_group, groups, vocabulary):
                pairs = zip(counters.items(), counted, strict=True)
                shards.append({name: spill.matrix(to.add(texts)) for (name, to), texts in pairs})
                bar.update(counted[0].counts.shape[0])
        self._starts = np.cumsum([0, *(shard[field_names[0]].row_count for shard in shards)])
        if not len(self):
            raise DatalessError("The corpus is empty. Give one with texts in it.")
        self.fields = {name: each.finish(example_count > 0) for name, each in counters.items()}

        # Statistics that need not be exact come from an even sample.
        stride = -(-len(self) // _SAMPLE_DOCUMENTS)
        sampled: dict[str, list[csr_array]] = {name: [] for name in field_names}
        self._features: list[dict[str, SpilledMatrix]] = [{} for _ in shards]
        for shard, features, start in zip(shards, self._features, self._starts, strict=False):
            for name, field in self.fields.items():
                counts = shard[name].read(len(counters[name]))
                features[name] = spill.matrix(field.features(counts))
                sampled[name].append(counts[-start % stride :: stride])
        counts_of = {name: vstack(blocks, format="csr") for name, blocks in sampled.items()}
        self._sample_counts = {
            name: counts[:, : len(vocabulary)] for name, counts in counts_of.items()
        }
        sample = {name: self.fields[name].features(counts) for name, counts in counts_of.items()}
        if encoder is not None:
            blocks = [
                self._embedding(n)[-at % stride :: stride].copy()
                for n, at in enumerate(self._starts[:-1])
            ]
            sample[EMBEDDING] = np.concatenate(blocks)
        self.sample = self._shard(np.arange(0, len(self), stride), sample)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def map(self, function: Callable[[Shard], Result]) -> Iterator[Result]:
        """In order, on threads: the array operations release the interpreter lock."""
        return self._threads.map(lambda n: function(self._read(n)), range(len(self._features)))

    def class_sums(self, membership: csr_array) -> dict[str, np.ndarray]:
        """By field, classes x features. `membership` is documents x classes."""

        def sums_in(shard: Shard) -> dict[str, Any]:
            members = membership[shard.documents].T.tocsr()
            return {name: members @ features for name, features in shard.features.items()}

        totals: dict[str, np.ndarray] = {}
        for sums in self.map(sums_in):
            for name, part in sums.items():
                totals[name] = totals.get(name, np.zeros(part.shape, np.float32)) + part
        return totals

    def teacher_scores(self, teacher: Classifier) -> np.ndarray:
        """The sample's labels-only scores, from all fields together."""
        first, *others = self._sample_counts.values()
        return teacher.tables[TEXT].score(sum(others, first))[0]

    def _read(self, number: int) -> Shard:
        features = {
            name: matrix.read(len(self.fields[name].seen))
            for name, matrix in self._features[number].items()
        }
        if self._embeddings:
            features[EMBEDDING] = self._embedding(number)
        return self._shard(np.arange(*self._starts[number : number + 2]), features)

    def _shard(self, documents: np.ndarray, features: dict[str, Any]) -> Shard:
        evidence = {name: field.evidence(features[name]) for name, field in self.fields.items()}
        if EMBEDDING in features:
            evidence[EMBEDDING] = next(iter(evidence.values()))
        return Shard(documents, features, evidence)

    def _embedding(self, number: int) -> np.ndarray:
        return self._embeddings[number].read().reshape(np.diff(self._starts)[number], -1)

    def _embedded(
        self, groups: Iterator[list[tuple[str, ...]]], encoder: Encoder, spill: Spill
    ) -> Iterator[list[tuple[str, ...]]]:
        for group in groups:
            self._embeddings.append(spill.array(encoder.encode([texts[0] for texts in group])))
            yield group


def _count_group(known: Vocabulary, group: list[tuple[str, ...]]) -> list[CountedTexts]:
    return [count_texts(known, texts) for texts in zip(*group, strict=True)]
