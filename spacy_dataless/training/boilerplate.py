"""Finding footers, templates and quoted boilerplate: passages that say nothing of their texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.features.words import Words, encoded
from spacy_dataless.kernel.phrases import SHINGLE_WORDS, shingle_keys, word_keys
from spacy_dataless.kernel.words import END, HAS_DIGIT, KIND, PART, START, TEXT_END
from spacy_dataless.training.teachers import Teacher


@dataclass(frozen=True)
class BoilerplateRule:
    # A passage recurs in at least so many distinct texts, by how many there are: 1% of a large
    # corpus, but a tenth of a small one, in which a turn of phrase soon reaches 1%.
    corpus_sizes: tuple[int, ...] = (50, 150, 1500, 1_000_000)
    fewest_texts: tuple[int, ...] = (5, 15, 15, 10_000)
    long_passage: int = 8  # With fewer words, it must be a line or a sentence of its own.
    # A form letter has no more words of its own in a row. Nor does their best score reach this
    # share of its passages', as a product's name does and a sender's does not.
    longest_slot: int = 3
    clear_share: float = 0.5
    form_share: float = 0.25  # Or else it has under this share of a usual text's own words,
    usual_words: int = 24  # of which at most this many count.
    # Beside a passage, one with under this share of its mentions counts as the text's own words.
    layer_share: float = 0.6
    most_layers: int = 4
    # A passage is content, such as a legal formula, if the rest of its texts point to the same
    # labels: by this mean cosine, and by this many standard errors.
    content_cosine: float = 0.15
    content_errors: float = 3.0
    # Or if they get the very same label this often, as in a corpus of one huge class.
    same_label_share: float = 0.7
    everywhere: float = 0.9  # But one in this share of the texts cannot set any class apart.


RULE = BoilerplateRule()
_BREAKS = np.frombuffer(b"\n\r.!?:|*#=_>\xff", np.uint8)


class _Shingles(NamedTuple):
    """Each mention of one that recurs."""

    spans: np.ndarray  # mentions x its words' rows
    holders: np.ndarray  # The text that each is in.
    frequencies: np.ndarray  # How many mentions its shingle has.


def find_boilerplate(
    texts: Sequence[str], policy: TermPolicy, teacher: Teacher
) -> tuple[np.ndarray | None, float]:
    """The keys of its shingles, if any, and the share of the texts that hold one.

    Form letters have none: their wording is all that they say.
    """
    words = policy.find_words(encoded(texts))
    whole = Words(words.text, words.rows[words.rows[:, KIND] & PART == 0])
    if len(whole.rows) < SHINGLE_WORDS * RULE.fewest_texts[0]:
        return None, 0
    owners, word_hashes = whole.text_numbers(), np.empty(len(whole.rows), np.uint64)
    word_keys(*whole, word_hashes)
    sums = np.add.reduceat(word_hashes, _firsts(owners))
    distinct = np.zeros(len(sums), bool)
    distinct[np.unique(sums, return_index=True)[1]] = True
    places, keys = _recurring_shingles(whole, word_hashes, owners, distinct)
    spans, holders = places[:, None] + np.arange(SHINGLE_WORDS), owners[places + 1]
    in_passage = _passages(whole, spans)
    if not in_passage.any():
        return None, 0
    shingles, which, mentions = np.unique(keys, return_inverse=True, return_counts=True)
    commonness = _commonness(word_hashes, distinct[owners] & (whole.rows[:, KIND] != TEXT_END))
    counted, agreement, same = _judged(
        whole, _Shingles(spans, holders, mentions[which]), in_passage, commonness, teacher
    )
    times = np.bincount(which, counted)
    mean = np.bincount(which, agreement) / times.clip(min=1)
    error = np.sqrt(np.bincount(which, agreement**2)) / times.clip(min=1)
    is_content = (mean > RULE.content_cosine) & (mean > RULE.content_errors * error)
    is_content |= np.bincount(which, same) > RULE.same_label_share * times
    chosen = (2 * times > mentions) & (times >= RULE.fewest_texts[0])
    chosen &= ~is_content | (mentions > RULE.everywhere * distinct.sum())
    if not chosen.any():
        return None, 0
    return shingles[chosen], len(np.unique(holders[chosen[which]])) / len(texts)


def _judged(
    words: Words,
    shingles: _Shingles,
    in_passage: np.ndarray,
    commonness: np.ndarray,
    teacher: Teacher,
) -> np.ndarray:
    """For each mention: whether its text has more to say, and if so how far the two agree.

    A text's commonest passages are judged first, against all the rest. So a footer is known by the
    form letters above it, and these are then known by having nothing else.
    """
    owners, is_end = words.text_numbers(), words.rows[:, KIND] == TEXT_END
    frequencies, is_taken = np.zeros(len(owners), np.int64), is_end.copy()
    np.maximum.at(frequencies, shingles.spans, shingles.frequencies[:, None])
    findings = np.zeros((3, len(shingles.holders)))
    for _ in range(RULE.most_layers):
        if not (left := frequencies * (in_passage & ~is_taken)).any():
            break
        floors = RULE.layer_share * np.maximum.reduceat(left, _firsts(owners))[owners]
        is_taken |= (layer := left > floors)
        cosines, same_label, is_clear = _beside_the_rest(words, layer, ~is_taken, teacher)
        has_more = ~_form_letters(is_taken, commonness < floors, owners, is_clear)
        at = np.flatnonzero((layer | is_end)[shingles.spans].all(axis=1))
        findings[:, at] = (has_more * [has_more, cosines, same_label])[:, shingles.holders[at]]
    return findings


def _recurring_shingles(
    words: Words, keys: np.ndarray, owners: np.ndarray, distinct: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts, and its key. Only the `distinct` texts have any."""
    shingles = np.empty(len(keys) - SHINGLE_WORDS + 1, np.uint64)
    shingle_keys(keys, shingles)
    fewest = np.interp(distinct.sum(), RULE.corpus_sizes, RULE.fewest_texts)
    # A shingle can open with the end of the text before, so it is in its second word's text.
    holders = owners[1 : 1 + len(shingles)]
    places = np.flatnonzero((holders == owners[SHINGLE_WORDS - 1 :]) & distinct[holders])
    # Boilerplate is prose. A run of numbers or codes is data, however often it recurs.
    plain = np.r_[0, np.cumsum(words.rows[:, KIND] & (HAS_DIGIT | TEXT_END) == 0)]
    places = places[plain[places + SHINGLE_WORDS] > plain[places]]
    # A cheap count leaves few to sort.
    places = places[_rough_counts(shingles[places]) >= fewest]
    which = np.unique(shingles[places], return_inverse=True)[1]
    pairs = np.unique(which * len(distinct) + holders[places])
    places = places[np.bincount(pairs // len(distinct))[which] >= fewest]
    return places, shingles[places]


def _rough_counts(keys: np.ndarray) -> np.ndarray:
    """For each key, how many share its first bits."""
    buckets = (keys >> np.uint64(64 - len(keys).bit_length() - 1)).astype(np.intp)
    return np.bincount(buckets)[buckets]


def _commonness(keys: np.ndarray, is_counted: np.ndarray) -> np.ndarray:
    """For each word, how often it stands beside the same neighbour, on the commoner side."""
    pairs, at = np.zeros(len(keys) - 1, np.int64), np.flatnonzero(is_counted[:-1] & is_counted[1:])
    pairs[at] = _rough_counts(keys[at] * np.uint64(3) + keys[at + 1])
    return np.maximum(np.r_[pairs, 0], np.r_[0, pairs])


def _passages(words: Words, spans: np.ndarray) -> np.ndarray:
    """Whether each word is in a run of recurring shingles that is long, or stands on its own."""
    text, rows = words
    is_end = rows[:, KIND] == TEXT_END
    covered = np.zeros(len(rows), bool)
    covered[spans] = True
    starts, stops = _runs(covered & ~is_end)
    breaks = np.r_[0, np.isin(text, _BREAKS).cumsum()]
    # Whether a line or a sentence ends before each word. The word before can itself be a "?".
    last_letters = np.maximum(rows[:-1, END] - 1, rows[:-1, START])
    opens = np.r_[True, breaks[rows[1:, START]] > breaks[last_letters]] | is_end
    # Many texts open or close with the same word, which is no part of the greeting or the footer.
    bounds = np.flatnonzero(opens)
    firsts, lasts = (
        bounds[bounds.searchsorted(starts)],
        bounds[bounds.searchsorted(stops, "right") - 1],
    )
    initials = text[rows[:, START]]
    opens[:-1] |= (
        (initials[:-1] >= ord("A"))
        & (initials[:-1] <= ord("Z"))
        & (rows[:-1, END] - rows[:-1, START] > 1)
        & (initials[1:] >= ord("a"))
    )
    kept = (stops - starts >= RULE.long_passage) | (opens[starts] & opens[stops])
    sizes = lasts - firsts + is_end[firsts - 1] + is_end[lasts]  # As a shingle counts words.
    trimmed = ~kept & (sizes >= SHINGLE_WORDS)
    starts, stops = np.where(trimmed, firsts, starts), np.where(trimmed, lasts, stops)
    kept |= trimmed
    edges = np.zeros(len(rows), np.int8)
    edges[starts[kept]], edges[stops[kept]] = 1, -1
    return edges.cumsum() > 0


def _form_letters(
    is_taken: np.ndarray, is_own: np.ndarray, owners: np.ndarray, rest_is_clear: np.ndarray
) -> np.ndarray:
    """For each text, whether it has next to nothing besides its passages and set phrases."""
    starts, stops = _runs(~is_taken)
    count, before = owners[-1] + 1, np.r_[0, is_own.cumsum()]
    sizes = before[stops] - before[starts]
    own = np.bincount(owners[starts], sizes, count)
    free = np.bincount(owners[starts], sizes > RULE.longest_slot, count) > 0
    # By words and not by texts, so that a flood of form letters does not set what is usual.
    ranked = np.sort(own)
    usual = min(ranked[ranked.cumsum().searchsorted(ranked.sum() / 4)], RULE.usual_words)
    return (own <= RULE.form_share * usual) | ~(free | rest_is_clear)


def _beside_the_rest(
    words: Words, in_passage: np.ndarray, in_rest: np.ndarray, teacher: Teacher
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each text, its passages' scores beside the rest's.

    That is their cosine, whether they share a winner, and whether the rest has a clear one.
    """
    passages, rests = (teacher.scores(words.texts_without(~own)) for own in (in_passage, in_rest))
    has_passage, has_rest = passages.any(axis=1), rests.any(axis=1)
    best = passages.argmax(axis=1)
    same = (best == rests.argmax(axis=1)) & (passages.max(axis=1) > 0) & (rests.max(axis=1) > 0)
    is_clear = has_rest & (rests.max(axis=1) > RULE.clear_share * passages.max(axis=1))
    usual = rests.sum(axis=0) / max(has_rest.sum(), 1)
    passages, rests = passages - usual, rests - usual
    if rests.shape[1] > 1:
        passages, rests = (each - each.mean(axis=1, keepdims=True) for each in (passages, rests))
    cosines = (unit_vectors(passages) * unit_vectors(rests)).sum(axis=1)
    return cosines * (has_passage & has_rest), same, is_clear


def _firsts(owners: np.ndarray) -> np.ndarray:
    return owners.searchsorted(np.arange(owners[-1] + 1))


def _runs(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return edges[::2], edges[1::2]
