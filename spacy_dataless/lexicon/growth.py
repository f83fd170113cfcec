"""Growing the categories from their seeds: by mutual bootstrapping, or by rote.

Mutual bootstrapping is Riloff and Jones's (1999): phrases score patterns, and patterns phrases.
By rote, a category is all that trusted patterns connect to its seeds.
"""

from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy import sparse

from spacy_dataless.lexicon.graph import PhraseGraph
from spacy_dataless.models.rote import UNKNOWN, RoteModel, fit_rote
from spacy_dataless.progress import progress_bar


@dataclass(frozen=True)
class PatternRule:
    unseen_phrases: int = 2  # Added to a pattern's phrases, so that a rare one is doubted.
    # What a pattern with a single member counts for. log2(1) would shut it out, and a small corpus
    # may have no other.
    lone_support: float = 0.1
    rivalry_power: int = 2  # Of the share of its known phrases that no rival category holds.


@dataclass(frozen=True)
class MutualRule:
    patterns_used: int = 1000  # A category's best, by which phrases are scored.
    phrases_a_round: int = 5  # A round adds up to so many,
    learned_per_new: int = 20  # or one for every so many that are already learned.
    lead_over_rivals: float = 1.2  # A phrase fits its category better than others by this factor,
    floor: float = 0.18  # and scores this share of what a typical recent member does.
    one_sided: float = 0.25  # The weight of a specific pattern on its own.
    vague: float = 0.25  # The weight of agreement in vague patterns alone.
    half_trust: float = 0.25  # Of a seed's evidence. With so much, a phrase is half believed.


@dataclass(frozen=True)
class RoteRule:
    patterns_a_round: int = 5  # At least so many become trusted,
    trusted_per_new: int = 20  # and one for every so many that already are.
    least_known_share: float = 0.2  # Of a trusted pattern's phrases, those in the category.


PATTERNS, MUTUAL, ROTE = PatternRule(), MutualRule(), RoteRule()


@dataclass
class Category:
    """A category's phrases in the order in which they joined, the seeds first."""

    members: list[int]
    kinds: set[int]
    n_seeds: int = field(init=False)
    rounds: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.n_seeds = len(self.members)
        self.rounds = [0] * self.n_seeds

    @property
    def n_learned(self) -> int:
        return len(self.members) - self.n_seeds

    @property
    def trust(self) -> np.ndarray:
        """(members,): 1 for a seed, and less the later a phrase joined, which anchors the rest."""
        return np.minimum(1, self.n_seeds / np.arange(1, len(self.members) + 1))

    def add(self, phrases: np.ndarray, round_number: int) -> None:
        self.members += phrases.tolist()
        self.rounds += [round_number] * len(phrases)


@dataclass(frozen=True)
class RankedPatterns:
    """The patterns that hold members of a category, best first."""

    patterns: np.ndarray
    scores: np.ndarray
    members: np.ndarray  # distinct phrases of the category that each holds
    rivals: np.ndarray  # the same for all other categories


