"""Which Wikipedia pages are concepts: not stubs, lists or disambiguation pages.

The shape of a page decides in any language. Titles and templates add the cases that shape
misses in the larger Wikipedias, such as a list with a long introduction.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class PageRule:
    """Lengths are in letters of an alphabet; about six make a word and its space."""

    shortest_prose: int = 300  # A page with less is a stub,
    shortest_marked_stub: int = 1000  # or with less than this, if a template says so.
    fewest_entries: int = 10  # A list has at least so many,
    prose_per_entry: int = 40  # less prose than this for each,
    ample_prose: int = 2500  # and less than this in all.
    wide_character: int = 3  # What a Chinese, Japanese or Korean one counts for.
    shortest_paragraph: int = 200  # A line this long is prose, even without a full stop.


RULE = PageRule()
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
    prose = _length(page.prose[: RULE.ample_prose])
    is_list = page.entries >= RULE.fewest_entries and prose < min(
        RULE.prose_per_entry * page.entries, RULE.ample_prose
    )
    if is_list or prose < RULE.shortest_prose or _EXCLUDED_TITLE.search(title):
        return False
    templates = {name.strip().lower() for name in page.templates}
    if prose < RULE.shortest_marked_stub and any(map(_STUB_TEMPLATE.search, templates)):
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
            if len(line) >= RULE.shortest_paragraph or _SENTENCE_END.search(line.rstrip()[-4:])
        ]
        prose += sentences
        last_entries = max(0, len(lines) - len(sentences) - 1)  # The first may be a heading.
        entries += last_entries
    # A page's categories follow it as one last block of short lines.
    return Outline(text, " ".join(prose), entries - last_entries)


def _length(text: str) -> int:
    if len(text) >= RULE.ample_prose or max(text, default="") < "\u2e80":
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    return len(text) + (RULE.wide_character - 1) * wide
