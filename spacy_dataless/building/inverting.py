"""From weighted articles to each term's strongest concepts, a block of terms at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_rows
from spacy_dataless.index.postings import Postings, even_blocks
from spacy_dataless.parallel import Workers
from spacy_dataless.progress import track
from spacy_dataless.ranking import strongest_in_rows
from spacy_dataless.storage.spill import Spill


@dataclass(frozen=True)
class PruningRule:
    concepts_per_term: int = 1000  # A term keeps its strongest.
    neighbour_weight: float = 0.55  # Of concepts that are near a term, beside those that use it.
    # There, an article of so few terms has half the weight, or stubs would lead every list.
    stub_terms: int = 70


RULE = PruningRule()
_BLOCK_WEIGHTS = 1 << 21
_ENTRY = np.dtype([("term", np.int32), ("concept", np.int32), ("weight", np.float32)])


def invert(
    articles: Iterable[csr_array],
    frequencies: np.ndarray,
    spill: Spill,
    workers: Workers,
    neighbours: Callable[[int, int], csr_array] | None = None,
) -> tuple[Postings, np.ndarray]:
    """The postings, and each term's share of all weight.

    `articles` come as concepts x terms. `neighbours` gives, for a range of terms, concepts that
    are about them without using them.
    """
    blocks = list(even_blocks(np.concatenate([[0], np.cumsum(frequencies)]), _BLOCK_WEIGHTS))
    cuts = [0, *(last for _, last in blocks)]
    buckets = [spill.array(np.empty(0, _ENTRY)) for _ in blocks]
    mass = np.zeros(len(frequencies))
    concept_count = 0
    for weights in articles:
        if neighbours is not None:
            lengths = np.diff(weights.indptr)
            weights.data *= (lengths / (lengths + RULE.stub_terms)).repeat(lengths)
        by_term = weights.tocsc()
        entries = np.empty(by_term.nnz, _ENTRY)
        entries["term"] = np.repeat(np.arange(len(mass), dtype=np.int32), np.diff(by_term.indptr))
        entries["concept"] = by_term.indices + concept_count
        entries["weight"] = by_term.data
        np.add.at(mass, weights.indices, weights.data.astype(np.float64))
        for bucket, (start, stop) in zip(buckets, pairwise(by_term.indptr[cuts]), strict=True):
            bucket.append(entries[start:stop])
        concept_count += weights.shape[0]

    tasks = (
        (bucket.read(), block, concept_count, neighbours and neighbours(*block))
        for bucket, block in zip(buckets, blocks, strict=True)
    )
    pruned = track(workers.map(_encode_block, tasks), "Pruning", unit="blocks", total=len(blocks))
    return _joined(pruned, spill), (mass / mass.sum()).astype(np.float32)


def _encode_block(block: tuple[np.ndarray, tuple[int, int], int, csr_array | None]) -> Postings:
    entries, (first, last), concept_count, neighbours = block
    content = (entries["weight"], (entries["term"] - first, entries["concept"]))
    matrix = csr_array(content, shape=(last - first, concept_count))
    matrix = strongest_in_rows(matrix, RULE.concepts_per_term)
    if neighbours is not None:
        # Neighbours sharpen a row's peak, so the root can afford to flatten the rest.
        matrix = unit_rows(matrix.sqrt()) + RULE.neighbour_weight * unit_rows(neighbours)
        matrix = strongest_in_rows(matrix, RULE.concepts_per_term)
    return Postings.encode(matrix)


def _joined(blocks: Iterator[Postings], spill: Spill) -> Postings:
    first = next(blocks)
    gaps, steps = spill.array(first.gaps), spill.array(first.steps)
    offsets, peaks = [first.offsets], [first.peaks]
    for block in blocks:
        gaps.append(block.gaps)
        steps.append(block.steps)
        offsets.append(block.offsets[1:] + offsets[-1][-1])
        peaks.append(block.peaks)
    return Postings(
        np.concatenate(offsets),
        gaps.mapped(),
        steps.mapped(),
        np.concatenate(peaks),
        first.concept_count,
    )
