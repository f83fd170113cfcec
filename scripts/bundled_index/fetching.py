"""Downloading and converting whatever the folder of sources lacks."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from scripts.bundled_index import everyday, sources
from spacy_dataless.building import passages
from spacy_dataless.building.downloading import complete, open_session
from spacy_dataless.building.pages import ArticleShard
from spacy_dataless.building.wikipedia.download import PUBLISHER, download_wikipedia
from spacy_dataless.building.wikipedia.dumps import dump_shards
from spacy_dataless.errors import DatalessError
from spacy_dataless.parallel import open_workers
from spacy_dataless.progress import track
from spacy_dataless.storage.atomic import atomic_file

VITAL_TITLES = everyday.Source(
    [
        f"https://en.wikipedia.org/wiki/Wikipedia:Vital_articles/data/{page}.json?action=raw"
        for page in (*ascii_uppercase, "others")
    ],
    json.loads,  # Its keys are the titles.
)


def fetch_missing(folder: Path, processes: int | None = None) -> None:
    """Each file appears only when it is whole, so a stopped run goes on with the next."""
    for name, source in everyday.SOURCES.items():
        if not any(folder.glob(f"everyday/{name}.txt*")):
            _write(folder / "everyday" / f"{name}.txt", _downloaded_lines(source))
    if not any(folder.glob(sources.VITAL_TITLES)):
        _write(folder / "wikipedia" / "vital-titles.txt", _downloaded_lines(VITAL_TITLES))
    if not any(folder.glob(sources.ARTICLES)):
        rows = _article_rows(sources.vital_titles(folder), processes)
        _write(folder / "wikipedia" / "en" / "articles.jsonl", rows)


def _write(path: Path, lines: Iterable[str]) -> None:
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{line}\n" for line in lines)
        if not file.tell():
            raise DatalessError(f"The source of {path} has no text. Make that file yourself.")


def _downloaded_lines(source: everyday.Source) -> Iterator[str]:
    with open_session() as session:
        for url in source.urls:
            # No checksum could tell whether an earlier run's part is of today's file.
            with TemporaryDirectory() as scratch:
                path = Path(scratch, PurePosixPath(urlsplit(url).path).name)
                complete(session, url, path)
                for text in everyday.texts_in(path, source.members):
                    lines = (" ".join(passage.split()) for passage in source.passages(text))
                    yield from filter(None, lines)


def _article_rows(vital: frozenset[str], processes: int | None) -> Iterator[str]:
    """The English Wikipedia's vital articles, and the Simple English one's with other titles."""
    english, simple = (download_wikipedia(code, mirror=PUBLISHER) for code in ("en", "simple"))
    seen = set()
    with open_workers(processes) as workers:
        for dumps, titles in ((english, vital), (simple, None)):
            shards = (shard for dump in dumps for shard in dump_shards(dump, titles))
            for found in track(workers.map(_openings, shards), "Reading dumps", unit="shards"):
                for title, text in found:
                    if title not in seen:
                        seen.add(title)
                        yield json.dumps({"title": title, "text": text})


def _openings(shard: ArticleShard) -> list[tuple[str, str]]:
    length = passages.RULE.leading_words
    return [(title, " ".join(text.split()[:length])) for title, text, _ in shard.read().articles]
