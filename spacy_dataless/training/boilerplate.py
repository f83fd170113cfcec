"""Finding footers, greetings and form fields: passages that say nothing of their texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.features.words import Words, encoded
from spacy_dataless.kernel.phrases import LONGEST_SEGMENT, SHINGLE_WORDS
from spacy_dataless.kernel.words import KIND, PART
from spacy_dataless.training.recurring import ANY_VALUE, SHINGLE, Recurring, runs
from spacy_dataless.training.teachers import Teacher


@dataclass(frozen=True)
class BoilerplateRule:
    fewest_texts: int = 5  # That hold a passage, and have more to say.
    longest_slot: int = 3  # A form letter has no more words of its own in a row,
    # and has them in over so many places, or their best score is under this share of its
    # passages'. A product's name above a footer is neither.
    few_slots: int = 2
    clear_share: float = 0.5
    form_share: float = 0.25  # Or it has under this share of a usual text's own words,
    usual_words: int = 24  # of which at most this many count.
    # Beside a passage, one with under this share of its mentions counts as the text's own words.
    layer_share: float = 0.6
    most_layers: int = 6
    # A passage is content, such as a legal formula, if the rest of its texts point to the same
    # labels: by this mean cosine, and by this many standard errors.
    content_cosine: float = 0.15
    content_errors: float = 2.0
    # Or if they get the very same label this often, as in a corpus of one huge class.
    same_label_share: float = 0.7
    content_overlap: float = 0.2  # Or if so many of its mentions hold a field that is content.
    everywhere: float = 0.9  # But one in this share of the texts cannot set any class apart.


RULE = BoilerplateRule()
_PHRASES_AT_ONCE = 8000


def find_boilerplate(
    texts: Sequence[str], policy: TermPolicy, teacher: Teacher
) -> tuple[np.ndarray | None, float]:
    """The keys of its shingles and segments, if any, and the share of the texts that hold one.

    Form letters have none: their wording is all that they say.
    """
    words = policy.find_words(encoded(texts))
    whole = Words(words.text, words.rows[words.rows[:, KIND] & PART == 0])
    if len(whole.rows) < SHINGLE_WORDS * RULE.fewest_texts:
        return None, 0
    recurring = Recurring(whole)
    if not recurring.in_passage.any():
        return None, 0
    all_keys, starts, stops, kinds = recurring.mentions
    keys, which, counts = np.unique(all_keys, return_inverse=True, return_counts=True)
    counted, agreement, same = _judged(recurring, counts[which], teacher)
    times = np.bincount(which, counted)
    mean = np.bincount(which, agreement) / times.clip(min=1)
    error = np.sqrt(np.bincount(which, agreement**2)) / times.clip(min=1)
    is_content = (mean > RULE.content_cosine) & (mean > RULE.content_errors * error)
    is_content |= np.bincount(which, same) > RULE.same_label_share * times
    is_content &= np.bincount(which, kinds != ANY_VALUE) <= RULE.everywhere * recurring.text_count
    at = is_content[which] & (kinds != SHINGLE)
    before = np.r_[0, recurring.covered(starts[at], stops[at]).cumsum()]
    is_content |= np.bincount(which, before[stops] > before[starts]) > RULE.content_overlap * counts
    chosen = (2 * times > counts) & (times >= RULE.fewest_texts) & ~is_content
    if not chosen.any():
        return None, 0
    holders = recurring.holders(recurring.mentions)[chosen[which]]
    return keys[chosen], len(np.unique(holders)) / len(texts)


def _judged(recurring: Recurring, counts: np.ndarray, teacher: Teacher) -> np.ndarray:
    """For each mention: whether its text has more to say, and if so how far the two agree.

    A text's commonest passages are judged first, against all the rest. So a footer is known by the
    form letters above it, and these are then known by having nothing else.
    """
    owners, is_end, in_passage = recurring.owners, recurring.is_end, recurring.in_passage
    (_, starts, stops, _), holders = recurring.mentions, recurring.holders(recurring.mentions)
    frequencies, is_taken = np.zeros(len(owners), np.int64), is_end.copy()
    for offset in range(LONGEST_SEGMENT):
        np.maximum.at(frequencies, np.minimum(starts + offset, stops - 1), counts)
    commonness, findings = recurring.commonness(), np.zeros((3, len(holders)))
    for _ in range(RULE.most_layers):
        if not (left := frequencies * (in_passage & ~is_taken)).any():
            break
        floors = RULE.layer_share * np.maximum.reduceat(left, recurring.first_rows)[owners]
        is_taken |= (layer := left > floors)
        is_own = commonness < floors
        # Where a text has a body, its other passages say nothing about this one.
        has_body = ~_form_letters(in_passage | is_end, is_own, owners, False)
        rest = ~is_taken & ~(in_passage & has_body[owners])
        firsts, phrases = recurring.phrases(layer)
        rests = teacher.scores(recurring.words.texts_without(~rest))
        cosines, same_label, peaks = _beside_the_rest(phrases, owners[firsts], rests, teacher)
        is_faint = rests.max(axis=1)[owners[firsts]] <= RULE.clear_share * peaks
        is_clear = rests.any(axis=1) & (np.bincount(owners[firsts], is_faint, len(rests)) == 0)
        has_more = ~_form_letters(is_taken, is_own, owners, is_clear)
        outside = np.r_[0, np.cumsum(~layer & ~is_end)]
        at = np.flatnonzero(outside[starts] == outside[stops])
        at = at[has_more[holders[at]]]
        own = firsts.searchsorted((starts[at] + stops[at] - 1) // 2, "right") - 1
        findings[:, at] = np.ones(len(at)), cosines[own], same_label[own]
    return findings


def _form_letters(
    is_taken: np.ndarray, is_own: np.ndarray, owners: np.ndarray, rest_is_clear: np.ndarray | bool
) -> np.ndarray:
    """For each text, whether it has next to nothing besides its passages and set phrases."""
    starts, stops = runs(~is_taken)
    count, before = owners[-1] + 1, np.r_[0, is_own.cumsum()]
    sizes = before[stops] - before[starts]
    own = np.bincount(owners[starts], sizes, count)
    free = np.bincount(owners[starts], sizes > RULE.longest_slot, count) > 0
    free |= rest_is_clear & (np.bincount(owners[starts], sizes > 0, count) <= RULE.few_slots)
    # By words and not by texts, so that a flood of form letters does not set what is usual.
    ranked = np.sort(own)
    usual = min(ranked[ranked.cumsum().searchsorted(ranked.sum() / 4)], RULE.usual_words)
    return (own <= RULE.form_share * usual) | ~free


def _beside_the_rest(
    phrases: list[str], holders: np.ndarray, rests: np.ndarray, teacher: Teacher
) -> np.ndarray:
    """Each phrase's scores beside those of its text's rest.

    That is their cosine, whether they share a winner, and the phrase's best score.
    """
    usual, found = rests.sum(axis=0) / max(rests.any(axis=1).sum(), 1), []
    for start in range(0, len(phrases), _PHRASES_AT_ONCE):
        span = slice(start, start + _PHRASES_AT_ONCE)
        pair = np.array([teacher.scores(phrases[span]), rests[holders[span]]])
        peaks, winners, has_view = pair.max(axis=2), pair.argmax(axis=2), pair.any(axis=2)
        pair -= usual
        if len(usual) > 1:
            pair -= pair.mean(axis=2, keepdims=True)
        cosines = unit_vectors(pair).prod(axis=0).sum(axis=1) * has_view.all(axis=0)
        found.append([cosines, (winners[0] == winners[1]) & (peaks > 0).all(axis=0), peaks[0]])
    return np.hstack(found)
