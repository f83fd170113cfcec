"""Downloading one file, across dropped connections."""

import errno
import hashlib
import os
import shutil
import time
from importlib.metadata import version
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from spacy_dataless.progress import progress_bar

CONTACT_VARIABLE = "SPACY_DATALESS_CONTACT"
TIMEOUT_SECONDS = (10, 60)
PAUSE_SECONDS = 1.0
_ATTEMPTS = 4
_CHUNK_BYTES = 1 << 16
_DROPPED = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


def open_session() -> requests.Session:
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


def complete(session: requests.Session, url: str, partial: Path) -> None:
    """Add to the file `partial` whatever it lacks of the one at `url`."""
    partial.touch()
    fruitless = 0
    while True:
        before = partial.stat().st_size
        try:
            return _append_rest(session, url, partial)
        except _DROPPED:
            fruitless = 0 if partial.stat().st_size > before else fruitless + 1
            if fruitless == _ATTEMPTS:
                raise
            time.sleep(PAUSE_SECONDS * fruitless)


def _append_rest(session: requests.Session, url: str, partial: Path) -> None:
    start = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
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


def matches(path: Path, checksum: str) -> bool:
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
