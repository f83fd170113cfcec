"""The runs of tokens that may be phrases: names, runs of content words, and noun chunks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_dataless.lexicon.runs import Runs, count_each, positions
from spacy_dataless.lexicon.seeds import Seed
from spacy_dataless.lexicon.tokens import BREAK, Tokens
from spacy_dataless.lexicon.words import COMMON, HYPHENS, NAME, OTHER, Words


@dataclass(frozen=True)
class PhraseRule:
    longest_phrase: int = 8  # In tokens.
    longest_piece: int = 4  # Of a run that never recurs.
    share_beside_seeds: float = 0.02  # Of its uses, for a word to bound phrases.
    fewest_together: int = 3  # A stop word joins two names that come together so often,
    alone_per_together: int = 3  # and once for every so many mentions of the rarer one.


RULE = PhraseRule()
# fmt: off
_PARTICLES = {
    "of", "upon", "de", "del", "della", "di", "da", "do", "dos", "du", "des", "la", "le",
    "van", "von", "der", "den", "al", "el", "bin", "ibn",
}
# fmt: on


def find_candidates(tokens: Tokens, words: Words, seeds: list[Seed]) -> Runs:
    """Noun chunks in the parsed texts, and runs of one kind of word in the others."""
    kinds = sorted({seed.kind for seed in seeds})
    found = _noun_chunks(tokens, words)
    found = found[np.isin(words.kinds[found.starts], kinds)]
    for kind in kinds:
        mentions = [seed.mentions for seed in seeds if seed.kind == kind]
        runs = find_names(words, mentions) if kind == NAME else _common_phrases(words, mentions)
        if tokens.parsed.any():
            texts = np.searchsorted(tokens.text_starts, runs.starts, side="right") - 1
            runs = runs[~tokens.parsed[texts]]
        found += runs
    return found[found.lengths <= RULE.longest_phrase]


def find_names(words: Words, seeds: Sequence[Runs] = ()) -> Runs:
    """Capitalised sequences, with the particles of "Leonardo da Vinci" and "Isle of Man"."""
    inside = words.kinds == NAME
    if seeds:  # "Visit Peru" and "Visit Chile" show that "Visit" is no part of a name.
        leading = _neighbours(words, [mentions.starts - 1 for mentions in seeds])
        inside &= ~(leading & words.only_opens)[words.ids]
    runs = Runs.where(inside)
    gaps = runs.ends[:-1]
    before = np.flatnonzero(
        (runs.starts[1:] == gaps + 1) & words.among(_PARTICLES)[words.ids[gaps]]
    )
    gaps = gaps[before]
    # A particle that is also a stop word ("King of France") binds only parts that keep together.
    alone = count_each(runs.keys(words.ids))
    together = count_each(Runs(runs.starts[before], runs.ends[before + 1]).keys(words.ids))
    rarer = np.minimum(alone[before], alone[before + 1])
    cohesive = (together >= RULE.fewest_together) & (RULE.alone_per_together * together >= rarer)
    inside[gaps[cohesive | ~words.is_stop[words.ids[gaps]]]] = True
    return Runs.where(inside)


def _common_phrases(words: Words, seeds: list[Runs]) -> Runs:
    """Runs of content words. One that never recurs gives way to its ends, if those do."""
    runs = _content_runs(words, seeds)
    keys = runs.keys(words.ids)
    recurs = count_each(keys) > 1
    known = np.unique(keys[recurs])
    found = runs[recurs | (runs.lengths == 1)]
    rest = runs[~recurs & (runs.lengths > 1)]
    found_end = np.zeros((2, len(rest)), dtype=bool)
    for length in range(RULE.longest_piece, 0, -1):
        heads, tails = Runs(rest.starts, rest.starts + length), Runs(rest.ends - length, rest.ends)
        for pieces, done in zip((heads, tails), found_end, strict=True):
            tried = np.flatnonzero(~done & (rest.lengths > length))
            hits = tried[_are_among(pieces[tried].keys(words.ids), known)]
            done[hits] = True
            found += pieces[hits]
    return found + rest[~found_end.any(axis=0) & (rest.lengths <= RULE.longest_piece)]


def _content_runs(words: Words, seeds: list[Runs]) -> Runs:
    """Runs of lower-case content words, cut where the seeds show that a phrase starts or ends.

    If "severe" comes before two seeds and "spreads" after two, they bound other phrases too.
    """
    inside = words.kinds == COMMON
    cuts = _neighbours(words, [mentions.starts - 1 for mentions in seeds])[words.ids[:-1]]
    cuts |= _neighbours(words, [mentions.ends for mentions in seeds])[words.ids[1:]]
    is_hyphen = words.among(HYPHENS)[words.ids]
    bound = inside[:-1] & inside[1:] & (~cuts | is_hyphen[:-1] | is_hyphen[1:])
    return Runs(positions(inside[1:] & ~bound) + 1, positions(inside[:-1] & ~bound) + 1)


def _neighbours(words: Words, beside_seeds: list[np.ndarray]) -> np.ndarray:
    """(words,): whether each stands beside two seeds or more, and not just by chance."""
    beside = [words.ids[of_seed] for of_seed in beside_seeds]
    seeds = np.bincount(np.concatenate(list(map(np.unique, beside))), minlength=len(words.texts))
    times = np.bincount(np.concatenate(beside), minlength=len(words.texts))
    return (seeds > 1) & (words.is_stop | (times >= RULE.share_beside_seeds * words.counts))


def _are_among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.append(ordered, np.uint64(0))[np.searchsorted(ordered, keys)] == keys


def _noun_chunks(tokens: Tokens, words: Words) -> Runs:
    """The chunks without the determiners, numbers and marks that lead them."""
    starts, ends = tokens.noun_chunks.astype(np.int32).T
    while (leading := (starts < ends) & (words.kinds[starts] == OTHER)).any():
        starts[leading] += 1
    chunks = Runs(starts, ends)[starts < ends]
    breaks = np.flatnonzero(words.ids == BREAK)
    return chunks[np.searchsorted(breaks, chunks.starts) == np.searchsorted(breaks, chunks.ends)]
