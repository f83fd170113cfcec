"""An explanation's words as JSON. A corpus has millions, and an object for each is slow to make."""

import msgspec
import numpy as np
from numba import int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper

# For each byte of UTF-8, how a JSON string spells it, and in how many bytes.
_SPELLINGS = [msgspec.json.encode(chr(b))[1:-1] if b < 128 else bytes([b]) for b in range(256)]
_SIZES = np.array(list(map(len, _SPELLINGS)), np.uint8)
LONGEST_SPELLING = int(_SIZES.max())
_SPELLED = np.array(_SPELLINGS).view(np.uint8).reshape(256, LONGEST_SPELLING)
_TEXT, _START, _END, _SHARE = (
    np.frombuffer(key, np.uint8) for key in (b'{"text":"', b'","start":', b',"end":', b',"share":')
)
KEYS_AND_OFFSETS = len(_TEXT) + len(_START) + len(_END) + len(_SHARE) + 2 * 20  # At most.
_COMMA, _OPEN, _CLOSE, _ZERO = b",[]0"


@helper
def _put(part: np.ndarray, json: np.ndarray, size: int) -> int:
    for at in range(uint64(len(part))):
        json[uint64(size) + at] = part[at]
    return size + len(part)


@helper
def _put_number(number: int, json: np.ndarray, size: int) -> int:
    rest, limit = uint64(number), 10
    size += 1
    while number >= limit:
        size, limit = size + 1, limit * 10
    at = uint64(size)
    while limit > 1:
        at -= uint64(1)
        json[at], rest, limit = uint64(_ZERO) + rest % uint64(10), rest // uint64(10), limit // 10
    return size


@compiled(
    given(uint8), *[given(int64)] * 2, given(uint8), given(uint8), filled(int64), filled(uint8)
)
def write_words(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    shares: np.ndarray,
    ending: np.ndarray,
    offsets: np.ndarray,
    json: np.ndarray,
) -> int:
    """Fill `json` with an array of one or more objects, and return its size.

    `starts` and `ends` count characters, `shares` is a JSON array, and `ending` closes each object.
    """
    character = uint64(0)
    for at in range(uint64(len(text))):
        offsets[character] = at
        character += uint64(text[at] & 0xC0 != 0x80)
    offsets[character] = len(text)
    size, read = 0, uint64(1)
    for word in range(len(starts)):
        json[uint64(size)] = _COMMA if word else _OPEN
        size = _put(_TEXT, json, size + 1)
        for at in range(uint64(offsets[starts[word]]), uint64(offsets[ends[word]])):
            byte = text[at]
            json[uint64(size)] = byte
            if _SIZES[byte] > 1:
                _put(_SPELLED[byte, : _SIZES[byte]], json, size)
            size += _SIZES[byte]
        size = _put_number(starts[word], json, _put(_START, json, size))
        size = _put_number(ends[word], json, _put(_END, json, size))
        size = _put(_SHARE, json, size)
        while shares[read] != _COMMA and shares[read] != _CLOSE:
            json[uint64(size)] = shares[read]
            size, read = size + 1, read + uint64(1)
        size, read = _put(ending, json, size), read + uint64(1)
    json[uint64(size)] = _CLOSE
    return size + 1
