"""Finding the words in UTF-8 text.

A word is a run of letters, digits and combining marks. A few hold other signs: U.S., .NET, C++,
C#, R&D and e-mail. A name such as NHibernate or linq2sql is followed by its parts.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
import regex
from numba import int32, int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import PADDED, PADDING, TEXT_BREAK
from spacy_dataless.kernel.instructions import (
    WINDOW,
    bytes_between,
    eight_bytes,
    either,
    trailing_zeros,
)
from spacy_dataless.kernel.markup import AMPERSAND, OPENING, markup_end

# The columns of an array of words. Offsets are in bytes; `terms.look_up` fills in the codes,
# and `context.add_second_terms` the last.
START, END, KIND, CODE, SECOND = COLUMNS = range(5)
# The bits of a kind. A plain word has ASCII letters and digits alone.
PLAIN, HAS_DIGIT, PART, OTHER_SCRIPT, TEXT_END = 1, 2, 4, 8, 16
# The bits of the options.
SKIPS_ADDRESSES, READS_SIGNS, SKIPS_MARKUP = 1, 2, 4
SIGNS = "?!$£€¥"  # With emoji, these can be words.

_LETTER, _NUMBER, _MARK, _INVISIBLE, _LATIN, _SIGN = 1, 2, 4, 8, 16, 32
_STARTS_WORD = _LETTER | _NUMBER
_CONTINUES_WORD = _STARTS_WORD | _MARK | _INVISIBLE
_PATTERNS = {
    _LETTER: r"\p{L}+",
    _NUMBER: r"\p{N}+",
    _MARK: r"\p{M}+",
    _INVISIBLE: "[\u00ad\u200c\u200d]+",
    _LATIN: r"\p{Latin}+",
    _SIGN: rf"(?V1)[{SIGNS}[\p{{Extended_Pictographic}}--[\x00-\u22ff]]]+",
}
_LAST_IN_A_WORD = 0xE01EF
_LONGEST_NAME = 32
_KEY_TURNS, _KEY_PIECE = 4, 3
_ONE, _LAST_BIT = np.uint64(1), np.uint64(1 << WINDOW - 1)
_NET, _UPPER_NET, _ASP, _ADO, _VB, _WWW, _SCHEME = (
    int.from_bytes(letters, "little")
    for letters in (b"net", b"NET", b"asp", b"ado", b"vb", b"www.", b"://")
)
_STOP, _HYPHEN, _PLUS, _HASH, _AT, _COLON, _BREAK = b".-+#@:" + TEXT_BREAK
_ONLY_SEPARATES = np.array(
    [b < 128 and not chr(b).isalnum() and chr(b) not in ".@:<&" + SIGNS for b in range(256)]
)
_E, _U, _V, _W, _X, _QUESTION, _BANG, _DOLLAR = b"euvwx?!$"
_SIMPLE_KINDS = np.array(  # By a word's first byte.
    [PLAIN * chr(b).isalnum() | HAS_DIGIT * chr(b).isdigit() for b in range(255)] + [TEXT_END],
    np.uint8,
)


@cache
def character_classes() -> np.ndarray:
    """By code point. The last entry stands for all beyond it."""
    points = np.r_[:0x40000, 0xE0100 : _LAST_IN_A_WORD + 1].astype("<u4")
    characters = points.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.zeros(_LAST_IN_A_WORD + 2, np.uint8)
    for bit, pattern in _PATTERNS.items():
        for run in regex.finditer(pattern, characters):
            classes[points.item(run.start()) : points.item(run.end() - 1) + 1] |= bit
    return classes


def joined(texts: Iterable[bytes]) -> np.ndarray:
    """The texts as the loops read them."""
    return np.frombuffer(TEXT_BREAK.join([*texts, PADDING]), np.uint8)


@helper
def character(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that starts here, and its size in bytes."""
    block = int64(eight_bytes(text, at))
    lead = block & 255
    if lead < 0xC0 or lead > 0xF7:
        return (lead if lead < 0x80 else 0), 1
    point = (lead & 0x1F) << 6 | block >> 8 & 0x3F
    if lead < 0xE0:
        return point, 2
    point = point << 6 | block >> 16 & 0x3F
    if lead < 0xF0:
        return point, 3
    return (point & 0x7FFF) << 6 | block >> 24 & 0x3F, 4


@helper
def _class_at(text: np.ndarray, at: int, classes: np.ndarray) -> tuple[int, int]:
    point, size = character(text, at)
    return int64(classes[uint64(point if point <= _LAST_IN_A_WORD else 0)]), size


@helper
def _end_of_run(text: np.ndarray, at: int, classes: np.ndarray, wanted: int) -> int:
    while True:
        found, size = _class_at(text, at, classes)
        if not found & wanted:
            return at
        at += size


@helper
def _letters_from(text: np.ndarray, at: int) -> int:
    """How many ASCII letters start here, up to a window's size."""
    return trailing_zeros(~(bytes_between(text, at, 65, 90) | bytes_between(text, at, 97, 122)))


