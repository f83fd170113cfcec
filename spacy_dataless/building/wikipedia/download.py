"""Keeping a checked copy of a Wikipedia's newest dump in the cache."""

import warnings
from pathlib import Path

import requests
from filelock import FileLock, Timeout

from spacy_dataless.building.downloading import CONTACT_VARIABLE, complete, matches, open_session
from spacy_dataless.building.wikipedia.editions import database_name
from spacy_dataless.building.wikipedia.releases import DumpFile, newest_release
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.storage.atomic import atomic_file
from spacy_dataless.storage.provenance import CACHE_VARIABLE, cache_folder

PUBLISHER = "https://dumps.wikimedia.org"
_CHECKSUMS = "CHECKSUMS"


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
        with FileLock(folder / ".lock", timeout=0), open_session() as session:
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
        if not matches(path, file.checksum):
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
    return paths if all(map(matches, paths, words[::2])) else []


def _partial(file: DumpFile, folder: Path) -> Path:
    # With the checksum in its name, a part of one dump is never continued with another.
    return folder / f"{file.name}.{file.checksum[:16]}.part"


def _remove_all_but(kept: list[Path], folder: Path, pattern: str) -> None:
    for path in set(folder.glob(pattern)).difference(kept):
        path.unlink()


def _fetch(session: requests.Session, file: DumpFile, partial: Path) -> Path:
    resumed = partial.exists() and partial.stat().st_size > 0
    complete(session, file.url, partial)
    if matches(partial, file.checksum):
        return partial
    partial.unlink()
    if resumed:  # The damage may lie in what an earlier run left.
        return _fetch(session, file, partial)
    raise DatalessError(
        f"{file.url} does not match its published checksum, so it was deleted. "
        "Run the command again, or try another --mirror."
    )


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
