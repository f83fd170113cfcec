import bz2
import errno
import hashlib
import random
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from spacy_dataless.building.wikipedia.editions import database_name, wikipedia_language
from spacy_dataless.errors import DatalessError, DatalessWarning

FileLock = pytest.importorskip("filelock").FileLock
download = pytest.importorskip("spacy_dataless.building.wikipedia.download")

OLD, NEW = random.Random(1).randbytes(300_000), random.Random(2).randbytes(300_000)
CUT = 2 * 65536


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.agent = self.headers["User-Agent"]
        body = site.files.get(self.path)
        if site.status or body is None:
            return self.send_error(site.status or 404)
        start, end = 0, len(body)
        if self.path.endswith(".bz2"):
            site.ranges.append(self.headers["Range"])
            if self.headers["Range"] and site.resumes:
                start = int(self.headers["Range"][len("bytes=") : -1])
            if start >= end:
                return self.send_error(416)
            end = site.cuts.pop(0) if site.cuts else end
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        return self.wfile.write(body[start:end])

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cache, self.files, self.ranges, self.cuts = cache, {}, [], []
        self.status, self.resumes = None, True

    def publish(self, day, body, run="latest"):
        name = f"simplewiki-{day}-pages-articles-multistream.xml.bz2"
        self.files[f"/simplewiki/{day}/{name}"] = body
        self.files[f"/simplewiki/{run}/simplewiki-{run}-sha1sums.txt"] = (
            f"{'0' * 40}  simplewiki-{day}-pages-articles-multistream-index.txt.bz2\n"
            f"{hashlib.sha1(body).hexdigest()}  {name}\n"
        ).encode()
        return f"/simplewiki/{day}/{name}"

    def download(self, code="simple"):
        mirror = f"http://127.0.0.1:{self.server_port}/"
        paths = download.download_wikipedia(code, cache=self.cache, mirror=mirror)
        return [path.read_bytes() for path in paths]

    def fail_midway(self):
        self.cuts = [CUT] * 5
        with pytest.raises(DatalessError, match="again to continue"):
            self.download()
        assert self.cached() == [".part"]

    def cached(self):
        return [path.suffix for path in self.cache.rglob("simplewiki-*")]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_dataless.building.downloading.PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site(tmp_path) as server:
        server.first = server.publish("20240101", OLD)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def test_one_command_downloads_and_indexes(site, dataless, examples, tmp_path, monkeypatch):
    pytest.importorskip("mwparserfromhell")
    prose = "An otter swims in the river and catches fish. " * 10
    page = f"<page><title>Otter</title><ns>0</ns><revision><text>{prose}</text></revision></page>"
    site.publish("20240201", bz2.compress(f"<mediawiki>{page}</mediawiki>".encode()))
    monkeypatch.setenv("SPACY_DATALESS_CACHE", str(site.cache))
    options = ["--wikipedia", "simple", "--mirror", f"http://127.0.0.1:{site.server_port}"]
    result = dataless("index", examples / "glossary.jsonl", tmp_path / "index", *options)
    assert "9 concepts" in result.stderr
    assert "language 'en'" in result.stderr


def test_a_dump_is_fetched_once_by_a_client_that_names_itself(site, monkeypatch):
    monkeypatch.setenv("SPACY_DATALESS_CONTACT", "me@example.org")
    assert site.download() == site.download() == [OLD]
    assert site.ranges == [None]
    assert site.agent.startswith("spacy-dataless-bot/") and "(me@example.org)" in site.agent


@pytest.mark.parametrize("resumes", [True, False])
def test_a_dropped_connection_is_taken_up_again(site, resumes):
    site.cuts, site.resumes = [CUT], resumes
    assert site.download() == [OLD]
    assert site.ranges == [None, f"bytes={CUT}-"]


@pytest.mark.parametrize("left", [OLD[:CUT], OLD, b"damaged"], ids=["part", "whole", "damaged"])
def test_a_later_run_continues_from_what_was_left(site, left):
    site.fail_midway()
    next(site.cache.rglob("*.part")).write_bytes(left)
    site.ranges.clear()
    assert site.download() == [OLD]
    assert site.ranges[0] == f"bytes={len(left)}-"
    assert site.cached() == [".bz2"]


