"""Every command, strategy and file format, as whole processes on a terminal.

python -m benchmarks.commands DATA_FOLDER [sizes] [label_counts] [strategies] [formats]
    [other_checkout] [growth]

In the first four parts, each time comes with the longest wait in it during which the terminal
showed nothing new. `other_checkout` needs the variable OTHER_CHECKOUT to name that one's folder.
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
from typing import NamedTuple

import spacy
from spacy.tokens import DocBin

from benchmarks.data import print_row, read_rows, run_parts, title_labels, topics
from benchmarks.processes import DATALESS, HERE, script, write_rows
from benchmarks.speed import piped, seconds
from spacy_dataless.io import output
from spacy_dataless.training.strategies import NAMED

MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3)
"""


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


def posts_file(folder: Path, count: int) -> Path:
    """So many of 18,000 posts, evenly spread."""
    posts = topics(folder, "20ng").texts + topics(folder, "20ng.extra").texts
    return write_rows(f"{count}.jsonl", ({"text": t} for t in posts[: 18_000 : 18_000 // count]))


def labels_file(count: int) -> Path:
    (HERE / f"{count}.json").write_text(json.dumps(title_labels(count)))
    return HERE / f"{count}.json"


def sizes(folder: Path) -> None:
    """4,500 and 18,000 posts."""
    (HERE / "seeds.yml").write_text("place: [Germany, Japan, Canada]\ntool: [compiler, editor]")
    (HERE / "ask.py").write_text("def ask(texts): return ['sci.space'] * len(texts)")
    cases = []
    for count in (4500, 18_000):
        corpus = posts_file(folder, count)
        lexicon = (corpus, "--seeds", HERE / "seeds.yml", "--output", HERE / "patterns.jsonl")
        given = (corpus, "--labels", folder / "labels" / "20ng.json")
        audit = (*given, "--oracle", f"python:{HERE}/ask.py:ask")
        audit += ("--answers", HERE / f"{count}.answers.jsonl")
        more = {"audit": audit, "discover": given, "lexicon": lexicon}
        cases.append(commands(corpus, given[-1]) | more)
    compare(*cases)


def label_counts(folder: Path) -> None:
    """7,600 news texts with 2, 100 and 1,000 labels."""
    news = folder / "topics" / "agnews.jsonl.gz"
    compare(*(commands(news, labels_file(count)) for count in (2, 100, 1000)))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost(checkout: Path, name: str, *words: object) -> Cost:
    """Of one command, whose last word is its output."""
    Path(str(words[-1])).unlink(missing_ok=True)
    # A child starts with its parent's peak memory, so a small process stands between.
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, sys.executable, *DATALESS, name, *map(str, words)],
        env=os.environ | {"PYTHONPATH": str(checkout)},
        cwd=checkout,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return Cost(*map(float, done.stdout.split()))


def warm_up(checkout: Path, folder: Path, names: tuple[str, ...]) -> None:
    """The very first run of each command compiles its loops."""
    for name in names:
        count = 20 if name == "explain" else 400
        cost(checkout, name, *commands(posts_file(folder, 100), labels_file(count))[name])


def other_checkout(folder: Path) -> None:
    """`explain` and `labels` here and in another checkout, which take turns."""
    if not (other := os.environ.get("OTHER_CHECKOUT")):
        print("To compare with another checkout, name its folder in OTHER_CHECKOUT.")
        return
    folder, checkouts = folder.absolute(), (Path.cwd(), Path(other).absolute())
    explain = commands(posts_file(folder, 18_000), folder / "labels" / "20ng.json")["explain"]
    labels = commands(folder / "topics" / "agnews.jsonl.gz", labels_file(1000))["labels"]
    warm_up(checkouts[0], folder, ("explain", "labels"))
    warm_up(checkouts[1], folder, ("explain",))
    print("| | seconds | the other's | times as fast | in CPU time |")
    for title, words in {
        "`explain`, 18,000 posts": ("explain", *explain),
        "`labels`, 1,000 labels and 7,600 news texts": ("labels", *labels),
        "`labels`, 1,000 labels and no corpus": ("labels", *labels[1:]),
    }.items():
        ours, theirs = (cost(checkout, *words) for checkout in checkouts)
        ratios = theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds
        print_row(title, [ours.seconds, theirs.seconds, *ratios], mean=False)


def growth(folder: Path) -> None:
    """Ten times the texts or the labels may take at most ten times the time and the memory."""
    folder, names = folder.absolute(), ("explain", "labels", "report")
    warm_up(Path.cwd(), folder, names)
    few, groups = posts_file(folder, 1800), folder / "labels" / "20ng.json"
    by_texts = commands(few, groups), commands(posts_file(folder, 18_000), groups)
    by_labels = [commands(few, labels_file(count)) for count in (100, 1000, 10_000)]
    print("| | CPU seconds | MB | times the time | times the memory | within ten times |")
    for name in names:
        costs = [cost(Path.cwd(), name, *case[name]) for case in (*by_texts, *by_labels)]
        for title, (small, large) in {
            "1,800 to 18,000 posts": costs[:2],
            "100 to 1,000 labels": costs[2:4],
            "1,000 to 10,000 labels": costs[3:],
        }.items():
            ratios = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
            cells = [
                f"{small.cpu_seconds:.1f} to {large.cpu_seconds:.1f}",
                f"{small.megabytes:,.0f} to {large.megabytes:,.0f}",
            ]
            verdict = "yes" if max(ratios) <= 10 else "NO"
            print_row(f"`{name}`, {title}", [*cells, *ratios, verdict], mean=False)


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
    run_parts(sizes, label_counts, strategies, formats, other_checkout, growth)
