"""Which files are still just as this package wrote them.

A checksum of each output is noted in two places, neither of which shows in the user's folder.
An extended attribute stays with the file when the home folder is new, as in a container. A list
in the user's cache serves where there are no such attributes, and for a copied project.
"""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from xxhash import xxh3_128

CACHE_VARIABLE = "SPACY_DATALESS_CACHE"
_ATTRIBUTE = "user.spacy-dataless"
_BLOCK_BYTES = 1 << 20


def cache_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen)
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local"
        return Path(local, "spacy-dataless", "spacy-dataless", "Cache")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "spacy-dataless").expanduser()


def record(file: Path, role: str) -> None:
    """Note that the file was written in this role, such as under this name."""
    checksum = _checksum(file, role)
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(file, _ATTRIBUTE, checksum)
    with suppress(OSError):  # An unrecorded output is only protected more than it needs to be.
        if checksum not in _listed():
            cache_folder().mkdir(parents=True, exist_ok=True)
            with (cache_folder() / "outputs").open("ab") as listing:
                listing.write(checksum + b"\n")


def is_recorded(file: Path, role: str) -> bool:
    checksum = _checksum(file, role)
    if sys.platform == "linux":
        with suppress(OSError):
            if os.getxattr(file, _ATTRIBUTE) == checksum:
                return True
    return checksum in _listed()


def _listed() -> bytes:
    try:
        return (cache_folder() / "outputs").read_bytes()
    except OSError:
        return b""


def _checksum(file: Path, role: str) -> bytes:
    checksum = xxh3_128(os.fsencode(role) + b"\0")
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            checksum.update(block)
    return checksum.hexdigest().encode()