@pytest.mark.parametrize("first_attempt", [Site.fail_midway, Site.download])
@pytest.mark.parametrize("day", ["20240101", "20240201"])
def test_a_newer_dump_replaces_the_older(site, first_attempt, day):
    first_attempt(site)
    site.publish(day, NEW)
    assert site.download() == [NEW]
    assert site.cached() == [".bz2"]


def test_a_wrong_checksum_leaves_no_file(site):
    site.files[site.first] = NEW
    with pytest.raises(DatalessError, match="checksum"):
        site.download()
    assert site.cached() == []


def test_a_damaged_cache_is_fetched_again(site):
    site.download()
    next(site.cache.rglob("*.bz2")).write_bytes(NEW)
    assert site.download() == [OLD]


def test_the_cache_serves_while_the_site_is_down(site):
    site.download()
    site.status = 503
    with pytest.warns(DatalessWarning, match="already in"):
        assert site.download() == [OLD]


def test_a_mirror_without_latest_gives_its_newest_finished_run(site):
    site.files = {"/simplewiki/": b'<a href="20240101/"><a href="20240201/"><a href="20240301/">'}
    site.publish("20240101", OLD, run="20240101")
    site.publish("20240201", NEW, run="20240201")
    assert site.download() == [NEW]


def test_a_content_export_takes_the_place_of_a_stale_dump(site):
    folder = "/other/mediawiki_content_current/simplewiki/"
    parts = {"simplewiki-2024-06-01-p1p5.xml.bz2": NEW, "simplewiki-2024-06-01-p6p9.xml.bz2": b"z"}
    sums = "".join(f"{hashlib.sha256(body).hexdigest()}  {name}\n" for name, body in parts.items())
    site.files[folder] = b'<a href="2024-06-01/"><a href="2024-07-01/">'
    for name, body in (parts | {"SHA256SUMS": sums.encode()}).items():
        site.files[f"{folder}2024-06-01/xml/bzip2/{name}"] = body
    assert site.download() == [NEW, b"z"]


def test_too_little_room_is_reported_before_the_download(site, monkeypatch):
    usage = shutil.disk_usage(site.cache)._replace(free=10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(DatalessError, match="Make room"):
        site.download()
    assert ".bz2" not in site.cached()


def test_a_disk_that_fills_up_leaves_no_dump(site, monkeypatch):
    really_open = Path.open

    def open_full(path, mode="r", *arguments, **options):
        if path.suffix == ".part" and mode != "rb":
            raise OSError(errno.ENOSPC, "No space left on device")
        return really_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_full)
    with pytest.raises(DatalessError, match="No space left"):
        site.download()
    assert ".bz2" not in site.cached()


def test_two_downloads_do_not_share_a_file(site):
    site.download()
    with (
        FileLock(site.cache / "dumps/simplewiki/.lock"),
        pytest.raises(DatalessError, match="Wait"),
    ):
        site.download()


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("xx", None, "no finished dump of xxwiki"),
        ("de/fr", None, "not a Wikipedia code"),
        ("simple", 403, "SPACY_DATALESS_CONTACT"),
        ("simple", 500, "answered 500"),
    ],
)
def test_refusals_name_their_cause(site, code, status, message):
    site.status = status
    with pytest.raises(DatalessError, match=message):
        site.download(code)


@pytest.mark.parametrize(
    ("code", "database", "language"),
    [
        ("simple", "simplewiki", "en"),
        ("DE", "dewiki", "de"),
        ("dewiki", "dewiki", "de"),
        ("zh-yue", "zh_yuewiki", "yue"),
        ("no", "nowiki", "nb"),
        ("nb", "nowiki", "nb"),
        ("be-tarask", "be_x_oldwiki", "be"),
    ],
)
def test_codes(code, database, language):
    assert (database_name(code), wikipedia_language(code)) == (database, language)
