"""Which Wikipedia pages are concepts: not stubs, lists or disambiguation pages.

The shape of a page decides in any language. Titles and templates add the cases that shape
misses in the larger Wikipedias, such as a list with a long introduction.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

# Lengths are in letters of an alphabet; about six make a word and its space.
SHORTEST_PROSE = 300
SHORTEST_PROSE_OF_A_MARKED_STUB = 1000
FEWEST_ENTRIES_OF_A_LIST = 10
PROSE_FOR_EACH_ENTRY = 40
PROSE_OF_AN_ARTICLE_WITH_LISTS = 2500
_LETTERS_FOR_A_WIDE_CHARACTER = 3
_SHORTEST_UNPUNCTUATED_PARAGRAPH = 200

_DISAMBIGUATION = (
    "disambiguation|begriffsklärung|homonymie|desambiguación|desambiguação|desambiguació|disambigua"
    "|doorverwijspagina|ujednoznacznienie|rozcestník|egyértelműsítő lap|dezambiguizare|förgrening"
    "|täsmennyssivu|anlam ayrımı|disambiguasi|định hướng|неоднозначность"
    "|пояснение|توضيح|ابهام‌زدایی|פירושונים|曖昧さ回避|消歧义|消歧義|동음이의"
)
_EXCLUDED_TITLE = re.compile(
    r"^(?:lists? of|liste (?:de[rsu]?|von|over)|lista (?:de|di|dos|das|över)|lijst van|llista d\w+"
    r"|seznam|luettelo|daftar|danh sách|список|списък|списак|قائمة|فهرست|רשימת) "
    r"|^liste d['’]|(?:一覧|列表| 목록| listesi| listája| की सूची)$"
    rf"|\((?:{_DISAMBIGUATION}|значения|значення)\)$",
    re.I,
)
# Whole names only: the note at the top of a main article has a similar one.
_DISAMBIGUATION_TEMPLATE = re.compile(
    rf"disambig|disamb|dab|hndis|geodis|aimai|[\w ]+ disambiguation|{_DISAMBIGUATION}"
)
_STUB_TEMPLATE = re.compile(r"\b(?:stub|ébauche|esboço|beginnetje|pahýl|taslak|мъниче)$")
_SENTENCE_END = re.compile(r"[.!?。！？।॥۔؟։።။។][\"'”’»)」]*$")


class Outline(NamedTuple):
    text: str
    prose: str
    """The paragraphs alone, without headings, lists and tables."""
    entries: int
    """List items and table rows."""
    templates: Sequence[str] = ()


def is_concept(title: str, page: Outline) -> bool:
    prose = _length(page.prose[:PROSE_OF_AN_ARTICLE_WITH_LISTS])
    is_list = page.entries >= FEWEST_ENTRIES_OF_A_LIST and prose < min(
        PROSE_FOR_EACH_ENTRY * page.entries, PROSE_OF_AN_ARTICLE_WITH_LISTS
    )
    if is_list or prose < SHORTEST_PROSE or _EXCLUDED_TITLE.search(title):
        return False
    templates = {name.strip().lower() for name in page.templates}
    if prose < SHORTEST_PROSE_OF_A_MARKED_STUB and any(map(_STUB_TEMPLATE.search, templates)):
        return False
    return not any(map(_DISAMBIGUATION_TEMPLATE.fullmatch, templates))


def outline_of_plain_text(text: str) -> Outline:
    """Guess the shape of a page whose markup is gone: a line that is no sentence is an entry."""
    prose, entries = [], 0
    for block in text.split("\n\n"):
        lines = block.strip().split("\n")
        sentences = [
            line
            for line in lines
            if len(line) >= _SHORTEST_UNPUNCTUATED_PARAGRAPH
            or _SENTENCE_END.search(line.rstrip()[-4:])
        ]
        prose += sentences
        last_entries = max(0, len(lines) - len(sentences) - 1)  # The first may be a heading.
        entries += last_entries
    # A page's categories follow it as one last block of short lines.
    return Outline(text, " ".join(prose), entries - last_entries)


def _length(text: str) -> int:
    if len(text) >= PROSE_OF_AN_ARTICLE_WITH_LISTS or max(text, default="") < "\u2e80":
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return len(text) + (_LETTERS_FOR_A_WIDE_CHARACTER - 1) * wide
