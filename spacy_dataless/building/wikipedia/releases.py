"""Finding a Wikipedia's newest finished dump on a mirror."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import requests

from spacy_dataless.building.downloading import TIMEOUT_SECONDS

_RUNS_TO_TRY = 3
_AGE_OF_A_STALE_DUMP = timedelta(days=90)


class DumpFile(NamedTuple):
    name: str
    checksum: str
    url: str


class Release(NamedTuple):
    day: str
    """As YYYYMMDD."""
    files: list[DumpFile]


def newest_release(session: requests.Session, mirror: str, wiki: str) -> Release | None:
    """Prefer the dump of articles to the content export, which also holds talk and user pages."""
    dump = next(_article_dumps(session, f"{mirror}/{wiki}", wiki), None)
    if dump and dump.day >= f"{date.today() - _AGE_OF_A_STALE_DUMP:%Y%m%d}":
        return dump
    folder = f"{mirror}/other/mediawiki_content_current/{wiki}"
    export = next(_content_exports(session, folder, wiki), None)
    return max(filter(None, [dump, export]), key=lambda release: release.day, default=None)


def _article_dumps(session: requests.Session, folder: str, wiki: str) -> Iterator[Release]:
    def runs() -> Iterator[str]:
        yield "latest"  # Not every mirror has it.
        yield from _dated_folders(session, folder)

    for run in runs():
        listing = _text(session, f"{folder}/{run}/{wiki}-{run}-sha1sums.txt")
        for kind in ("pages-articles-multistream", "pages-articles"):
            line = rf"^([0-9a-f]{{40}}) [ *]({wiki}-(\d{{8}})-{kind}\.xml\.bz2)\s*$"
            if found := re.search(line, listing, re.M):
                checksum, name, day = found.groups()
                # The dated address keeps its contents when "latest" moves on.
                yield Release(day, [DumpFile(name, checksum, f"{folder}/{day}/{name}")])


def _content_exports(session: requests.Session, folder: str, wiki: str) -> Iterator[Release]:
    for run in _dated_folders(session, folder):
        # The checksums appear only when a run is complete.
        address = f"{folder}/{run}/xml/bzip2"
        line = rf"^([0-9a-f]{{64}}) [ *](?:\./)?({wiki}-[\w.-]+\.xml\.bz2)\s*$"
        found = re.findall(line, _text(session, f"{address}/SHA256SUMS"), re.M)
        if files := [DumpFile(name, checksum, f"{address}/{name}") for checksum, name in found]:
            yield Release(run.replace("-", ""), sorted(files))


def _dated_folders(session: requests.Session, folder: str) -> list[str]:
    days = re.findall(r'href="(\d{4}-?\d\d-?\d\d)/?"', _text(session, f"{folder}/"))
    return sorted(set(days), reverse=True)[:_RUNS_TO_TRY]


def _text(session: requests.Session, url: str) -> str:
    response = session.get(url, timeout=TIMEOUT_SECONDS)
    if response.status_code == requests.codes.not_found:
        return ""
    response.raise_for_status()
    return response.text
