"""The passages, short lines and fields that recur in the texts of a corpus."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_dataless.features.words import Words
from spacy_dataless.kernel.phrases import SHINGLE_WORDS, segment_keys, shingle_keys, word_keys
from spacy_dataless.kernel.words import END, HAS_DIGIT, KIND, START, TEXT_END


@dataclass(frozen=True)
class RecurrenceRule:
    # A passage recurs in at least so many distinct texts, by how many there are: 1% of a large
    # corpus, but a tenth of a small one, in which a turn of phrase soon reaches 1%.
    corpus_sizes: tuple[int, ...] = (50, 150, 1500, 1_000_000)
    fewest_texts: tuple[int, ...] = (5, 15, 15, 10_000)
    long_passage: int = 8  # With fewer words, it must be a line or a sentence of its own.
    long_values: float = 0.1  # For each short one, in a field whose values can be passed over.


RULE = RecurrenceRule()
SHINGLE, SEGMENT, ANY_VALUE = range(3)  # What a key stands for. The last is of one field.
_BREAKS = np.frombuffer(b"\n\r.!?:|*#=_>\xff", np.uint8)


class Mentions(NamedTuple):
    keys: np.ndarray
    starts: np.ndarray  # Among the rows of words.
    stops: np.ndarray
    kinds: np.ndarray


class Recurring:
    """What recurs in some texts. `words` has no parts of names, and copies of a text count once."""

    def __init__(self, words: Words) -> None:
        self.words, self.owners = words, words.text_numbers()
        self.is_end = words.rows[:, KIND] == TEXT_END
        self.first_rows = self.owners.searchsorted(np.arange(self.owners[-1] + 1))
        self._keys = np.empty(len(words.rows), np.uint64)
        word_keys(*words, self._keys)
        sums = np.add.reduceat(self._keys, self.first_rows)
        self._is_distinct = np.zeros(len(sums), bool)
        self._is_distinct[np.unique(sums, return_index=True)[1]] = True
        self.text_count = int(self._is_distinct.sum())
        shingles, segments = self._recurring(self._shingles()), self._recurring(self._segments())
        self.mentions = Mentions(*map(np.concatenate, zip(shingles, segments, strict=True)))
        self.in_passage = self._passages(shingles) | self.covered(segments.starts, segments.stops)
        self._segment_edges = np.r_[segments.starts, segments.stops]

    def holders(self, mentions: Mentions) -> np.ndarray:
        """The text that each is in."""
        return self.owners[mentions.stops - 1]

    def phrases(self, chosen: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Where each run of the chosen words starts, and its text. A segment is a run by itself."""
        is_edge = np.diff(chosen, prepend=False, append=False)
        is_edge[self._segment_edges] = True
        edges, (text, rows) = np.flatnonzero(is_edge), self.words
        starts, stops = (own[chosen[edges[:-1]]] for own in (edges[:-1], edges[1:]))
        content, spans = text.tobytes(), np.c_[rows[starts, START], rows[stops - 1, END]].tolist()
        return starts, [content[start:end].decode(errors="ignore") for start, end in spans]

    def commonness(self) -> np.ndarray:
        """For each word, how often it stands beside the same neighbour, on the commoner side."""
        is_counted, keys = self._is_distinct[self.owners] & ~self.is_end, self._keys
        pairs = np.zeros(len(keys) - 1, np.int64)
        at = np.flatnonzero(is_counted[:-1] & is_counted[1:])
        pairs[at] = _rough_counts(keys[at] * np.uint64(3) + keys[at + 1])
        return np.maximum(np.r_[pairs, 0], np.r_[0, pairs])

    def _shingles(self) -> Mentions:
        keys = np.empty(len(self._keys) - SHINGLE_WORDS + 1, np.uint64)
        shingle_keys(self._keys, keys)
        # A shingle can open with the end of the text before.
        is_within = self.owners[1 : 1 + len(keys)] == self.owners[SHINGLE_WORDS - 1 :]
        # Boilerplate is prose. A run of numbers or codes is data, however often it recurs.
        plain = np.r_[0, np.cumsum(self.words.rows[:, KIND] & (HAS_DIGIT | TEXT_END) == 0)]
        starts = np.flatnonzero(is_within & (plain[SHINGLE_WORDS:] > plain[:-SHINGLE_WORDS]))
        return Mentions(keys[starts], starts, starts + SHINGLE_WORDS, np.full(len(starts), SHINGLE))

    def _segments(self) -> Mentions:
        keys = np.empty((len(self._keys), 2), np.uint64)
        segment_keys(*self.words, keys)
        bounds = np.flatnonzero(np.r_[True, keys[1:, 0] != keys[:-1, 0], True])
        starts, stops, keys = bounds[:-1], bounds[1:], keys[bounds[:-1]]
        # A field whose value is often long, such as "Message", may hold the text itself.
        is_long = (keys[:, 0] == 0) & ~self.is_end[starts]
        long_values = _counts_in(~keys[:-1, 0][is_long[1:]], keys[:, 1])
        keys[long_values > RULE.long_values * _counts_in(keys[:, 1], keys[:, 1]), 1] = 0
        segments, columns = np.nonzero(keys)
        return Mentions(
            keys[segments, columns], starts[segments], stops[segments], SEGMENT + columns
        )

    def _recurring(self, mentions: Mentions) -> Mentions:
        keys, holders, count = mentions.keys, self.holders(mentions), len(self._is_distinct)
        fewest = np.interp(self.text_count, RULE.corpus_sizes, RULE.fewest_texts)
        at = np.flatnonzero(self._is_distinct[holders])
        at = at[_rough_counts(keys[at]) >= fewest]  # A cheap count leaves few to sort.
        which = np.unique(keys[at], return_inverse=True)[1]
        pairs = np.unique(which * count + holders[at])
        at = at[np.bincount(pairs // count)[which] >= fewest]
        return Mentions(*(column[at] for column in mentions))

    def covered(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        opened, closed = (np.bincount(at, minlength=len(self.owners) + 1) for at in (starts, stops))
        return (opened - closed).cumsum()[:-1] > 0

    def _passages(self, shingles: Mentions) -> np.ndarray:
        """Whether each word is in a run of these shingles that is long, or stands on its own."""
        (text, rows), is_end = self.words, self.is_end
        starts, stops = runs(self.covered(shingles.starts, shingles.stops) & ~is_end)
        breaks = np.r_[0, np.isin(text, _BREAKS).cumsum()]
        # Whether a line or a sentence ends before each word. The word before can itself be a "?".
        last_letters = np.maximum(rows[:-1, END] - 1, rows[:-1, START])
        opens = np.r_[True, breaks[rows[1:, START]] > breaks[last_letters]] | is_end
        # Many texts open or close with one word, which is no part of the greeting or the footer.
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
        return self.covered(starts[kept | trimmed], stops[kept | trimmed])


def runs(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _rough_counts(keys: np.ndarray) -> np.ndarray:
    """For each key, how many share its first bits."""
    buckets = (keys >> np.uint64(64 - len(keys).bit_length() - 1)).astype(np.intp)
    return np.bincount(buckets)[buckets]


def _counts_in(population: np.ndarray, keys: np.ndarray) -> np.ndarray:
    ranked = np.sort(population)
    return ranked.searchsorted(keys, "right") - ranked.searchsorted(keys)
