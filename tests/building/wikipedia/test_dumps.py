import bz2
import gzip
import pickle
from xml.sax.saxutils import escape

import pytest

from spacy_dataless.building.articles import article_shards, declared_language
from spacy_dataless.building.pages import Article, Redirect
from spacy_dataless.errors import DatalessError

pytest.importorskip("mwparserfromhell")

# Esperanto, for which the code knows no titles or templates.
PROSE = " ".join(["La lutro naĝas en la rivero kaj kaptas fiŝojn."] * 10)
HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="eo">
<siteinfo><namespaces><namespace key="0" /><namespace key="4">Vikipedio</namespace>
<namespace key="14">Kategorio</namespace></namespaces></siteinfo>
"""
FOOTER = "</mediawiki>\n"


def page(title, *revisions, fields="<ns>0</ns>"):
    texts = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{title}</title>{fields}{texts}</page>\n"


PAGES = [
    page("Lutro", "malnova", f"{PROSE}<ref>x</ref>[[Kategorio:Bestoj|L]]"),
    page("Lutroj", "#ALIDIREKTI [[Lutro]]", fields='<ns>0</ns><redirect title="Lutro" />'),
    page("Lutra", "#ALIDIREKTI [[lutro#Nomo]]", fields="<redirect />"),
    page("Vikipedio:Helpo", PROSE, fields="<ns>4</ns>"),
    page("Vikipedio:Reguloj", PROSE, fields=""),
    page("Ĝermo", "La kastoro estas besto.{{Informkesto|" + PROSE + "}}"),
    page("Apartigilo", "Lutro povas esti:\n" + f"* [[Lutro]], {PROSE}\n" * 3),
    page("Riveroj", PROSE + "\n* [[Rivero]]" * 30),
    page("Lagoj", PROSE + "\n{|" + "\n|-\n| [[Lago]]" * 30 + "\n|}"),
    page("Markita", PROSE + "__DISAMBIG__"),
    page("Kastoro: besto", PROSE, fields=""),
]
XML = (HEADER + "".join(PAGES) + FOOTER).encode()
STREAMS = [bz2.compress(part.encode()) for part in [HEADER, *PAGES, FOOTER]]
MULTISTREAM = b"".join(STREAMS)


def read(path, data):
    path.write_bytes(data)
    pickled = [pickle.dumps(shard) for shard in article_shards([path])]
    path.unlink()
    return [pickle.loads(shard).read() for shard in pickled]


@pytest.mark.parametrize("small_shards", [False, True])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xml", XML),
        ("a", b'<?xml version="1.0"?>\n' + XML),
        ("a.xml.gz", gzip.compress(XML, mtime=0)),
        ("a1.xml-p1p9.bz2", bz2.compress(XML)),
        ("utf16.xml", XML.decode().replace("\n", "\r\n").encode("utf-16")),
        ("multistream.xml.bz2", MULTISTREAM),
        ("pbzip2.xml.bz2", bz2.compress(XML[:500]) + bz2.compress(XML[500:])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_articles_and_redirects_are_read(tmp_path, monkeypatch, name, data, small_shards):
    if small_shards:
        monkeypatch.setattr("spacy_dataless.io.streams.BLOCK_BYTES", 700)
        monkeypatch.setattr("spacy_dataless.building.pages.SHARD_BYTES", 700)
        monkeypatch.setattr("spacy_dataless.building.wikipedia.dumps._COMPRESSED_SHARD_BYTES", 101)
    shards = read(tmp_path / name, data)
    assert (len(shards) > 1) == small_shards
    assert [article for pages in shards for article in pages.articles] == [
        Article("Lutro", PROSE, own=False),
        Article("Kastoro: besto", PROSE, own=False),
    ]
    redirects = [redirect for pages in shards for redirect in pages.redirects]
    assert redirects == [Redirect("Lutroj", "Lutro"), Redirect("Lutra", "Lutro")]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xml", XML[:-200]),
        ("a.xml", XML[:100]),
        ("a.xml", XML.removesuffix(FOOTER.encode())),
        ("a.xml", XML.replace(b"</title>", b"", 1)),
        ("a.xml", XML.replace(b"<page>", b"", 1)),
        ("a.xml.bz2", bz2.compress(XML)[:-50]),
        ("a.xml.bz2", MULTISTREAM[:-20]),
        ("a.xml.bz2", b"".join(STREAMS[:-1])),
        ("a.xml.bz2", MULTISTREAM.replace(STREAMS[3], STREAMS[3][:30] + b"x" + STREAMS[3][31:])),
        ("a.xml.bz2", MULTISTREAM.replace(STREAMS[3], b"x" + STREAMS[3][1:])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_truncated_or_damaged_dump_is_refused(tmp_path, name, data):
    with pytest.raises(DatalessError, match=r"a\.xml.* damaged"):
        read(tmp_path / name, data)


def test_other_xml_is_refused(tmp_path):
    with pytest.raises(DatalessError, match="not a MediaWiki dump"):
        read(tmp_path / "feed.xml", b"<rss></rss>")


@pytest.mark.parametrize(
    ("tag", "language"), [("eo", "eo"), ("en-simple", "en"), ("zh-Hans", "zh")]
)
def test_a_dump_declares_its_language(tmp_path, tag, language):
    (tmp_path / "a.jsonl").write_text("")
    (tmp_path / "b.xml").write_bytes(XML.replace(b'"eo"', f'"{tag}"'.encode()))
    (tmp_path / "eowiki-20240101-sha1sums.txt").write_text("")
    assert declared_language([tmp_path]) == language
    assert declared_language([tmp_path / "a.jsonl"]) is None
