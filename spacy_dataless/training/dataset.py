"""The documents, counted once by workers and kept on disk, for the rounds to pass over."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.kernel.instructions import LANES
from spacy_dataless.kernel.rounds import add_to_classes, score_documents
from spacy_dataless.models.table import TermSpace
from spacy_dataless.parallel import Workers
from spacy_dataless.storage.spill import Spill, SpilledArray, SpilledMatrix
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.screening import both_ends, screen
from spacy_dataless.training.stored_texts import StoredTexts
from spacy_dataless.training.teachers import Teacher

Result = TypeVar("Result")

EMBEDDING = "sentence embedding"  # Stands among the fields, for the first field's embedding.
_SAMPLE_DOCUMENTS = 8000


@dataclass(frozen=True, eq=False)
class Shard:
    documents: np.ndarray  # Their positions in the corpus.
    features: Mapping[str, Any]  # By field: documents x terms, or x dimensions.
    evidence: Mapping[str, np.ndarray]  # By field: whether each document has anything in it.

    @property
    def usable(self) -> np.ndarray:
        return np.logical_or.reduce(list(self.evidence.values()))

    def scores(self, field: str, rows: np.ndarray, bias: np.ndarray) -> np.ndarray:
        """Documents x classes, by one field's features x classes. Without evidence they are 0."""
        features, evidence = self.features[field], self.evidence[field]
        rows = np.ascontiguousarray(rows, np.float32)
        assert rows.shape == (features.shape[1], len(bias))  # The kernel checks no bounds.
        if not issparse(features):
            return ((features @ rows + bias) * evidence[:, None]).astype(np.float32)
        scores, sums = np.empty((len(evidence), len(bias)), np.float32), np.empty(len(bias) + LANES)
        score_documents(*_arrays(features), rows, bias.astype(np.float64), evidence, sums, scores)
        return scores

    def where(self, chosen: np.ndarray) -> "Shard":
        features = {name: own[chosen] for name, own in self.features.items()}
        evidence = {name: own[chosen] for name, own in self.evidence.items()}
        return Shard(self.documents[chosen], features, evidence)


