"""What `train` costs, with default settings, on short texts: Yahoo's questions.

python -m benchmarks.training_speed DATA_FOLDER [short] [growth]

Memory is the peak of what Python and NumPy allocate during the call, in a run of its own.
"""

import time
import tracemalloc
import warnings
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import spacy

import spacy_dataless
from benchmarks.data import Topics, run_parts, title_labels, topics

REPEATS = 3
Run = Callable[[], object]


def questions(folder: Path) -> Topics:
    """All 60,000, shuffled."""
    some, more = topics(folder, "yahoo"), topics(folder, "yahoo.extra")
    whole = Topics(some.texts + more.texts, np.r_[some.gold, more.gold], some.labels)
    return whole.take(np.random.default_rng(0).permutation(len(whole.texts)))


def training(texts: list[str], labels: object, **options: object) -> Run:
    return lambda: spacy_dataless.train(texts, labels, progress=False, **options)


def seconds(run: Run) -> np.ndarray:
    """By the clock, and of CPU time."""
    start = np.array([time.perf_counter(), time.process_time()])
    run()
    return np.array([time.perf_counter(), time.process_time()]) - start


def megabytes(run: Run) -> float:
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def short(folder: Path) -> None:
    """Each pass has a new tokenizer, since its cache would otherwise know every word."""
    data, ours, peer = questions(folder), [], []
    for _ in range(1 + REPEATS):
        peer.append(seconds(partial(deque, spacy.blank("en").pipe(data.texts), 0)))
        ours.append(seconds(training(data.texts, data.labels)))
    tokenizing = np.median(peer, axis=0)
    print(f"| {len(data.texts):,} texts | by the clock | CPU time |")
    print("| tokenizing | {:.2f} s | {:.2f} s |".format(*tokenizing))
    for title, spent in (
        ("train", np.median(ours[1:], axis=0)),
        ("the first call, with its imports", ours[0]),
    ):
        print("| {} | {:.2f}x | {:.2f}x |".format(title, *spent / tokenizing))


def growth(folder: Path) -> None:
    data = questions(folder)
    texts, labels, names = data.texts, data.labels, list(data.labels)
    gold = {text: names[label] for text, label in zip(texts, data.gold, strict=True)}

    def with_examples(count: int) -> Run:
        return training(texts[:12_000], labels, examples=list(gold.items())[:count])

    def with_oracle(count: int) -> Run:
        return training(
            texts[:12_000], labels, oracle=lambda asked: [gold[t] for t in asked], budget=count
        )

    def with_labels(count: int) -> Run:
        return training(texts[:6000], title_labels(count))

    with_examples(10)()  # The imports.
    print("| from few to ten times as many | CPU time | memory |")
    for what, few, make in (
        ("texts", 6000, lambda count: training(texts[:count], labels)),
        ("labels", 20, with_labels),
        ("labels", 1000, with_labels),
        ("examples", 300, with_examples),
        ("answers of an oracle", 300, with_oracle),
    ):
        (time_before, size_before), (time_after, size_after) = (
            (seconds(run)[1], megabytes(run)) for run in (make(few), make(10 * few))
        )
        print(
            f"| {few:,} {what} | {time_before:.1f} to {time_after:.1f} s, "
            f"{time_after / time_before:.1f}x | {size_before:,.0f} to {size_after:,.0f} MB, "
            f"{size_after / size_before:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(short, growth)
