"""From words' terms to a sparse matrix of texts x terms.

A tally has a place for each term, after a few spare ones. Every loop leaves it as it found it.
"""

import numpy as np
from numba import boolean, float32, int32, int64, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, helper
from spacy_dataless.kernel.instructions import either
from spacy_dataless.kernel.terms import FOREIGN_WORD, OWN_WORD, TERM_SHIFT
from spacy_dataless.kernel.words import CODE, KIND, PART, SECOND, TEXT_END

# "No term" is counted too, which spares a branch; in several places, so that no sum waits.
SPARE_PLACES = 8
_FEWEST_FOREIGN_WORDS, _WORDS_FOR_EACH_FOREIGN = 2, 12


def empty_tally(term_count: int) -> np.ndarray:
    tally = np.zeros(SPARE_PLACES + term_count, np.float32)
    tally[:SPARE_PLACES] = 1
    return tally


@helper
def add_count(
    tally: np.ndarray, term: int, count: float, row: int, ids: np.ndarray, size: int
) -> int:
    """List the term, unless it is -1 or listed already. Return the size of the list."""
    place = uint64(either(term >= 0, term + SPARE_PLACES, row & SPARE_PLACES - 1))
    before, ids[uint64(size)] = tally[place], term
    tally[place] = before + count
    return size + (before <= 0)


@helper
def take_counts(
    tally: np.ndarray, ids: np.ndarray, counts: np.ndarray, begin: int, end: int
) -> None:
    for at in range(uint64(begin), uint64(end)):
        place = uint32(ids[at] + SPARE_PLACES)
        counts[at], tally[place] = tally[place], 0


@compiled(
    filled(int32, 2),
    int64,
    int64,
    filled(float32),
    filled(int32),
    filled(int32),
    filled(float32),
    filled(boolean),
)
def count_terms(
    words: np.ndarray,
    core: int,
    foreign_kinds: int,
    tally: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
    foreign: np.ndarray,
) -> int:
    """Fill the matrix, and return its size.

    A name's parts count if they are among the first `core` terms and the name is not; the codes
    of other parts are cleared. A text in another language gets an empty row.
    """
    size = row = int64(0)
    offsets[0] = 0
    for text in range(len(foreign)):
        begin, first_row, parts, own, strange, whole = size, row, 0, 0, 0, int64(0)
        while True:
            code, kind = int64(words[uint64(row), CODE]), words[uint64(row), KIND]
            term = (code >> TERM_SHIFT) - 1
            if not kind & (PART | TEXT_END):
                own, whole = own + (code & OWN_WORD), term
                strange += (code & FOREIGN_WORD | kind & foreign_kinds) != 0
            elif kind == TEXT_END:
                break
            else:
                parts += 1
                if 0 <= whole < core or not 0 <= term < core:
                    words[uint64(row), CODE], term = 0, -1
            size = add_count(tally, term, 1.0, row, ids, size)
            size = add_count(tally, int64(words[uint64(row), SECOND]), 1.0, row, ids, size)
            row += 1
        take_counts(tally, ids, counts, begin, size)
        foreign[text] = (
            (strange >= _FEWEST_FOREIGN_WORDS)
            & (strange > own)
            & (strange * _WORDS_FOR_EACH_FOREIGN >= row - first_row - parts)
        )
        size, row = begin if foreign[text] else size, row + 1
        offsets[text + 1] = size
    return size
