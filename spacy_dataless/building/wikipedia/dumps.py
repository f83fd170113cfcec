"""MediaWiki XML dumps: cutting one into shards without parsing it, and reading a shard's pages."""

import bz2
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from spacy_dataless.building.pages import SHARD_BYTES, Article, ArticleShard, Pages, Redirect, runs
from spacy_dataless.building.wikipedia.editions import language_of
from spacy_dataless.building.wikipedia.selection import is_concept
from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.io.streams import MAX_ROW_BYTES, as_utf8, read_blocks

# These names work on every wiki, beside the local ones in the header.
_CANONICAL_NAMESPACES = frozenset({"file", "image", "category"})
_FILE_AND_CATEGORY_KEYS = ("6", "14")
_REDIRECT_TEXT = re.compile(r"\s*#\w+\s*:?\s*\[\[([^\]|#]+)", re.I)


@dataclass(frozen=True)
class Dump:
    path: Path
    language: str | None
    namespaces: frozenset[str]
    hidden_namespaces: frozenset[str]
    """Those whose links show no text."""
    titles: frozenset[str] | None = None
    """If given, the only pages to read."""

    @classmethod
    def from_header(cls, path: Path, header: bytes) -> "Dump":
        """`header` is all that comes before the first page."""
        start = header.find(b"<mediawiki")
        if start < 0:
            raise DatalessError(
                f"{path} is not a MediaWiki dump: it has no <mediawiki> element. "
                "Give a pages-articles dump, or JSON Lines of title and text."
            )
        root = _parse(path, header[start:].partition(b"</mediawiki>")[0] + b"</mediawiki>")
        names = {
            element.get("key"): element.text.casefold()
            for element in root.iterfind(".//{*}namespace")
            if element.text
        }
        hidden = {names[key] for key in _FILE_AND_CATEGORY_KEYS if key in names}
        tag = root.get("{http://www.w3.org/XML/1998/namespace}lang")
        language = language_of(tag) if tag else None
        return cls(path, language, frozenset(names.values()), _CANONICAL_NAMESPACES | hidden)

    def read(self, xml: bytes) -> Pages:
        """Read a run of whole <page> elements."""
        from spacy_dataless.building.wikipedia.wikitext import outline

        pages = Pages()
        for page in _parse(self.path, b"<pages>%b</pages>" % xml):
            title, revisions = page.findtext("title"), page.findall("revision")
            if not title or not revisions or not self._is_main_namespace(page, title):
                continue
            if self.titles is not None and title not in self.titles:
                continue
            wikitext = revisions[-1].findtext("text") or ""
            if target := _redirect_target(page, wikitext):
                pages.redirects.append(Redirect(title, target))
            elif is_concept(title, found := outline(wikitext, self.hidden_namespaces)):
                pages.articles.append(Article(title, found.text, own=False))
        return pages

    def _is_main_namespace(self, page: ElementTree.Element, title: str) -> bool:
        if (number := page.findtext("ns")) is not None:
            return number.strip() == "0"
        prefix, colon, _ = title.partition(":")  # Dumps before 2012 have no <ns>.
        return not (colon and prefix.casefold() in self.namespaces)


def _damaged(path: Path, cause: object) -> DatalessError:
    return DatalessError(f"The dump {path} is cut short or damaged ({cause}). Download it again.")


def _redirect_target(page: ElementTree.Element, wikitext: str) -> str | None:
    redirect = page.find("redirect")
    if redirect is not None and (target := redirect.get("title")):
        return target
    found = _REDIRECT_TEXT.match(wikitext)
    if not found or (redirect is None and "#redirect" not in found[0].lower()):
        return None
    target = found[1].replace("_", " ").strip()
    return target[:1].upper() + target[1:]


def _parse(path: Path, xml: bytes) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        # The error's line number counts from the start of a shard, so it would mislead.
        raise _damaged(path, f"XML: {str(error).partition(':')[0]}") from error