@helper
def _joined_end(text: np.ndarray, start: int, end: int, classes: np.ndarray) -> int:
    """Where a word ends that a sign may continue, as in U.S., C++, R&D and e-mail."""
    sign, letters = text[end], _letters_from(text, start)
    if sign == _STOP:
        at, last = start, end
        while True:
            found, size = _class_at(text, at, classes)
            at = _end_of_run(text, at + size, classes, int64(_MARK))
            if not found & _LATIN or _class_at(text, at, classes)[0] & _STARTS_WORD:
                return last
            last = at if at > end else end
            if text[at] != _STOP:
                return last
            at += 1
    if letters != end - start or letters > 2:
        return end
    following = _letters_from(text, end + 1)
    after = _class_at(text, end + 1 + following, classes)[0]
    if sign == AMPERSAND:
        return end + 2 if following == 1 and not after & (_STARTS_WORD | _MARK) else end
    if letters == 2:
        return end
    if sign == _PLUS and text[end + 1] == _PLUS:
        return end + 2
    if sign == _HASH and not following and not after & _LETTER:
        return end + 1
    first = text[start] | 32
    is_prefix = (first == _E) | (first == _U) | (first == _V) | (first == _X)
    if sign == _HYPHEN and following >= 3 and is_prefix:
        return _end_of_run(text, end + 1, classes, int64(_CONTINUES_WORD))
    return end


@helper
def _is_dot_net(text: np.ndarray, at: int, classes: np.ndarray) -> bool:
    """Whether the full stop here begins .NET, and not the end of an address."""
    letters = int64(eight_bytes(text, at + 1)) & 0xFFFFFF
    if letters | 0x202020 != _NET or _class_at(text, at + 4, classes)[0] & _STARTS_WORD:
        return False
    if letters == _UPPER_NET:
        return True
    start = at
    while start and at - start < 3 and _letters_from(text, start - 1):
        start -= 1
    before = (int64(eight_bytes(text, start)) | 0x202020) & (1 << 8 * (at - start)) - 1
    if before and not (before == _ASP) | (before == _ADO) | (before == _VB):
        return False
    if not start:
        return True
    start -= 1
    while text[start] & 0xC0 == 0x80:
        start -= 1
    return text[start] != _STOP and not _class_at(text, start, classes)[0] & (_STARTS_WORD | _MARK)


@helper
def _add(words: np.ndarray, count: int, start: int, end: int, kind: int) -> int:
    row = uint64(count)
    words[row, START], words[row, END], words[row, KIND] = start, end, kind
    return count + 1


@helper
def _add_parts(text: np.ndarray, at: int, end: int, words: np.ndarray, count: int) -> int:
    """Runs of two letters or more: in capitals, in lower case, or with one capital in front."""
    while at < end:
        start = at
        while at < end and 65 <= text[at] <= 90:
            at += 1
        if at - start > 1 and at < end and text[at] >= 97:
            at -= 1  # The last capital belongs to the next part.
        elif at - start <= 1:
            while at < end and text[at] >= 97:
                at += 1
        if at - start > 1:
            count = _add(words, count, start, at, int64(PLAIN | PART))
        elif at == start:
            at += 1
    return count


@helper
def _is_key(text: np.ndarray, start: int, end: int) -> bool:
    """Whether letters, digits and cases take turns as in a hash or a token, and in no name."""
    turns = 0
    for at in range(start + 1, end):
        before, own = text[uint64(at - 1)] >> 5, text[uint64(at)] >> 5
        turns += (before != own) & ((before != 2) | (own != 3))  # But for a word's capital.
    return turns >= _KEY_TURNS and end - start < _KEY_PIECE * (turns + 1)


@helper
def _is_whole_text(text: np.ndarray, start: int, end: int) -> bool:
    while start and text[start - 1] <= 32:
        start -= 1
    while text[end] <= 32:
        end += 1
    return text[end] == _BREAK and (not start or text[start - 1] == _BREAK)


