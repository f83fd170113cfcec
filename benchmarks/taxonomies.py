"""Large label sets: accuracy, training, memory, the time to the first answer, and speed.

    python -m benchmarks.taxonomies DATA_FOLDER [PART ...]

The parts are accuracy, rejection, training, size, speed and rows.
`size` also measures another checkout, if the variable OTHER_CHECKOUT names its folder. `speed`
needs model2vec. Set OPENBLAS_NUM_THREADS=1 for it, since idle BLAS threads slow the peer.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import spacy_dataless
from benchmarks import peers
from benchmarks.data import Topics, print_row, run_parts, title_labels, topics
from spacy_dataless.api import as_categorizer
from spacy_dataless.pipeline.base import Categorizer

SETS = ("naics", "onet_occupations")
GOOGLE = "google-product-taxonomy-with-ids.txt"
REPEATS = 3

FIRST_ANSWER = """
import json, sys, time
start = time.perf_counter()
import spacy
from spacy_dataless.pipeline import factories
labels, texts = json.load(sys.stdin)
nlp = spacy.blank("en")
nlp.add_pipe("dataless_textcat", config={"labels": labels, **json.loads(sys.argv[1])})
nlp(texts[0])
first = time.perf_counter() - start, time.process_time()
for doc in nlp.pipe(texts):
    pass
# getrusage would start from the parent's peak.
print(*first, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e6)
"""


def as_tree(folder: Path, name: str) -> Topics:
    """The same labels under their publisher's parents."""
    data, paths = (
        topics(folder, name),
        json.loads((folder / f"labels/{name}.paths.json").read_bytes()),
    )
    labels = {" > ".join([*paths[code][:-1], code]): words for code, words in data.labels.items()}
    return Topics(data.texts, data.gold, labels)


def figures(model: Categorizer, data: Topics) -> list[float]:
    """The best label, the best five, and the best label's mean score."""
    names, found = list(data.labels), model.classifier.predict({"text": data.texts}, 5)
    pairs = [(names[gold], own) for gold, own in zip(data.gold, found.verdicts(), strict=True)]
    best = np.mean([name == own["label"] for name, own in pairs])
    five = np.mean([name in own["scores"] for name, own in pairs if own["label"]] or [0])
    return [100 * best, 100 * five * np.mean(found.best >= 0), 100 * found.best_scores.mean()]


def accuracy(folder: Path) -> None:
    """From labels alone, on each set's first 4,000 texts."""
    print("| | best label | best five | mean score | parent named | and right |")
    for name, read in product(SETS, (topics, as_tree)):
        data = read(folder, name).take(np.arange(4000))
        model, names = as_categorizer(data.labels), list(data.labels)
        parents = model.classifier.predict({"text": data.texts}, 1).sure_parents()
        pairs = zip(data.gold, parents, strict=True)
        right = [names[gold].startswith(f"{parent} > ") for gold, parent in pairs if parent]
        sure = [len(right) / 40, 100 * np.mean(right)] if right else ["", ""]
        print_row(
            f"{name}, {'tree' if read is as_tree else 'flat'}", figures(model, data) + sure, False
        )


def rejection(folder: Path) -> None:
    """With `abstain`, the share of the texts that get a label."""
    print("| | its own texts | tweets |")
    for name in SETS:
        model = as_categorizer(topics(folder, name).labels, abstain=True).classifier
        texts = (topics(folder, each).texts[:2000] for each in (name, "tweet_emotion"))
        print_row(
            name, [100 * np.mean(model.predict({"text": t}, 1).best >= 0) for t in texts], False
        )


def training(folder: Path) -> None:
    """The last 8,000 texts are the corpus, and the first 4,000 the test."""
    print("| | best label | best five | mean score | CPU seconds |")
    for name in SETS:
        data = topics(folder, name)
        test, corpus = data.take(np.arange(4000)), data.take(np.arange(4000, 12000))
        names = list(data.labels)
        pairs = [(text, names[gold]) for text, gold in zip(corpus.texts, corpus.gold, strict=True)]
        gold = dict(pairs)
        for title, more in {
            "no answers": {},
            "300 examples": {"examples": pairs[:300]},
            "300 questions": {
                "oracle": lambda texts, gold=gold: list(map(gold.get, texts)),
                "budget": 300,
            },
            "8,000 examples": {"examples": pairs},
        }.items():
            start = time.process_time()
            nlp = spacy_dataless.train(
                corpus.texts, data.labels, progress=False, processes=1, **more
            )
            seconds = time.process_time() - start
            print_row(f"{name}, {title}", [*figures(as_categorizer(nlp), test), seconds], False)