class Dataset:
    """The first `example_count` documents are the labelled examples.

    Of the others, near-copies and those in another language are set aside.
    """

    def __init__(
        self,
        documents: Iterable[tuple[str, ...]],
        field_names: Sequence[str],
        space: TermSpace,
        teacher: Teacher,
        *,
        example_count: int,
        class_count: int,
        encoder: Encoder | None,
        spill: Spill,
        workers: Workers,
        threads: Executor,
        may_be_rare: Callable[[str], bool] | None,
    ) -> None:
        self.example_count, self._threads = example_count, threads
        self._texts = texts = StoredTexts(documents, spill, class_count)
        screened = screen(
            texts, field_names, space, teacher, example_count, spill, workers, may_be_rare
        )
        self.fields, self.findings = screened.fields, screened.findings
        self.positions = np.flatnonzero(np.concatenate(screened.kept))  # In the source.
        self.given_count = len(texts) - example_count
        numbers = [number for number, kept in enumerate(screened.kept) if kept.any()]
        if not numbers:
            raise DatalessError(
                f"The corpus is not in the language {space.vocabulary.policy.text_lang!r}. Name "
                'its language, as in lang="de" or --lang de, or else "xx" for several.'
            )
        self._starts = np.cumsum([0, *(screened.kept[number].sum() for number in numbers)])
        self._features: list[dict[str, SpilledMatrix]] = []
        self._embeddings: list[SpilledArray] = []
        self._evidence = {name: np.empty(len(self), bool) for name in self.fields}
        # Statistics that need not be exact come from an even sample.
        stride = -(-len(self) // _SAMPLE_DOCUMENTS)
        sampled: dict[str, list[Any]] = defaultdict(list)
        taught = []
        for number, (start, stop) in zip(numbers, pairwise(self._starts), strict=True):
            positions, chosen = self.positions[start:stop], slice(-start % stride, None, stride)
            stored, own_texts = {}, []
            for place, (name, field) in enumerate(self.fields.items()):
                features = field.features(screened.counts(number, name))
                stored[name] = spill.matrix(features)
                self._evidence[name][start:stop] = field.evidence(features)
                sampled[name].append(features[chosen])
                without_boilerplate = field.vocabulary.without_boilerplate
                given = texts.column(place, positions[chosen])
                own_texts.append(without_boilerplate(list(map(both_ends, given))))
                if encoder is not None and not place:
                    embedded = encoder.encode(without_boilerplate(texts.column(0, positions)))
                    self._embeddings.append(spill.array(embedded))
                    sampled[EMBEDDING].append(embedded[chosen].copy())
            self._features.append(stored)
            taught.append(teacher.scores(list(map("\n".join, zip(*own_texts, strict=True)))))
        sample = {name: _stacked(blocks) for name, blocks in sampled.items()}
        self.sample = self._shard(np.arange(0, len(self), stride), sample)
        # For the sample's usable documents, from all fields together.
        self.teacher_scores = np.concatenate(taught)[self.sample.usable]

    def __len__(self) -> int:
        return int(self._starts[-1])

    @property
    def usable(self) -> np.ndarray:
        """For each document, whether it has anything in any field."""
        return np.logical_or.reduce(list(self._evidence.values()))

    def corpus_rows(self, documents: np.ndarray) -> np.ndarray:
        """Where they are in the corpus as it was given. The examples before it count below 0."""
        return self.positions[documents] - (len(self._texts) - self.given_count)

    def map(self, function: Callable[[Shard], Result]) -> Iterator[Result]:
        """In order, on threads: the array operations release the interpreter lock."""
        return self._threads.map(lambda n: function(self._read(n)), range(len(self._features)))

    def class_sums(self, membership: csr_array) -> dict[str, np.ndarray]:
        """By field, classes x features. `membership` is documents x classes."""
        totals = {
            name: np.zeros((membership.shape[1], features.shape[1]))
            for name, features in self.sample.features.items()
        }
        for number, (start, stop) in enumerate(pairwise(self._starts)):
            members = membership[start:stop]
            for name, features in self._read(number).features.items():
                if issparse(features):
                    add_to_classes(*_arrays(features), *_arrays(members), totals[name])
                else:
                    totals[name] += members.T @ features
        return {name: sums.astype(np.float32) for name, sums in totals.items()}

    def take(self, documents: np.ndarray) -> Shard:
        """These documents, in memory and in the dataset's order."""

        def part_of(number: int) -> Shard:
            shard = self._read(number)
            return shard.where(np.isin(shard.documents, documents))

        numbers = np.unique(self._starts.searchsorted(documents, "right") - 1)
        parts = list(self._threads.map(part_of, numbers))
        features = {
            name: _stacked([part.features[name] for part in parts]) for name in parts[0].features
        }
        return self._shard(np.concatenate([part.documents for part in parts]), features)

    def texts(self, documents: np.ndarray) -> list[tuple[str, ...]]:
        columns = (
            self._texts.column(n, self.positions[documents]) for n in range(len(self.fields))
        )
        return list(zip(*columns, strict=True))

    def scores(self, model: FieldRows, shard: Shard) -> np.ndarray:
        """Documents x classes. A field that a document lacks adds nothing."""
        parts = []
        for name, (rows, bias) in model.items():
            seen = rows if name == EMBEDDING else rows[self.fields[name].seen]
            parts.append(shard.scores(name, seen, bias))
        return np.array(parts).sum(axis=0, dtype=np.float64)

    def sample_scores(self, model: FieldRows) -> np.ndarray:
        return self.scores(model, self.sample)[self.sample.usable]

    def as_unlabelled(self) -> "Dataset":
        """The same documents, with the examples' texts as any others."""
        plain = copy(self)
        plain.example_count = 0
        return plain

    def _read(self, number: int) -> Shard:
        features = {
            name: matrix.read(len(self.fields[name].seen))
            for name, matrix in self._features[number].items()
        }
        if self._embeddings:
            features[EMBEDDING] = self._embedding(number)
        return self._shard(np.arange(*self._starts[number : number + 2]), features)

    def _shard(self, documents: np.ndarray, features: dict[str, Any]) -> Shard:
        evidence = {name: own[documents] for name, own in self._evidence.items()}
        if EMBEDDING in features:
            evidence[EMBEDDING] = next(iter(evidence.values()))
        return Shard(documents, features, evidence)

    def _embedding(self, number: int) -> np.ndarray:
        return self._embeddings[number].read().reshape(np.diff(self._starts)[number], -1)


def _arrays(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In the types that the kernel is compiled for."""
    offsets, ids = (np.asarray(each, np.int32) for each in (matrix.indptr, matrix.indices))
    return offsets, ids, np.asarray(matrix.data, np.float32)


def _stacked(blocks: list[Any]) -> Any:
    return vstack(blocks, format="csr") if issparse(blocks[0]) else np.concatenate(blocks)
