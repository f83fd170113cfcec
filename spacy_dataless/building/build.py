"""The steps of a build, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building import passages
from spacy_dataless.building.articles import article_shards, declared_language
from spacy_dataless.building.collection import Collection, ShardSettings, count_shard
from spacy_dataless.building.context_terms import choose_context_terms
from spacy_dataless.building.distill import Distillation, Neighbours, centred, distil
from spacy_dataless.building.inverting import invert
from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.context import slips_table
from spacy_dataless.features.merging import renumbered
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import weigh
from spacy_dataless.index.concepts import KIND, ConceptIndex, index_bundle, vector_parts
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.parallel import Workers, open_workers
from spacy_dataless.progress import showing_progress, track
from spacy_dataless.storage.bundle import Bundle, is_intact_part
from spacy_dataless.storage.outputs import OutputFolder
from spacy_dataless.storage.spill import Spill, open_spill

DEFAULT_MAX_CONCEPTS = 200_000


@dataclass(frozen=True)
class WordRule:
    """How many of the commonest words serve each purpose."""

    new_terms: int = 60_000  # They get a term though no article has them.
    slips: int = 30_000  # They are known with a typing slip.
    forms: int = 120_000  # The cache of spellings starts with them,
    capitalised_forms: int = 45_000  # and with these in a headline's form too.


RULE = WordRule()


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
    distillation = None
    if encoder:
        teacher = Encoder(encoder)
        teacher.trade_precision_for_speed()  # A wrong name fails here, before the long work.
        distillation = Distillation(lambda texts: centred(teacher.encode(texts)))
    with (
        showing_progress(progress),
        folder.draft() as draft,
        open_spill(draft.parent) as spill,
        open_workers(processes, scheduler) as workers,
    ):
        settings = ShardSettings(policy, is_guess=lang is None, with_passages=bool(encoder))
        collection = Collection(workers.map(count_shard, article_shards(paths), settings), spill)
        compile_index(collection, policy, max_concepts, distillation, spill, workers).write(draft)
    return ConceptIndex.open(output)


def compile_index(
    collection: Collection,
    policy: TermPolicy,
    max_concepts: int,
    distillation: Distillation | None,
    spill: Spill,
    workers: Workers,
) -> Bundle:
    concepts = collection.choose_concepts(max_concepts)
    listed = distillation.common_words if distillation else ()
    if distillation:
        policy = policy.with_context()
        sampled = distillation.passages or collection.sample_passages(passages.RULE.most)
        distillation = replace(distillation, passages=sampled)
    added = collection.add_words(listed[: RULE.new_terms], policy)
    is_kept, all_frequencies = collection.choose_terms(concepts)
    is_kept[added] = True
    kept, all_terms = np.flatnonzero(is_kept), list(collection.terms.ids)
    commonness = all_frequencies[kept].astype(np.float64).clip(min=1)
    if distillation and listed:  # "Thanks" is rare in an encyclopaedia, and says little.
        counts = Vocabulary(policy, [all_terms[id_] for id_ in kept]).count(sampled)
        in_passages = np.bincount(counts.indices, minlength=len(kept))
        in_passages = in_passages * commonness.sum() / in_passages.sum()
        commonness = np.maximum(commonness, in_passages.clip(max=len(concepts) / 2))
    # Common terms come first, so that their rows lie together in memory.
    order = sorted(range(len(kept)), key=lambda at: (-commonness[at], all_terms[kept[at]]))
    kept, spellings = kept[order], collection.terms.spellings()
    terms, words = [all_terms[id_] for id_ in kept], [spellings[id_] for id_ in kept]
    frequencies = all_frequencies[kept]
    idf = np.log((1 + len(concepts)) / commonness[order]).astype(np.float32)
    new_ids = np.full(len(all_terms), -1, np.int32)
    new_ids[kept] = np.arange(len(kept))

    def articles() -> Iterator[csr_array]:
        for counts in track(collection.concept_counts(concepts), "Weighing", unit="shards"):
            yield weigh(renumbered(counts, new_ids, len(kept)), idf)

    vocabulary, common = Vocabulary(policy, terms), [*listed] or collection.common_words()
    parts, neighbours = {}, None
    if distillation:
        folded = list(dict.fromkeys(map(str.lower, common)))[: RULE.slips]
        slips = slips_table(folded, vocabulary.lookup.find(list(map(policy.term, folded))))
        context, context_idf = choose_context_terms(vocabulary, idf, sampled)
        whole = vocabulary.extended(context, slips=slips)
        vectors = distil(distillation, whole, np.concatenate([idf, context_idf]), words)
        parts = vector_parts(vectors, context, context_idf, slips)
        neighbours = Neighbours(vectors.matrix[: len(terms)], articles(), frequencies)
    postings, mass = invert(articles(), frequencies, spill, workers, neighbours)
    titles = [collection.titles[concept] for concept in concepts]
    capitalised = map(str.capitalize, common[: RULE.capitalised_forms])
    forms = vocabulary.known_forms([*common[: RULE.forms], *capitalised])
    return index_bundle(policy, terms, words, titles, idf, mass, postings, forms, parts)


def checked_output(output: Path, sources: Sequence[Path], force: bool) -> OutputFolder:
    folder = OutputFolder(output, "an index", partial(is_intact_part, kind=KIND), force)
    folder.check(sources)
    return folder
