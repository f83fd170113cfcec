"""The steps of a build, in order."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building.articles import article_shards, declared_language
from spacy_dataless.building.collection import Collection, ShardSettings, count_shard
from spacy_dataless.building.distill import PASSAGES, Neighbours, distil
from spacy_dataless.building.inverting import invert
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.merging import renumbered
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import weigh
from spacy_dataless.index.concepts import KIND, ConceptIndex, index_bundle
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.parallel import open_workers
from spacy_dataless.progress import showing_progress, track
from spacy_dataless.storage.bundle import is_intact_part
from spacy_dataless.storage.outputs import OutputFolder
from spacy_dataless.storage.spill import open_spill

DEFAULT_MAX_CONCEPTS = 200_000


def build_index(
    sources: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    lang: str | None = None,
    max_concepts: int | None = None,
    encoder: str | None = None,
    segmenter: str | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    force: bool = False,
) -> ConceptIndex:
    """Index the articles in `sources`, write the index to the folder `output`, and open it."""
    paths = [Path(path) for path in ([sources] if isinstance(sources, str | Path) else sources)]
    output = Path(output).expanduser()
    max_concepts = DEFAULT_MAX_CONCEPTS if max_concepts is None else max_concepts
    if max_concepts < 1:
        raise DatalessError(f"An index needs 1 concept or more, not {max_concepts}.")
    folder = checked_output(output, paths, force)
    lang = lang or declared_language(paths)
    policy = TermPolicy.for_language(lang or "en", segmenter)
    teacher = Encoder(encoder) if encoder else None
    if teacher:
        teacher.encode(["A wrong name should fail before the long work, not after it."])
    with (
        showing_progress(progress),
        folder.draft() as draft,
        open_spill(draft.parent) as spill,
        open_workers(processes, scheduler) as workers,
    ):
        settings = ShardSettings(policy, is_guess=lang is None, with_passages=teacher is not None)
        collection = Collection(workers.map(count_shard, article_shards(paths), settings), spill)
        concepts = collection.choose_concepts(max_concepts)
        kept, frequencies = collection.choose_terms(concepts)
        all_terms, all_words = list(collection.terms.ids), collection.terms.spellings()
        order = sorted(range(len(kept)), key=[all_terms[id_] for id_ in kept].__getitem__)
        kept, frequencies = kept[order], frequencies[order]
        terms, words = [all_terms[id_] for id_ in kept], [all_words[id_] for id_ in kept]
        idf = np.log((1 + len(concepts)) / frequencies).astype(np.float32)
        new_ids = np.full(len(all_terms), -1, np.int32)
        new_ids[kept] = np.arange(len(kept))

        def articles() -> Iterator[csr_array]:
            for counts in track(collection.concept_counts(concepts), "Weighing", unit="shards"):
                yield weigh(renumbered(counts, new_ids, len(kept)), idf)

        vocabulary = Vocabulary(policy, terms)
        vectors = neighbours = None
        if teacher:
            passages = collection.sample_passages(PASSAGES.most)
            weights = weigh(vocabulary.count(passages), idf)
            vectors = distil(teacher, passages, weights, words)
            neighbours = Neighbours(vectors, articles(), frequencies)
        postings, mass = invert(articles(), frequencies, spill, workers, neighbours)
        titles = [collection.titles[concept] for concept in concepts]
        forms = vocabulary.known_forms(collection.common_words())
        index_bundle(policy, terms, words, titles, idf, mass, postings, vectors, forms).write(draft)
    return ConceptIndex.open(output)


def checked_output(output: Path, sources: Sequence[Path], force: bool) -> OutputFolder:
    folder = OutputFolder(output, "an index", partial(is_intact_part, kind=KIND), force)
    folder.check(sources)
    return folder
