"""Where HTML's tags and entities end. Help desks and mail programs leave them in exported text."""

import numpy as np
from numba import int64, uint64

from spacy_dataless.kernel.compiling import helper
from spacy_dataless.kernel.hashing import FIRST_BYTES, LOWER_CASE, TEXT_BREAK
from spacy_dataless.kernel.instructions import eight_bytes

OPENING, AMPERSAND = b"<&"
# Without a slash or an attribute only these are tags, since <urgent> or List<String> is content.
_CODE_ELEMENTS = "style script"
_ELEMENTS = np.array(
    [
        int.from_bytes(name[:8].encode(), "little")
        for name in f"""{_CODE_ELEMENTS} a b blockquote body br center code dd div dl dt em font h1
        h2 h3 h4 h5 h6 head hr html i li o:p ol p pre s small span strong sub sup table tbody td th
        thead title tr u ul""".split()
    ],
    np.uint64,
)
_CODE_COUNT, _LONGEST_ENTITY = len(_CODE_ELEMENTS.split()), 9
_CLOSING, _SLASH, _BANG, _EQUALS, _SEMICOLON, _BREAK = b">/!=;" + TEXT_BREAK
_IN_TAG_NAME, _IN_ENTITY = (
    np.array([byte < 128 and (chr(byte).isalnum() or chr(byte) in signs) for byte in range(256)])
    for signs in (":-", "#")
)


@helper
def markup_end(text: np.ndarray, at: int) -> int:
    """Where the tag or entity ends that starts here, or else `at`."""
    first = at + 1 + (text[uint64(at + 1)] == _SLASH)
    end = first
    if text[uint64(at)] == AMPERSAND:
        while _IN_ENTITY[text[uint64(end)]] and end - first < _LONGEST_ENTITY:
            end += 1
        return end + 1 if end - first > 1 and text[uint64(end)] == _SEMICOLON else at
    while _IN_TAG_NAME[text[uint64(end)]]:
        end += 1
    name = (eight_bytes(text, first) | uint64(LOWER_CASE)) & FIRST_BYTES[min(end - first, 8)]
    element, following = 0, text[uint64(end)]
    while element < len(_ELEMENTS) and _ELEMENTS[element] != name:
        element += 1
    is_named = text[uint64(first)] > 64 and end > first
    is_empty = following == _SLASH and text[uint64(end + 1)] == _CLOSING
    is_named &= (following <= 32) | (following == _CLOSING) | is_empty
    is_comment = text[uint64(at + 1)] == _BANG  # Or the document's type.
    if not is_named and not is_comment:
        return at
    is_tag = is_comment or first > at + 1 or (element < len(_ELEMENTS) and following == _CLOSING)
    # No search passes the next opening, so no byte is read more than twice.
    while text[uint64(end)] != _CLOSING:
        if text[uint64(end)] == OPENING or text[uint64(end)] == _BREAK:
            return at
        is_tag |= text[uint64(end)] == _EQUALS and _IN_TAG_NAME[text[uint64(end - 1)]]
        end += 1
    if not is_tag and text[uint64(end - 1)] != _SLASH:
        return at
    end = closed = end + 1
    if element < _CODE_COUNT and first == at + 1:
        while text[uint64(end)] != OPENING and text[uint64(end)] != _BREAK:
            end += 1
    return int64(end if text[uint64(end)] == OPENING else closed)
