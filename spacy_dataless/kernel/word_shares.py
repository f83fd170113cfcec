"""From the shares of terms to the shares of the words that count as them."""

import numpy as np
from numba import float64, int32, int64

from spacy_dataless.kernel.compiling import compiled, filled, given

# The columns of an array of pairs: its span, and the words from its first up to its stop.
START, END, FIRST, STOP = PAIR_COLUMNS = range(4)
_NO_PAIR = -1
SHARE_DECIMALS = 10  # A word's share is rounded to so many, which are quick to write.


@compiled(*[given(int64)] * 2, given(int32), given(int32), given(int32), *[filled(int64)] * 2)
def find_cells(
    order: np.ndarray,
    stops: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    by_term: np.ndarray,
    cells: np.ndarray,
) -> None:
    """For each mention, the place of its term in a sparse matrix of texts x terms.

    In the given `order`, a text's mentions run up to its stop.
    """
    start = 0
    for text in range(len(stops)):
        for cell in range(offsets[text], offsets[text + 1]):
            by_term[columns[cell]] = cell
        for at in range(start, stops[text]):
            cells[order[at]] = by_term[terms[order[at]]]
        start = stops[text]


@compiled(*[given(int64)] * 3, given(float64), *[filled(int64, 2), filled(float64)] * 2)
def gather_spans(
    order: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    shares: np.ndarray,
    words: np.ndarray,
    word_shares: np.ndarray,
    pairs: np.ndarray,
    pair_shares: np.ndarray,
) -> tuple[int, int]:
    """Add up the shares of equal spans, and return the numbers of words and of pairs.

    The `order` is by end and then by length. Of the spans with one end, the shortest is the word.
    """
    word = pair = last_start = last_end = -1
    for at in order:
        start, end = starts[at], ends[at]
        if end != last_end:
            word += 1
            words[word, START], words[word, END], word_shares[word] = start, end, shares[at]
        elif start == words[word, START]:
            word_shares[word] += shares[at]
        elif start == last_start:
            pair_shares[pair] += shares[at]
        else:
            pair, first = pair + 1, word
            while first and words[first - 1, START] >= start:
                first -= 1
            pairs[pair, START], pairs[pair, END], pair_shares[pair] = start, end, shares[at]
            pairs[pair, FIRST], pairs[pair, STOP] = first, word + 1
        last_start, last_end = start, end
    return word + 1, pair + 1


@compiled(given(int64), float64, *[filled(int64, 2), filled(float64)] * 2, filled(int64))
def settle_pairs(
    order: np.ndarray,
    telling: float,
    words: np.ndarray,
    word_shares: np.ndarray,
    pairs: np.ndarray,
    pair_shares: np.ndarray,
    owners: np.ndarray,
) -> int:
    """Turn the words into spans that hold the pairs' shares too, and return their number.

    In the given `order`, each pair whose share is over `telling` times its words' own takes them
    in, if they are still free.
    """
    for word in range(len(owners)):
        owners[word] = _NO_PAIR
    for pair in order:
        own, is_free = 0.0, True
        for word in range(pairs[pair, FIRST], pairs[pair, STOP]):
            own, is_free = own + word_shares[word], is_free and owners[word] == _NO_PAIR
        if is_free and abs(pair_shares[pair]) > telling * abs(own):
            for word in range(pairs[pair, FIRST], pairs[pair, STOP]):
                owners[word] = pair
    for pair in range(len(order)):
        for word in range(pairs[pair, FIRST], pairs[pair, STOP]):
            word_shares[word] += pair_shares[pair] / (pairs[pair, STOP] - pairs[pair, FIRST])
    size = 0
    for word in range(len(owners)):
        owner = owners[word]
        if owner != _NO_PAIR and word > pairs[owner, FIRST]:
            word_shares[size - 1] += word_shares[word]
        else:
            source, row = (words, word) if owner == _NO_PAIR else (pairs, owner)
            words[size, START], words[size, END] = source[row, START], source[row, END]
            word_shares[size] = word_shares[word]
            size += 1
    return size