# A multistream dump is a row of bzip2 streams, which workers can decompress in parallel: the
# header, then a hundred pages each, then the last tag.
# A stream's signature and that of its first block: ten bytes, too many to occur by chance.
_STREAM_START = b"BZh91AY&SY"
_COMPRESSED_SHARD_BYTES = SHARD_BYTES // 4
_LONGEST_STREAM_BYTES = 64 << 20
_HEADER_BYTES = 1 << 16


@dataclass(frozen=True)
class _Streams:
    dump: Dump
    data: bytes

    def read(self) -> Pages:
        xml = _decompress(self.dump.path, self.data)
        return self.dump.read(xml.replace(b"</mediawiki>", b""))


def _is_multistream(path: Path) -> bool:
    """Parallel compressors also write many streams, but cut them in the middle of pages."""
    with path.open("rb") as file:
        before, *streams = file.read(_HEADER_BYTES).split(_STREAM_START)
    if before or len(streams) < 2:
        return False
    header = _decompress(path, _STREAM_START + streams[0])
    return header.rstrip().endswith(b"</siteinfo>")


def _check_ending(path: Path) -> None:
    """Find out now, not after hours of indexing, that a download was cut short."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_STREAM_BYTES // 8))
        tail = file.read()
    last = _decompress(path, tail[tail.rfind(_STREAM_START) :])
    if not last.rstrip().endswith(b"</mediawiki>"):
        raise _damaged(path, "it does not end with </mediawiki>")


def _multistream_shards(dump: Dump) -> Iterator[ArticleShard]:
    with dump.path.open("rb") as file:
        file.seek(file.read(_HEADER_BYTES).index(_STREAM_START, 1))
        pending = b""
        while block := file.read(_COMPRESSED_SHARD_BYTES):
            pending += block
            if (cut := pending.rfind(_STREAM_START)) > 0 and len(block) == _COMPRESSED_SHARD_BYTES:
                yield _Streams(dump, pending[:cut])
                pending = pending[cut:]
            elif len(pending) > _LONGEST_STREAM_BYTES:
                raise _damaged(dump.path, "a compressed stream has no end")
        yield _Streams(dump, pending)


def _decompress(path: Path, data: bytes) -> bytes:
    # bz2.decompress would take a damaged stream after the first for padding, and drop the rest.
    parts = []
    try:
        for stream in data.split(_STREAM_START)[1:]:
            decompressor = bz2.BZ2Decompressor()
            parts.append(decompressor.decompress(_STREAM_START + stream))
            if not decompressor.eof or decompressor.unused_data:
                raise _damaged(path, "a compressed stream is incomplete")
        return b"".join(parts)
    except OSError as error:
        raise _damaged(path, error) from error


@dataclass(frozen=True)
class _Xml:
    dump: Dump
    xml: bytes

    def read(self) -> Pages:
        return self.dump.read(self.xml)


def read_header(path: Path) -> Dump:
    return Dump.from_header(path, next(_blocks(path), b"").partition(b"<page>")[0])


def dump_shards(path: Path, titles: frozenset[str] | None = None) -> Iterator[ArticleShard]:
    dump = replace(read_header(path), titles=titles)
    import_extra("mwparserfromhell", extra="wikipedia", purpose="Reading a MediaWiki dump")
    if _is_multistream(path):
        _check_ending(path)
        yield from _multistream_shards(dump)
        return
    pending = b""
    for blocks in runs(_blocks(path), len):
        # In the text of a page, "<" is always escaped.
        pages, end, pending = b"".join([pending, *blocks]).rpartition(b"</page>")
        if end:
            yield _Xml(dump, _from_first_page(pages) + end)
        elif len(pending) > MAX_ROW_BYTES:
            raise DatalessError(
                f"{path} has a page of over {MAX_ROW_BYTES >> 20} MB. "
                "Give a pages-articles dump, not one with the history of each page."
            )
    if b"<page>" in pending or b"</mediawiki>" not in pending:
        raise _damaged(path, "it does not end with </mediawiki>")


def _from_first_page(xml: bytes) -> bytes:
    before, start, rest = xml.partition(b"<page>")
    return start + rest if b"<mediawiki" in before and b"</page>" not in before else xml


def _blocks(path: Path) -> Iterator[bytes]:
    return as_utf8(read_blocks(path, str(path)), str(path))
