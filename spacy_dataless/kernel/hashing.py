"""Hashes of words, and tables from hashes to small numbers.

A slot is one 64-bit number: the top of a hash, and the value below it. So a thread that reads
while another writes sees a whole entry or none, and no lock is needed.
"""

from collections.abc import Sequence

import numpy as np
from numba import int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.instructions import WINDOW, eight_bytes, either, prefetch

ABSENT = -1
VALUE_BITS = 26
PADDED = WINDOW + 16  # Spaces after a text, so that a loop can read beyond its last word.
PADDING = b" " * PADDED
# Neither byte occurs in UTF-8. One follows each text; the other parts words and takes no room.
TEXT_BREAK, WORD_BREAK = b"\xff", b"\xfe"
LOWER_CASE = 0x2020202020202020  # Set on ASCII letters and digits, these bits fold their case.
# A cache looks at a few slots and then overwrites. An exact table is never more than half full.
CACHE_PROBES, EXACT_PROBES = 8, 1 << 30

_VALUE = np.uint64(2**VALUE_BITS - 1)
_MULTIPLIER, _SHIFT = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


@helper
def mixed(key: np.uint64) -> np.uint64:
    key = (key ^ key >> _SHIFT) * _MULTIPLIER
    return key ^ key >> _SHIFT


@helper
def pair_key(first: int, second: int) -> np.uint64:
    """The key of two terms' ids, of which the first may be -1. It is never 0, an empty slot."""
    return mixed(uint64(first + 2 << 32 | second))


@helper
def _with_block(key: np.uint64, block: np.uint64) -> np.uint64:
    block *= _MULTIPLIER
    return (key ^ (block ^ block >> _SHIFT) * _MULTIPLIER) * _MULTIPLIER


@helper
def word_key(text: np.ndarray, start: int, end: int, folding: int) -> np.uint64:
    """MurmurHash64A with the seed 1. Saved files hold these keys, so it can never change."""
    key = uint64(1) ^ uint64(end - start) * _MULTIPLIER
    while end - start >= 16:
        key = _with_block(key, eight_bytes(text, start) | uint64(folding))
        start += 8
    # No processor can guess whether a word has a whole block, so it is hashed either way.
    whole, left = end - start & 8, uint64(end - start & 7)
    key = either(whole, _with_block(key, eight_bytes(text, start) | uint64(folding)), key)
    rest = (eight_bytes(text, start + whole) | uint64(folding)) & FIRST_BYTES[left]
    return mixed(either(left, (key ^ rest) * _MULTIPLIER, key))


@helper
def slot_of(table: np.ndarray, key: np.uint64, probes: int) -> np.uint64:
    """Where the key is, or else where it should go."""
    mask = uint64(len(table) - 1)
    slot = key & mask
    while probes:
        entry = table[slot]
        if (entry ^ key) <= _VALUE or not entry:
            return slot
        slot = (slot + uint64(1)) & mask
        probes -= 1
    return key & mask


@helper
def prefetch_slot(table: np.ndarray, key: np.uint64) -> None:
    prefetch(table, int64(key & uint64(len(table) - 1)))


@helper
def value_of(table: np.ndarray, key: np.uint64, probes: int) -> int:
    entry = table[slot_of(table, key, probes)] ^ key & ~_VALUE
    return int64(entry) if entry <= _VALUE else ABSENT


@helper
def value_at_once(table: np.ndarray, key: np.uint64) -> int:
    """The same from the first two slots alone, without a branch."""
    mask = uint64(len(table) - 1)
    first, second = table[key & mask] ^ key & ~_VALUE, table[key + uint64(1) & mask] ^ key & ~_VALUE
    entry = first if first < second else second
    return int64(entry) | -int64(entry > _VALUE)


@helper
def value_seldom_there(table: np.ndarray, key: np.uint64) -> int:
    """From an exact table, with one branch that is rarely taken."""
    mask, value = uint64(len(table) - 1), value_at_once(table, key)
    # It is absent and both slots are taken. Written as three tests, that would be three branches.
    if min(table[key & mask], table[key + uint64(1) & mask]) > uint64(ABSENT - value):
        return value_of(table, key, int64(EXACT_PROBES))
    return value


@helper
def put(table: np.ndarray, key: np.uint64, value: int, probes: int) -> None:
    table[slot_of(table, key, probes)] = key & ~_VALUE | uint64(value)


@compiled(filled(uint64), given(uint64), given(int64), int64)
def put_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray, probes: int) -> None:
    for at in range(len(keys)):
        put(table, keys[at], values[at], probes)


@compiled(given(uint64), given(uint64), filled(int64))
def _get_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(keys)):
        values[at] = value_of(table, keys[at], int64(EXACT_PROBES))


def values_of(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """From an exact table."""
    values = np.empty(len(keys), np.int64)
    _get_all(table, keys, values)
    return values


@compiled(given(uint8), filled(uint64))
def _line_keys(text: np.ndarray, keys: np.ndarray) -> None:
    start = 0
    for line in range(len(keys)):
        end = start
        while text[end] != 10:
            end += 1
        keys[line] = word_key(text, start, end, int64(0))
        start = end + 1


def keys_of(words: Sequence[str]) -> np.ndarray:
    return keys_of_lines("\n".join(words))[: len(words)]


def keys_of_lines(lines: str) -> np.ndarray:
    keys = np.empty(lines.count("\n") + 1, np.uint64)
    text = lines.encode(errors="replace") + b"\n" + PADDING  # Half an emoji is "?", as in texts.
    _line_keys(np.frombuffer(text, np.uint8), keys)
    return keys


@compiled(given(int64), filled(uint64))
def _pair_keys(ids: np.ndarray, keys: np.ndarray) -> None:
    for at in range(len(keys)):
        keys[at] = pair_key(ids[2 * at], ids[2 * at + 1])


def pair_keys(ids: np.ndarray) -> np.ndarray:
    """Of the first two ids, the next two, and so on."""
    keys = np.empty(len(ids) // 2, np.uint64)
    _pair_keys(ids, keys)
    return keys


def empty_table(count: int) -> np.ndarray:
    """With room for this many entries."""
    return np.zeros(2 << count.bit_length(), np.uint64)


def exact_table(keys: np.ndarray, values: np.ndarray | int, room: int = 1) -> np.ndarray:
    """Of two values for one key, the later stays. More `room` tells absent keys sooner."""
    table = empty_table(room * len(keys))
    put_all(table, keys, np.full(len(keys), values, np.int64), EXACT_PROBES)
    return table