def many_labels(count: int) -> list[str]:
    """Pairs of one-word titles."""
    titles = title_labels(10_000)
    pairs = (
        f"{titles[n % len(titles)]} {titles[(n * 7 + n // len(titles)) % len(titles)]}"
        for n in range(2 * count)
    )
    return list(islice(dict.fromkeys(pairs), count))


def size(folder: Path) -> None:
    """In a new process, from before the imports. The memory is the peak over 1,000 Docs."""
    print("| | seconds to the first answer | of CPU | GB |")
    runs = [("this checkout", Path.cwd(), count, {"top_k": 5}) for count in (10_000, 100_000)]
    if other := os.environ.get("OTHER_CHECKOUT"):
        runs.append(("the other", Path(other), 10_000, {}))
    for title, place, count, config in runs:
        done = subprocess.run(
            [sys.executable, "-W", "ignore", "-c", FIRST_ANSWER, json.dumps(config)],
            input=json.dumps([many_labels(count), topics(folder, "naics").texts[:1000]]),
            env=os.environ | {"PYTHONPATH": str(place)},
            cwd=place,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        *seconds, memory = map(float, done.stdout.split())
        print_row(f"{title}, {count:,} labels", [*seconds, f"{memory:.2f}"], False)


def model2vec_best(labels: list[str], count: int) -> Callable[[list[str]], object]:
    """Cosines in blocks that suit the processor's cache, and each text's best labels in order."""
    model = peers.static_model()
    directions = np.ascontiguousarray(model.encode(labels).T)

    def best(block: np.ndarray) -> np.ndarray:
        cosines = block @ directions
        kept = cosines.argpartition(-count, axis=1)[:, -count:]
        return np.take_along_axis(kept, np.take_along_axis(-cosines, kept, 1).argsort(axis=1), 1)

    def run(texts: list[str]) -> np.ndarray:
        vectors = model.encode(texts, max_length=None)
        return np.concatenate([best(vectors[at : at + 256]) for at in range(0, len(texts), 256)])

    return run


def speed(folder: Path) -> None:
    """The best five of 5,000 labels. Each side's best first pass, with the labels prepared."""
    print("| | texts a second | model2vec's | ratio | in CPU time |")
    labels = many_labels(5000)
    for name in ("naics", "agnews", "20ng"):
        texts, ours, theirs = topics(folder, name).texts[:7500], [], []
        for _ in range(REPEATS):
            model, peer = as_categorizer(labels, top_k=5), model2vec_best(labels, 5)
            model.predict_texts(["a"])
            for times, run in ((ours, model.predict_texts), (theirs, peer)):
                start, cpu = time.perf_counter(), time.process_time()
                run(texts)
                times.append((time.perf_counter() - start, time.process_time() - cpu))
        best = np.min([ours, theirs], axis=1)
        rates = [f"{len(texts) / seconds:,.0f}" for seconds in best[:, 0]]
        print_row(name, [*rates, *(f"{ratio:.2f}" for ratio in best[1] / best[0])], False)


def rows(folder: Path) -> None:
    """What `classify` adds to a row, with Google's product taxonomy."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "products.jsonl")
        texts = topics(folder, "instacart_departments").texts
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = ["spacy", "dataless", "classify", source, "--labels", folder / "files" / GOOGLE]
        output = subprocess.check_output([sys.executable, "-m", *command])
        pairs = zip(output.splitlines(), source.read_bytes().splitlines(), strict=True)
        added = [len(row) - len(given) for row, given in pairs]
    print(f"Bytes added to a row: {np.mean(added):.0f} on average, {max(added)} at most")


if __name__ == "__main__":
    run_parts(accuracy, rejection, training, size, speed, rows)
