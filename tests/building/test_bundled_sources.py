"""Fetching the bundled index's sources, from a server on loopback with a tiny file for each."""

import bz2
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spacy_dataless import DatalessError

pytest.importorskip("mwparserfromhell")
requests = pytest.importorskip("requests")
fetching = pytest.importorskip("scripts.bundled_index.fetching")
everyday, sources = fetching.everyday, fetching.sources


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, value in files.items():
            archive.writestr(f"top/{name}", value if isinstance(value, str) else json.dumps(value))
    return content.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


TURNS = [{"speaker": "USER", "utterance": "A bus."}, {"speaker": "SYSTEM", "utterance": "When?"}]
SYNSET = '00000007 00 s 02 aplenty(ip) 0 in_heaps 0 001 & 00000009 a 0000 | many; "jam aplenty"  \n'
# Each source's file, and the passages in it.
PUBLISHED = {
    "common_voice": (b"One.\n\nTwo  words.\n", ["One.", "Two words."]),
    "cooking_questions": (
        tarred({"cooking.stackexchange.txt": "__label__a __label__b-c Why jam?\n", "id": "7"}),
        ["Why jam?"],
    ),
    "everyday_questions": (b"Who is it ?\t0.8\n", ["Who is it ?"] * 3),
    "multidogo": (
        zipped({"splits_annotated_at_turn_level/x/dev.tsv": 'utterance\tintent\n"a \n b"\tc\n'}),
        ["a b"],
    ),
    "schema_guided": (
        zipped({"dev/dialogues_001.json": [{"turns": TURNS}], "dev/schema.json": [{}]}),
        ["A bus."],
    ),
    "tatoeba_en": (bz2.compress('1\teng\t"Café," I said.\n'.encode()), ['"Café," I said.']),
    "topical_chat": (b'{"t": {"content": [{"message": "Hello"}]}}', ["Hello"] * 4),
    "wordnet": (
        tarred({"dict/data.adj": f"  1 The licence\n{SYNSET}", "dict/index.adj": "1 a 1"}),
        ["aplenty, in heaps: many; jam aplenty"],
    ),
    "wordset_examples": (
        zipped({"data/j.json": {"jam": {"meanings": [{"example": "Jam it."}, {}]}, "jig": {}}}),
        ["Jam it."],
    ),
}


def dump(wiki, titles):
    prose = f"The {wiki} tells of it. " * 300
    page = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"
    pages = "".join(page.format(title, prose) for title in titles)
    body, day = bz2.compress(f"<mediawiki>{pages}</mediawiki>".encode()), f"{date.today():%Y%m%d}"
    name = f"{wiki}-{day}-pages-articles.xml.bz2"
    sums = f"{hashlib.sha1(body).hexdigest()}  {name}\n".encode()
    return {f"/{wiki}/{day}/{name}": body, f"/{wiki}/latest/{wiki}-latest-sha1sums.txt": sums}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (body := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SPACY_DATALESS_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address, server.asked = f"http://127.0.0.1:{server.server_port}", []
        server.files = dump("enwiki", ["Debt", "A song"]) | dump("simplewiki", ["Debt", "Jam"])

        def served(source, body):
            paths = [url.removeprefix("https:/") for url in source.urls]
            server.files |= dict.fromkeys(paths, body)
            return source._replace(urls=[address + path for path in paths])

        local = {name: served(own, PUBLISHED[name][0]) for name, own in everyday.SOURCES.items()}
        vital = served(fetching.VITAL_TITLES, b'{"Debt": {"level": 3}}')
        monkeypatch.setattr(everyday, "SOURCES", local)
        monkeypatch.setattr(fetching, "VITAL_TITLES", vital)
        monkeypatch.setattr(fetching, "PUBLISHER", address)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_empty_folder_is_filled_with_what_the_build_reads(site, tmp_path):
    fetching.fetch_missing(tmp_path, processes=1)
    found = {p.stem: p.read_text("utf-8").splitlines() for p in (tmp_path / "everyday").iterdir()}
    assert found == {name: lines for name, (_, lines) in PUBLISHED.items()}
    assert sources.vital_titles(tmp_path) == {"Debt"}
    articles = [(each.title, each.text.split()) for each in sources.read_articles(tmp_path)]
    assert [(title, words[1], len(words)) for title, words in articles] == [
        ("Debt", "enwiki", 1000),
        ("Jam", "simplewiki", 1000),
    ]


def test_a_stopped_run_goes_on_and_a_whole_folder_needs_no_network(site, tmp_path):
    (tmp_path / "everyday").mkdir()
    (tmp_path / "everyday" / "wordnet.txt.xz").touch()
    lost = next(path for path in site.files if path.endswith("test_rare.json"))
    body = site.files.pop(lost)
    with pytest.raises(requests.HTTPError, match="test_rare"):
        fetching.fetch_missing(tmp_path, processes=1)
    assert not (tmp_path / "everyday" / "topical_chat.txt").exists()
    site.files[lost] = body
    fetching.fetch_missing(tmp_path, processes=1)
    assert [sum(name in path for path in site.asked) for name in ("tatoeba", "WNdb")] == [1, 0]
    site.asked.clear()
    fetching.fetch_missing(tmp_path, processes=1)
    assert site.asked == []


def test_an_archive_with_another_layout_is_not_taken_for_an_empty_source(site, tmp_path):
    site.files[next(path for path in site.files if "WNdb" in path)] = tarred({"other": "x"})
    with pytest.raises(DatalessError, match=r"wordnet\.txt has no text"):
        fetching.fetch_missing(tmp_path, processes=1)
    assert not (tmp_path / "everyday" / "wordnet.txt").exists()
