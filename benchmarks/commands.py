"""Every command, strategy and file format, as whole processes on a terminal.

python -m benchmarks.commands DATA_FOLDER [sizes] [label_counts] [strategies] [formats]

Each time comes with the longest wait in it during which the terminal showed nothing new.
"""

import fcntl
import json
import os
import pty
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from itertools import cycle, islice, pairwise
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from benchmarks.data import print_row, read_rows, run_parts, title_labels, topics
from benchmarks.processes import DATALESS, HERE, script, write_rows
from benchmarks.speed import piped, seconds
from spacy_dataless.io import output
from spacy_dataless.training.strategies import NAMED


def on_terminal(*words: object) -> tuple[float, float]:
    """The seconds in all, and those of the longest silence."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    times, shown = [time.perf_counter()], b""
    command = [sys.executable, *DATALESS, *map(str, words)]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux ends a terminal's output so.
            while more := os.read(screen, 1 << 16):
                times.append(time.perf_counter())
                shown = (shown + more)[-2000:]
    os.close(screen)
    assert process.returncode == 0, shown.decode(errors="replace")
    times.append(time.perf_counter())
    return times[-1] - times[0], max(after - before for before, after in pairwise(times))


def timed(*words: object) -> str:
    return "{:.1f} ({:.1f})".format(*on_terminal(*words))


def commands(corpus: Path, labels: Path) -> dict[str, tuple]:
    given = (corpus, "--labels", labels)
    return {
        "classify": (*given, "--output", HERE / "out.jsonl"),
        "train": (*given, HERE / "model"),
        "explain": (*given, "--output", HERE / "why.jsonl"),
        "labels": (*given, "--output", HERE / "more.yml"),
        "report": (*given, "--output", HERE / "report.html"),
    }


def compare(*cases: dict[str, tuple]) -> None:
    for name in cases[0]:
        print_row(f"`{name}`", [timed(name, *case[name]) for case in cases], mean=False)


def sizes(folder: Path) -> None:
    """4,500 and 18,000 posts."""
    posts = topics(folder, "20ng").texts + topics(folder, "20ng.extra").texts
    (HERE / "seeds.yml").write_text("place: [Germany, Japan, Canada]\ntool: [compiler, editor]")
    cases = []
    for count in (4500, 18_000):
        corpus = write_rows(f"{count}.jsonl", ({"text": text} for text in posts[:count]))
        lexicon = (corpus, "--seeds", HERE / "seeds.yml", "--output", HERE / "patterns.jsonl")
        cases.append(commands(corpus, folder / "labels" / "20ng.json") | {"lexicon": lexicon})
    compare(*cases)


def label_counts(folder: Path) -> None:
    """7,600 news texts with 2, 100 and 1,000 labels."""
    cases = []
    for count in (2, 100, 1000):
        (labels := HERE / f"{count}.json").write_text(json.dumps(title_labels(count)))
        cases.append(commands(folder / "topics" / "agnews.jsonl.gz", labels))
    compare(*cases)


def strategies(folder: Path) -> None:
    """60,000 questions and 18,846 posts, each beside the time to tokenize them."""
    for name in ("yahoo", "20ng"):
        rows = [
            {"label": row["label"], "title": title, "text": text}
            for part in (name, f"{name}.extra")
            for row in read_rows(folder / "topics" / f"{part}.jsonl.gz")
            for title, text in [(" ".join(row["text"].split()[:3]), row["text"])]
        ]
        corpus, examples = write_rows("corpus.jsonl", rows), write_rows("some.jsonl", rows[::100])
        tokenizing = seconds(piped, spacy.blank("en"), [row["text"] for row in rows])
        print(f"| {name}: the tokenizer | {tokenizing:.1f} |")
        given = (corpus, HERE / "model", "--labels", folder / "labels" / f"{name}.json")
        views = ("--view", "title", "--view", "text")
        options = {strategy: ("--strategy", strategy) for strategy in NAMED}
        options["rote"] += (*views, "--examples", examples)
        options |= {"two fields": views, "--multi-label": ("--multi-label",)}
        for title, more in options.items():
            print(f"| {name}: {title} | {timed('train', *given, *more)} |", flush=True)


def formats(folder: Path) -> None:
    """100,000 news rows, beside a model2vec script on JSON Lines."""
    import openpyxl
    import pyarrow.parquet

    texts = list(islice(cycle(topics(folder, "agnews").texts), 100_000))
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    for ending in ("jsonl", "jsonl.gz", "csv"):
        output.write_rows(HERE / f"in.{ending}", rows)
    (HERE / "in.json").write_text(json.dumps(rows, indent=1))
    (HERE / "in.txt").write_text("".join(" ".join(text.split()) + "\n" for text in texts))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), HERE / "in.parquet")
    DocBin(docs=spacy.blank("en").pipe(texts)).to_disk(HERE / "in.spacy")
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for row in [("id", "text"), *enumerate(texts)]:
        sheet.append(row)
    book.save(HERE / "in.xlsx")
    (HERE / "in.folder").mkdir()
    for number, text in enumerate(texts):
        (HERE / "in.folder" / f"{number}.txt").write_text(text)

    labels = folder / "labels" / "agnews.json"
    peer = script("model2vec_classify", HERE / "in.jsonl", labels, HERE / "out.jsonl").seconds
    pairs = [(path.name, "out.jsonl") for path in sorted(HERE.glob("in.*"))]
    pairs += [("in.csv", "out.csv"), ("in.spacy", "out.spacy"), ("in.jsonl", "out.spacy")]
    for source, target in pairs:
        options = ("--labels", labels, "--output", HERE / target)
        spent, silence = on_terminal("classify", HERE / source, *options)
        print(
            f"| {source} | {target} | {spent:.1f} ({silence:.1f}) | {peer / spent:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    run_parts(sizes, label_counts, strategies, formats)
