"""Finding and downloading a Wikipedia's newest dump. Nothing else uses the network."""

import errno
import hashlib
import os
import re
import shutil
import time
import warnings
from collections.abc import Iterator
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import requests
from filelock import FileLock, Timeout
from requests.adapters import HTTPAdapter, Retry

from spacy_dataless.building.wikipedia.editions import database_name
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.progress import progress_bar
from spacy_dataless.storage.atomic import atomic_file
from spacy_dataless.storage.provenance import CACHE_VARIABLE, cache_folder

TIMEOUT_SECONDS = (10, 60)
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


PUBLISHER = "https://dumps.wikimedia.org"
CONTACT_VARIABLE = "SPACY_DATALESS_CONTACT"
PAUSE_SECONDS = 1.0
_ATTEMPTS = 4
_CHUNK_BYTES = 1 << 16
_CHECKSUMS = "CHECKSUMS"
_DROPPED = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


def download_wikipedia(
    code: str, *, cache: Path | None = None, mirror: str = PUBLISHER
) -> list[Path]:
    """The checked files of the newest dump of one Wikipedia, such as "simple" or "de"."""
    wiki = database_name(code)
    if not mirror.lower().startswith(("http://", "https://")):
        raise DatalessError(f"The mirror {mirror!r} must be a web address, such as {PUBLISHER}.")
    folder = Path(cache or cache_folder(), "dumps", wiki)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0), _session() as session:
            return _update(session, mirror.rstrip("/"), wiki, folder)
    except Timeout as error:
        raise DatalessError(
            f"Another process is downloading {wiki} into {folder}. Wait until it ends."
        ) from error
    except requests.RequestException as error:
        raise DatalessError(_explain(error, mirror)) from error
    except OSError as error:
        raise DatalessError(
            f"Cannot save the dump in {folder}: {error.strerror}. Make room there, or set "
            f"{CACHE_VARIABLE} to another folder. The download continues where it stopped."
        ) from error


def _session() -> requests.Session:
    session = requests.Session()
    # The form that Wikimedia's User-Agent policy asks for: client/version (contact) library.
    contact = os.environ.get(CONTACT_VARIABLE, "spaCy plugin that indexes one dump")
    session.headers["User-Agent"] = (
        f"spacy-dataless-bot/{version('spacy-dataless')} "
        f"({' '.join(contact.split()).encode('ascii', 'backslashreplace').decode()}) "
        f"requests/{requests.__version__}"
    )
    retry = Retry(
        total=_ATTEMPTS - 1,
        connect=1,
        backoff_factor=PAUSE_SECONDS,
        status_forcelist=[429, 500, 502, 503, 504],
        raise_on_status=False,
    )
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _update(session: requests.Session, mirror: str, wiki: str, folder: Path) -> list[Path]:
    try:
        release = newest_release(session, mirror, wiki)
    except requests.RequestException:
        if not (cached := _last_download(folder)):
            raise
        warnings.warn(
            f"{mirror} does not answer, so the dump already in {folder} is used.",
            DatalessWarning,
            stacklevel=3,
        )
        return cached
    if release is None:
        raise DatalessError(
            f"{mirror} has no finished dump of {wiki}. Check the code: it is the first part of "
            "the site's address, such as de for de.wikipedia.org. Or try another --mirror."
        )
    paths = [folder / file.name for file in release.files]
    _remove_all_but([_partial(file, folder) for file in release.files], folder, f"{wiki}-*.part")
    for file, path in zip(release.files, paths, strict=True):
        if not _matches(path, file.checksum):
            path.unlink(missing_ok=True)
            _fetch(session, file, _partial(file, folder)).replace(path)
    with atomic_file(folder / _CHECKSUMS) as draft:
        draft.write_text("".join(f"{file.checksum}  {file.name}\n" for file in release.files))
    _remove_all_but(paths, folder, f"{wiki}-*.xml.bz2")
    return paths


def _last_download(folder: Path) -> list[Path]:
    listing = folder / _CHECKSUMS
    words = listing.read_text(errors="replace").split() if listing.exists() else []
    paths = [folder / name for name in words[1::2]]
    return paths if all(map(_matches, paths, words[::2])) else []


def _partial(file: DumpFile, folder: Path) -> Path:
    # With the checksum in its name, a part of one dump is never continued with another.
    return folder / f"{file.name}.{file.checksum[:16]}.part"


def _remove_all_but(kept: list[Path], folder: Path, pattern: str) -> None:
    for path in set(folder.glob(pattern)).difference(kept):
        path.unlink()


def _fetch(session: requests.Session, file: DumpFile, partial: Path) -> Path:
    partial.touch()
    resumed = partial.stat().st_size > 0
    fruitless = 0
    while True:
        before = partial.stat().st_size
        try:
            _append_rest(session, file, partial)
            break
        except _DROPPED:
            fruitless = 0 if partial.stat().st_size > before else fruitless + 1
            if fruitless == _ATTEMPTS:
                raise
            time.sleep(PAUSE_SECONDS * fruitless)
    if _matches(partial, file.checksum):
        return partial
    partial.unlink()
    if resumed:  # The damage may lie in what an earlier run left.
        return _fetch(session, file, partial)
    raise DatalessError(
        f"{file.url} does not match its published checksum, so it was deleted. "
        "Run the command again, or try another --mirror."
    )


def _append_rest(session: requests.Session, file: DumpFile, partial: Path) -> None:
    start = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with session.get(file.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            return  # All of it is here already.
        response.raise_for_status()
        if response.status_code != requests.codes.partial_content:
            start = 0
        rest = int(response.headers.get("Content-Length", 0))
        with (
            partial.open("ab" if start else "wb") as output,
            progress_bar("Downloading", unit="B", total=start + rest or None) as bar,
        ):
            if rest > (free := shutil.disk_usage(partial.parent).free):
                shortage = f"it needs {rest / 1e6:,.0f} MB, and the disk has {free / 1e6:,.0f} MB"
                raise OSError(errno.ENOSPC, shortage)
            bar.update(start)
            for chunk in response.iter_content(_CHUNK_BYTES):
                bar.update(output.write(chunk))


def _matches(path: Path, checksum: str) -> bool:
    if not path.is_file():
        return False
    digest = hashlib.new("sha1" if len(checksum) == 40 else "sha256", usedforsecurity=False)
    with (
        path.open("rb") as file,
        progress_bar("Checking", unit="B", total=path.stat().st_size) as bar,
    ):
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            bar.update(len(chunk))
    return digest.hexdigest() == checksum


def _explain(error: requests.RequestException, mirror: str) -> str:
    again = "Run the command again to continue the download, or try another --mirror."
    if error.response is None:
        return f"The connection to {mirror} failed ({type(error).__name__}). {again}"
    answer = f"{error.response.url} answered {error.response.status_code} {error.response.reason}."
    if error.response.status_code in (403, 429):
        return (
            f"{answer} Wikimedia asks who is downloading: set {CONTACT_VARIABLE} to your email "
            f"address or web page. {again}"
        )
    return f"{answer} {again}"
