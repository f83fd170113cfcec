"""Whole processes: start-up, the commands beside their peers, and growth with size.

python -m benchmarks.processes DATA_FOLDER [start] [classify] [train] [index] [dump] [large_index]
    [large_corpus] [new_words] [growth]

Memory is the peak proportional set size of the process and its workers, and needs Linux.
"""

import bz2
import json
import lzma
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import psutil
import spacy
from spacy.tokens import DocBin

from benchmarks.data import run_parts, topics

SCRATCH = tempfile.TemporaryDirectory()
HERE = Path(SCRATCH.name)
DATALESS = ("-m", "spacy", "dataless")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run(*words: object) -> Run:
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE) as process:
        while True:
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                assert process.wait(0.5) == 0, words
                break
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
        return Run(time.perf_counter() - start, peak / 1e6, process.stdout.read().decode())


def script(name: str, *arguments: object) -> Run:
    return run("-m", "benchmarks.scripts", name, *arguments)


def write_rows(name: str, rows: Iterable[dict]) -> Path:
    with (HERE / name).open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return HERE / name


def start(folder: Path) -> None:
    runs = [json.loads(script("first_document").output) for _ in range(7)]
    imported, unused, first, memory = map(median, zip(*runs, strict=True))
    print(f"| installed and unused | {unused / imported:.1%} of `import spacy` |")
    print(f"| add_pipe and the first document | {first / imported:.0%} of it, {memory:.0f} MB |")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(HERE / "numba")):
        _, _, first, _ = json.loads(script("first_document").output)
    print(f"| the same, in the very first run | {first / imported:.0%} of it |")


def classify(folder: Path) -> None:
    texts = islice(cycle(topics(folder, "agnews").texts), 1_000_000)
    rows = write_rows("rows.jsonl", ({"id": n, "text": text} for n, text in enumerate(texts)))
    labels, output = folder / "labels" / "agnews.json", HERE / "out.jsonl"
    ours = run(*DATALESS, "classify", rows, "--labels", labels, "--output", output)
    peer = script("model2vec_classify", rows, labels, output)
    print(f"| classify, 1,000,000 rows | {ours} | {peer.seconds / ours.seconds:.1f}x model2vec |")


def train(folder: Path) -> None:
    texts = topics(folder, "20ng").texts + topics(folder, "20ng.extra").texts
    begun = time.perf_counter()
    docs = list(spacy.blank("en").pipe(texts))
    tokenizing = time.perf_counter() - begun
    DocBin(docs=docs).to_disk(HERE / "posts.spacy")
    labels = folder / "labels" / "20ng.json"
    ours = run(*DATALESS, "train", HERE / "posts.spacy", HERE / "model", "--labels", labels)
    print(f"| train on 18,846 posts | {ours} | {ours.seconds / tokenizing:.2f}x tokenizing them |")


def index(folder: Path) -> None:
    source = folder / "wikipedia" / "en"
    ours = run(*DATALESS, "index", source, HERE / "index", "--max-concepts", 40_000)
    peer = float(script("tfidf", source).output)
    print(f"| index, 84,097 articles | {ours} | {ours.seconds / peer:.2f}x fit_transform alone |")


def dump(folder: Path) -> None:
    xml = bz2.decompress((folder / "dumps" / "enwiki-pages-articles.xml.bz2").read_bytes()).decode()
    head, _, rest = xml.partition("<page>")
    pages, copies = "<page>" + rest.rpartition("</mediawiki>")[0], 1 + 200_000_000 // len(xml)
    with (HERE / "dump.xml").open("w") as file:
        file.write(head)
        file.writelines(pages.replace("</title>", f" {n}</title>") for n in range(copies))
        file.write("</mediawiki>")
    ours = run(*DATALESS, "index", HERE / "dump.xml", HERE / "index")
    # The parser's time on one copy, times the copies, spread perfectly over the cores.
    peer = float(script("parse", folder / "dumps" / "enwiki-pages-articles.xml.bz2").output)
    peer *= copies / psutil.cpu_count()
    print(f"| index, 200 MB of XML | {ours} | {ours.seconds / peer:.2f}x mwparserfromhell.parse |")


def large_index(folder: Path) -> None:
    """Ten copies. In each, long words that begin with two letters of its own are made new."""

    def articles(copies: int) -> Iterator[dict]:
        for path in sorted((folder / "wikipedia" / "en").iterdir()):
            rows = list(map(json.loads, lzma.decompress(path.read_bytes()).splitlines()))
            for copy, letters in enumerate(
                ["#", "sb", "pl", "cn", "ah", "mw", "dg", "re", "tf", "io"][:copies]
            ):
                new = re.compile(f" ([{letters}][a-z]{{5}})").sub
                for row in rows:
                    yield {
                        **row,
                        "title": f"{row['title']} {copy}",
                        "text": new(r" q\1", row["text"]),
                    }

    runs = []
    for copies in (1, 10):
        source = write_rows("articles.jsonl", articles(copies))
        runs.append(run(*DATALESS, "index", source, HERE / "index", "--max-concepts", 10**6))
        size = sum(path.stat().st_size for path in (HERE / "index").iterdir()) / 1e6
        print(
            f"| index, {copies * 84_097:,} articles, all kept | {runs[-1]} | {size:.0f} MB saved |"
        )
    print(f"| ten times the articles | {runs[1].seconds / runs[0].seconds:.1f}x the time |")


def short_texts(folder: Path, count: int) -> Path:
    """Real questions, each with a word from a vocabulary that keeps growing."""
    rng, texts = random.Random(0), islice(cycle(topics(folder, "yahoo.extra").texts), count)
    rows = ({"text": f"{text} w{rng.randrange(count // 2)}"} for text in texts)
    return write_rows("short.jsonl", rows)


def large_corpus(folder: Path) -> None:
    labels, model = folder / "labels" / "yahoo.json", HERE / "model"
    for count in (100_000, 1_000_000):
        ours = run(*DATALESS, "train", short_texts(folder, count), model, "--labels", labels)
        print(f"| train, {count:,} short texts | {ours} |", flush=True)
    for count in (1_000_000, 5_000_000):
        rows, output = short_texts(folder, count), HERE / "out.jsonl"
        ours = run(*DATALESS, "classify", rows, "--model", model, "--output", output)
        print(f"| classify, {count:,} short texts | {ours} |", flush=True)


def new_words(folder: Path) -> None:
    print(script("new_words").output, end="")


def growth(folder: Path) -> None:
    for labels, characters in ((1000, 1000), (10_000, 1000), (20, 10**6), (20, 10**7)):
        ours = script("one_text", labels, characters)
        print(f"| {labels:,} labels, a text of {characters:,} characters | {ours} |", flush=True)


if __name__ == "__main__":
    run_parts(start, classify, train, index, dump, large_index, large_corpus, new_words, growth)
