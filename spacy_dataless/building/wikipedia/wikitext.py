"""Wikitext to plain text, from the tokens of mwparserfromhell's C tokenizer.

The library's own `parse` and `strip_code` spend most of their time on a tree of nodes that
would only be thrown away, and leave file captions, references and tables in the text.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

from mwparserfromhell.parser import CTokenizer, tokens, use_c
from mwparserfromhell.parser.tokenizer import Tokenizer

from spacy_dataless.building.wikipedia.selection import Outline
from spacy_dataless.collector import collector_paused

_Tokens = Iterator[Any]

# XML cannot hold these characters, so they are free to mark lines.
_ITEM, _HEADING = "\x01", "\x02"

_TEMPLATE_OPEN, _TEXT = tokens.TemplateOpen, tokens.Text
_OPENERS = frozenset(
    getattr(tokens, name)
    for name in (
        *("TemplateOpen", "ArgumentOpen", "WikilinkOpen", "ExternalLinkOpen"),
        *("CommentStart", "TagOpenOpen"),
    )
)
_CLOSERS = frozenset(
    getattr(tokens, name)
    for name in (
        *("TemplateClose", "ArgumentClose", "WikilinkClose", "ExternalLinkClose"),
        *("CommentEnd", "TagCloseClose", "TagCloseSelfclose"),
    )
)
_SPELLINGS = {
    tokens.WikilinkSeparator: "|",
    tokens.ExternalLinkSeparator: " ",
    tokens.HeadingStart: _HEADING,
    tokens.HTMLEntityStart: "&",
    tokens.HTMLEntityNumeric: "#",
    tokens.HTMLEntityHex: "x",
    tokens.HTMLEntityEnd: ";",
}
_TAGS_WITHOUT_PROSE = frozenset(
    "categorytree ce charinsert chem gallery graph hiero imagemap includeonly indicator inputbox "  # noqa: SIM905
    "mapframe maplink math pre ref references score script source style syntaxhighlight table "
    "templatedata templatestyles timeline".split()
)
_TAGS_WITHIN_WORDS = frozenset(
    {"b", "big", "em", "i", "nowiki", "small", "span", "strong", "sub", "u"}
)
_LIST_TAGS = frozenset({"li", "dt", "dd"})

# As in MediaWiki, a reference ends at its closing tag however broken its contents are.
_REFERENCE = re.compile(r"<ref\b[^<>]*(?:/>|>[^<]*(?:<(?!/?ref\b)[^<]*)*</ref\s*>)", re.I)
# Local aliases of the file namespace (Bild, Imagen) are missing from a dump's header.
_FILE_NAME = re.compile(
    r"\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf|og[gav]|opus|webm|mp[34g]|wav|flac|midi?|pdf|djvu|stl)$",
    re.I,
)
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
# What the tokenizer takes for text. Each pattern starts with a literal, which is fast to find.
_LEFTOVERS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?s)<!--.*", ""),
        (r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>\n]*=[^<>\n]*)?\s*/?>", " "),
        (r"\n[\x01 ]*(?:\{\||[|!]).*", ""),  # Rows of a table that a template opens or closes.
        (r"\{\{.*", ""),
        (r"\}\}+", ""),
        (r"\[\[", ""),
        (r"\]\]", ""),
        (r"''+", ""),
        (r"__[^\W\d_]+(?:_[^\W\d_]+)*__", ""),
        (r"-\{(?:\w\|)?(?:[a-z-]+:)?([^{};]*)[^{}]*\}-", r"\1"),  # Script variants: the first.
    ]
]


def outline(wikitext: str, hidden_namespaces: frozenset[str]) -> Outline:
    """Strip the markup. Links into `hidden_namespaces` (in lower case) leave no text."""
    reader = _Reader(hidden_namespaces)
    with collector_paused():  # Searching the tokens for cycles takes a quarter of the time.
        text = "\n" + reader.read(_tokenize(_REFERENCE.sub("", wikitext)))
    table_rows = reader.table_rows + text.count("\n|-")
    for leftover, replacement in _LEFTOVERS:
        text = leftover.sub(replacement, text)

    lines, prose, items = [], [], 0
    for marked in html.unescape(text).split("\n"):
        line = marked.replace(_ITEM, " ").replace(_HEADING, "").strip()
        if not line:
            continue
        lines.append(line)
        if marked[0] == _ITEM:
            items += 1
        elif marked[0] != _HEADING:
            prose.append(line)
    markers = reader.templates + ["disambig"] * ("__DISAMBIG__" in wikitext)
    return Outline("\n".join(lines), " ".join(prose), items + table_rows, markers)


def _tokenize(wikitext: str) -> _Tokens:
    tokenizer = CTokenizer() if use_c else Tokenizer()
    # Unbalanced quote marks would make it give up on the markup around them.
    skip_bold_and_italics = True
    return iter(tokenizer.tokenize(wikitext, 0, skip_bold_and_italics))


class _Reader:
    def __init__(self, hidden_namespaces: frozenset[str]) -> None:
        self._hidden_namespaces = hidden_namespaces
        self.templates: list[str] = []
        self.table_rows = 0

    def read(self, stream: _Tokens) -> str:
        """The text up to the end of the enclosing link, tag or page."""
        parts: list[str] = []
        for token in stream:
            kind = type(token)
            if kind is _TEXT:
                parts.append(token["text"])
            elif kind is tokens.WikilinkOpen:
                parts.append(self._link(self.read(stream)))
            elif kind in _CLOSERS:
                break
            elif kind is _TEMPLATE_OPEN:
                self._template(stream)
            elif kind is tokens.TagOpenOpen:
                parts.append(self._tag(stream))
            elif kind is tokens.TagOpenClose:
                self._skip(stream)
                break
            elif kind is tokens.ExternalLinkOpen:
                parts.append(self.read(stream).partition(" ")[2])
            elif kind in _OPENERS:
                self._skip(stream)
            else:
                parts.append(_SPELLINGS.get(kind, ""))
        return "".join(parts)

    def _link(self, link: str) -> str:
        target, _, label = link.partition("|")
        prefix, colon, name = target.strip().partition(":")
        if not colon:
            return label or target.replace("#", " ")
        namespace = prefix.strip().replace("_", " ").casefold()
        if namespace in self._hidden_namespaces or (prefix and _FILE_NAME.search(name)):
            return ""
        # A colon in a title is followed by a space, and one after a namespace is not.
        leads_elsewhere = not prefix or (prefix.isalpha() and not name.startswith(" "))
        return label or ("" if leads_elsewhere or _LANGUAGE_PREFIX.fullmatch(prefix) else target)

    def _template(self, stream: _Tokens) -> None:
        name = next(stream)
        if type(name) is _TEXT:
            self.templates.append(name["text"])
        self._skip(stream, 1 + (type(name) in _OPENERS) - (type(name) in _CLOSERS))

    def _tag(self, stream: _Tokens) -> str:
        first = next(stream)
        name = (first.text or "").lower()
        depth = int(type(first) in _OPENERS)
        for token in stream:  # Past the attributes.
            kind = type(token)
            if not depth and kind in (tokens.TagCloseOpen, tokens.TagCloseSelfclose):
                break
            depth += (kind in _OPENERS) - (kind in _CLOSERS)
        gap = "" if name in _TAGS_WITHIN_WORDS else " "
        start = _ITEM if name in _LIST_TAGS else gap
        if kind is tokens.TagCloseSelfclose:
            return start
        if name in _TAGS_WITHOUT_PROSE:
            self._skip(stream)
            return " "
        return start + self.read(stream) + gap

    def _skip(self, stream: _Tokens, depth: int = 1) -> None:
        """Pass over the rest of the element that has just been opened."""
        while depth:
            token = next(stream)
            kind = type(token)
            if kind in _OPENERS:
                depth += 1
                self.table_rows += token.get("wiki_markup") == "|-"
            elif kind in _CLOSERS:
                depth -= 1