def rank_patterns(graph: PhraseGraph, categories: list[Category]) -> list[RankedPatterns]:
    """Riloff's RlogF, (F / N) log2 F, discounted by the share that rival categories hold.

    F counts the category's phrases in a pattern and N all phrases, both as distinct phrases.
    """
    held = []
    for category in categories:
        rows = graph.counts[category.members]
        patterns, groups, members = np.unique(rows.indices, return_inverse=True, return_counts=True)
        trust = np.bincount(groups, np.repeat(category.trust, np.diff(rows.indptr)))
        held.append((patterns, members, trust))
    claimed = np.zeros(graph.counts.shape[1], dtype=np.int32)
    for patterns, members, _ in held:
        claimed[patterns] += members

    rankings = []
    for patterns, members, trust in held:
        precision = trust / (graph.breadths[patterns] + PATTERNS.unseen_phrases)
        support = np.maximum(np.log2(members), PATTERNS.lone_support)
        scores = precision * support * (members / claimed[patterns]) ** PATTERNS.rivalry_power
        order = best_first(scores)
        rivals = claimed[patterns] - members
        rankings.append(
            RankedPatterns(patterns[order], scores[order], members[order], rivals[order])
        )
    return rankings


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions by falling score; ties keep their order."""
    return np.argsort(-scores, kind="stable")


def grow_mutually(graph: PhraseGraph, categories: list[Category], size: int) -> None:
    """Add the few most reliable phrases to each category a round, up to `size` or until none is."""
    scorer = _Scorer(graph)
    kinds = graph.kinds
    eligible = [np.isin(kinds, list(category.kinds)) for category in categories]
    free = np.ones(len(kinds), dtype=bool)
    free[[phrase for category in categories for phrase in category.members]] = False

    with progress_bar("Learning", unit="phrases", total=size * len(categories)) as bar:
        for round_number in count(1):
            fits = [scorer.fit(ranked) for ranked in rank_patterns(graph, categories)]
            # A full category still competes, which keeps its phrases out of the others.
            best, second = np.zeros((2, len(kinds)), dtype=np.float32)
            for fit, allowed in zip(fits, eligible, strict=True):
                fit *= allowed
                second = np.maximum(second, np.minimum(best, fit))
                best = np.maximum(best, fit)
            undisputed = free & (best > MUTUAL.lead_over_rivals * second)

            added = 0
            for category, fit in zip(categories, fits, strict=True):
                candidates = np.flatnonzero(undisputed & (fit == best))
                chosen = _choose(category, candidates, scorer.confidence(fit, category), size)
                category.add(chosen, round_number)
                free[chosen] = False
                added += len(chosen)
            bar.update(added)
            if not added:
                return


def _choose(
    category: Category, candidates: np.ndarray, scores: np.ndarray, size: int
) -> np.ndarray:
    recent = category.members[category.n_seeds :][-MUTUAL.phrases_a_round :]
    ranked = candidates[best_first(scores[candidates])]
    wanted = min(
        size - category.n_learned,
        max(MUTUAL.phrases_a_round, category.n_learned // MUTUAL.learned_per_new),
    )
    ranked = ranked[:wanted]
    if not len(ranked):
        return ranked
    typical = np.median(scores[recent]) if recent else scores[ranked[0]]
    return ranked[scores[ranked] >= MUTUAL.floor * typical]


class _Scorer:
    def __init__(self, graph: PhraseGraph) -> None:
        self.graph = graph
        self.weights = _associations(graph.counts.tocsc())
        squares = np.zeros(graph.counts.shape[0], dtype=np.float32)
        np.add.at(squares, self.weights.indices, np.square(self.weights.data))
        self.squares = np.maximum(squares, np.float32(1e-9))

    def fit(self, ranked: RankedPatterns) -> np.ndarray:
        """(phrases,): the cosine between each phrase's patterns and a category's best.

        The two sides of the slot are views that should agree, so that one busy pattern cannot
        carry a phrase. A specific pattern counts a little on its own, and agreement in vague
        ones alone ("of ?x was") counts for little.
        """
        patterns, scores = (
            ranked.patterns[: MUTUAL.patterns_used],
            ranked.scores[: MUTUAL.patterns_used],
        )
        before, after = self.graph.windows[patterns].T > 0
        views = np.stack([before & ~after, after, self.graph.specific[patterns]], axis=1)
        unit = scores / (np.linalg.norm(scores) or 1)
        left, right, specific = (self.weights[:, patterns] @ np.float32(views * unit[:, None])).T
        agreement = np.sqrt(left * right)
        evidence = np.where(
            specific > 0, agreement + MUTUAL.one_sided * specific, MUTUAL.vague * agreement
        )
        return evidence / np.sqrt(self.squares)

    def confidence(self, fit: np.ndarray, category: Category) -> np.ndarray:
        """The fit, shrunk for phrases on which the corpus has less evidence than on the seeds."""
        prior = np.median(self.squares[category.members[: category.n_seeds]]) * MUTUAL.half_trust
        return fit * np.sqrt(self.squares / (self.squares + prior))


def _associations(counts: sparse.csc_array) -> sparse.csc_array:
    """Turn counts, in place, into log(1 + observed / expected) x log(1 + observed)."""
    of_phrase, of_pattern = counts.sum(axis=1), counts.sum(axis=0)
    lift = np.repeat(of_pattern.sum() / of_pattern, np.diff(counts.indptr))
    lift *= counts.data
    lift /= of_phrase[counts.indices]
    np.log1p(counts.data, out=counts.data)
    counts.data *= np.log1p(lift, out=lift)
    return counts


def grow_by_rote(graph: PhraseGraph, categories: list[Category], size: int) -> float:
    """Spread the seeds' labels through connected components, and return the error bound.

    With every pattern ("the ?x") a corpus is one component. So the graph starts without edges,
    and each round gains the best specific patterns that do not join two categories.
    """
    by_pattern, kinds = graph.counts.tocsc(), graph.kinds
    trusted = owners = np.zeros(0, dtype=np.int64)
    with progress_bar("Learning", unit="phrases", total=size * len(categories)) as bar:
        for round_number in count(1):
            before = len(trusted)
            for label, category in enumerate(categories):
                if category.n_learned == size:
                    continue
                ranked = rank_patterns(graph, categories)[label]
                share = ranked.members / graph.breadths[ranked.patterns]
                usable = (ranked.rivals == 0) & (share >= ROTE.least_known_share) & (share < 1)
                usable &= graph.specific[ranked.patterns] & ~np.isin(ranked.patterns, trusted)
                # Patterns can also meet in a phrase that no category lists.
                elsewhere = np.zeros(len(kinds), dtype=np.float32)
                elsewhere[by_pattern[:, trusted[owners != label]].indices] = 1
                usable[usable] = elsewhere @ by_pattern[:, ranked.patterns[usable]] == 0
                wanted = max(ROTE.patterns_a_round, len(trusted) // ROTE.trusted_per_new)
                new = ranked.patterns[usable][:wanted]
                trusted, owners = np.append(trusted, new), np.append(owners, [label] * len(new))

                links = by_pattern[:, trusted]
                reached = _reached(_fit(links, categories), label, links)
                reached = reached[~np.isin(reached, category.members)]
                reached = reached[np.isin(kinds[reached], list(category.kinds))]
                chosen = reached[: size - category.n_learned]
                category.add(chosen, round_number)
                bar.update(len(chosen))
            if len(trusted) == before:
                break
    return _fit(by_pattern[:, trusted], categories).error_bound()


def _fit(links: sparse.csc_array, categories: list[Category]) -> RoteModel:
    """The examples are each phrase on its own, labelled if it is a seed, and each link."""
    n_phrases = links.shape[0]
    phrases, patterns = links.nonzero()
    labels = np.full(n_phrases + len(phrases), UNKNOWN)
    for label, category in enumerate(categories):
        labels[category.members[: category.n_seeds]] = label
    return fit_rote(
        np.append(np.arange(n_phrases), phrases),
        np.append(np.full(n_phrases, UNKNOWN), patterns),
        labels,
    )


def _reached(model: RoteModel, label: int, links: sparse.csc_array) -> np.ndarray:
    """The phrases in undisputed components of one category, those with the most links first."""
    phrases, n_links = np.unique(links.indices, return_counts=True)
    phrases = phrases[best_first(n_links)]
    components = model.first_components[phrases]
    return phrases[(model.votes[components, label] > 0) & ~model.conflicts[components]]