@helper
def _add_simple_words(
    text: np.ndarray, at: int, options: int, words: np.ndarray, count: int
) -> tuple[int, int, bool]:
    """Add a window's words, up to the first that any rule might join, split or skip.

    Return the number of rows, where to go on, and whether the rules are needed there.
    """
    capitals, small = bytes_between(text, at, 65, 90), bytes_between(text, at, 97, 122)
    digits, letters = bytes_between(text, at, 48, 57), capitals | small
    inside, breaks = letters | digits, bytes_between(text, at, _BREAK, _BREAK)
    beyond_ascii = bytes_between(text, at, 128, 254)
    after_word, doubled = inside << _ONE, bytes_between(text, at, _W, _W) << _ONE
    doubtful = beyond_ascii | bytes_between(text, at, _AT, _AT)
    doubtful |= digits << _ONE & letters | letters << _ONE & digits
    doubtful |= small << _ONE & capitals | (capitals << _ONE & capitals) << _ONE & small
    joining = (letters | beyond_ascii) >> _ONE | doubled & doubled << _ONE
    doubtful |= bytes_between(text, at, _STOP, _STOP) & joining
    doubtful |= bytes_between(text, at, _HYPHEN, _HYPHEN) & after_word & ~(after_word << _ONE)
    signs = bytes_between(text, at, _HASH, _HASH) | bytes_between(text, at, _PLUS, _PLUS)
    doubtful |= signs & after_word | bytes_between(text, at, AMPERSAND, AMPERSAND)
    doubtful |= bytes_between(text, at, OPENING, OPENING)
    doubtful |= bytes_between(text, at, _COLON, _COLON) & bytes_between(text, at + 1, 47, 47)
    signs = bytes_between(text, at, _BANG, _BANG) | bytes_between(text, at, _DOLLAR, _DOLLAR)
    signs |= bytes_between(text, at, _QUESTION, _QUESTION)
    single = breaks | either(options & READS_SIGNS, signs, uint64(0))
    limit = doubtful | _LAST_BIT
    limit &= ~limit + _ONE
    firsts = inside & ~after_word | single
    lasts = (inside & ~(inside >> _ONE) | single) & (limit - _ONE) >> _ONE
    while lasts:
        start = at + trailing_zeros(firsts)
        kind = int64(_SIMPLE_KINDS[text[uint64(start)]])
        count = _add(words, count, start, at + trailing_zeros(lasts) + (kind != TEXT_END), kind)
        firsts, lasts = firsts & firsts - _ONE, lasts & lasts - _ONE
    step = trailing_zeros(firsts | limit)
    return count, at + step, (doubtful != 0) | (step == 0)


@compiled(given(uint8), given(uint8), int64, filled(int32, 2))
def find_words(text: np.ndarray, classes: np.ndarray, options: int, words: np.ndarray) -> int:
    """Fill `words`, with a row after each text's words, and return the number of rows."""
    count, at, size, read_until = int64(0), int64(0), len(text) - PADDED, int64(0)
    while at < size:
        needs_rules = eight_bytes(text, at) & uint64(0x8080) != 0  # As in most other scripts.
        while not needs_rules and at < size:
            count, at, needs_rules = _add_simple_words(text, at, options, words, count)
        if at >= size:
            break
        start, capitals, small, digits = at, uint64(0), uint64(0), uint64(0)
        others = uint64(0)
        while not others:
            upper, lower = bytes_between(text, at, 65, 90), bytes_between(text, at, 97, 122)
            numbers = bytes_between(text, at, 48, 57)
            others = ~(upper | lower | numbers)
            inside = (others - _ONE) & ~others
            small, digits = small | lower & inside, digits | numbers & inside
            capitals |= (upper & inside) >> uint64(at == start)
            at += trailing_zeros(others)
        sign = text[uint64(at)]
        kind = PLAIN | HAS_DIGIT if digits else PLAIN
        if (
            options & SKIPS_ADDRESSES
            and at >= read_until
            and (
                (sign == _AT and _class_at(text, at + 1, classes)[0] & _STARTS_WORD)
                or int64(eight_bytes(text, at)) & 0xFFFFFF == _SCHEME
                or int64(eight_bytes(text, start)) & 0xFFFFFFFF == _WWW
                or (digits != 0 and _is_key(text, start, at))
            )
        ):
            first, read_until = start, at
            while first and 32 < text[first - 1] < 128:
                first -= 1
            while 32 < text[read_until] < 128:
                read_until += 1
            if not _is_whole_text(text, first, read_until):  # As in a list of links to classify.
                while count and words[count - 1, START] >= first:
                    count -= 1
                at = read_until
                continue
            read_until += 1
        if sign > 32:
            end = at
            if sign >= 128 and (at > start or _class_at(text, at, classes)[0] & _STARTS_WORD):
                end = _end_of_run(text, at, classes, int64(_CONTINUES_WORD))
            if end > start and (end - start <= 2 or end > at):
                end = _joined_end(text, start, end, classes)
            elif end == start and sign == _STOP and _is_dot_net(text, at, classes):
                end += 4
            if end > at:
                is_other = _class_at(text, start, classes)[0] & (_LETTER | _LATIN) == _LETTER
                count = _add(words, count, start, end, OTHER_SCRIPT if is_other else 0)
                at = end
                continue
        if at > start:
            count = _add(words, count, start, at, kind)
            if (digits != 0) | ((capitals != 0) & (small != 0)) and at - start <= _LONGEST_NAME:
                count = _add_parts(text, start, at, words, count)
            at += sign == 32
        else:
            found, width = _class_at(text, at, classes)
            if sign == _BREAK:
                count = _add(words, count, at, at, int64(TEXT_END))
            elif found & _SIGN and options & READS_SIGNS:
                count = _add(words, count, at, at + width, int64(0))
            elif options & SKIPS_MARKUP and (sign == OPENING) | (sign == AMPERSAND):
                width = max(markup_end(text, at) - at, 1)
            at += width
            while _ONLY_SEPARATES[text[uint64(at)]] and at < size:
                at += 1
    return count
