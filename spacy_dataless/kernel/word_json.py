"""An explanation's words as JSON. A corpus has millions, and an object for each is slow to make."""

import msgspec
import numpy as np
from numba import float64, int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.word_shares import SHARE_DECIMALS

_SHARE_STEPS = 10**SHARE_DECIMALS
# For each byte of UTF-8, how a JSON string spells it, and in how many bytes.
_SPELLINGS = [msgspec.json.encode(chr(b))[1:-1] if b < 128 else bytes([b]) for b in range(256)]
_SIZES = np.array(list(map(len, _SPELLINGS)), np.uint8)
LONGEST_SPELLING = int(_SIZES.max())
_SPELLED = np.array(_SPELLINGS).view(np.uint8).reshape(256, LONGEST_SPELLING)
_TEXT, _START, _END, _SHARE = (
    np.frombuffer(key, np.uint8) for key in (b'{"text":"', b'","start":', b',"end":', b',"share":')
)
KEYS_AND_NUMBERS = len(_TEXT) + len(_START) + len(_END) + len(_SHARE) + 3 * 22  # At most.
_COMMA, _OPEN, _CLOSE, _ZERO, _MINUS, _POINT = b",[]0-."


@helper
def _put(part: np.ndarray, json: np.ndarray, size: int) -> int:
    for at in range(uint64(len(part))):
        json[uint64(size) + at] = part[at]
    return size + len(part)


@helper
def _put_digits(number: int, digits: int, json: np.ndarray, size: int) -> int:
    rest = uint64(number)
    for place in range(digits):
        json[uint64(size + digits - 1 - place)] = uint64(_ZERO) + rest % uint64(10)
        rest //= uint64(10)
    return size + digits


@helper
def _put_number(number: int, json: np.ndarray, size: int) -> int:
    digits, rest = 1, number
    while rest >= 10:
        digits, rest = digits + 1, rest // 10
    return _put_digits(number, digits, json, size)


@helper
def _put_share(share: float, json: np.ndarray, size: int) -> int:
    json[uint64(size)] = _MINUS
    whole, fraction = divmod(int64(abs(share) * _SHARE_STEPS + 0.5), _SHARE_STEPS)
    size = _put_number(whole, json, size + (share < 0))
    json[uint64(size)] = _POINT
    return _put_digits(fraction, SHARE_DECIMALS, json, size + 1)


@compiled(
    given(uint8), *[given(int64)] * 2, given(float64), given(uint8), filled(int64), filled(uint8)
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

    `starts` and `ends` count characters, and `ending` closes each object.
    """
    character = uint64(0)
    for at in range(uint64(len(text))):
        offsets[character] = at
        character += uint64(text[at] & 0xC0 != 0x80)
    offsets[character] = len(text)
    size = 0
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
        size = _put(ending, json, _put_share(shares[word], json, _put(_SHARE, json, size)))
    json[uint64(size)] = _CLOSE
    return size + 1
