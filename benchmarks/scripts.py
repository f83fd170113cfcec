"""Small programs that benchmarks/processes.py times, each in a process of its own."""

import bz2
import json
import lzma
import sys
import time
from itertools import islice
from pathlib import Path


def megabytes() -> float:
    import psutil

    return psutil.Process().memory_info().rss / 1e6


def first_document() -> None:
    times = [time.perf_counter()]
    import spacy

    times.append(time.perf_counter())
    # What spaCy imports of an installed plugin, whether it is used or not.
    import spacy_dataless.cli
    import spacy_dataless.pipeline.factories  # noqa: F401

    times.append(time.perf_counter())
    nlp, before, start = spacy.blank("en"), megabytes(), time.perf_counter()
    nlp.add_pipe("dataless_textcat", config={"labels": ["sports", "business", "space"]})
    nlp("The probe entered orbit around Mars.")
    spent = time.perf_counter() - start
    print([times[1] - times[0], times[2] - times[1], spent, megabytes() - before])


def model2vec_classify(rows_path: str, labels_path: str, output_path: str) -> None:
    from benchmarks.peers import model2vec

    peer = model2vec()
    labels = json.loads(Path(labels_path).read_text())
    names = list(labels)
    with Path(rows_path).open() as lines, Path(output_path).open("w") as output:
        while rows := list(map(json.loads, islice(lines, 2000))):
            scores = peer([row["text"] for row in rows], list(labels.values()))
            for row, each, best in zip(rows, scores.tolist(), scores.argmax(axis=1), strict=True):
                row |= {"prediction": names[best], "cats": dict(zip(names, each, strict=True))}
                output.write(json.dumps(row) + "\n")


def tfidf(folder: str) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    files = (lzma.decompress(path.read_bytes()) for path in Path(folder).iterdir())
    texts = [json.loads(line)["text"] for content in files for line in content.splitlines()]
    start = time.perf_counter()
    TfidfVectorizer().fit_transform(texts)
    print(time.perf_counter() - start)


def parse(dump: str) -> None:
    from xml.etree import ElementTree

    import mwparserfromhell

    root = ElementTree.fromstring(bz2.decompress(Path(dump).read_bytes()))
    start = time.perf_counter()
    for element in root.iterfind(".//{*}text"):
        mwparserfromhell.parse(element.text)
    print(time.perf_counter() - start)


def new_words() -> None:
    import spacy

    config = {"labels": ["sports", "business", "space"]}
    predict = spacy.blank("en").add_pipe("dataless_textcat", config=config).predict_texts
    for start in range(0, 1_000_000, 10_000):
        numbers = range(start, start + 10_000)
        predict(f"goal a{n}x b{n}x c{n}x d{n}x e{n}x" for n in numbers)
        if numbers.stop in (100_000, 500_000, 1_000_000):
            print(f"| after {numbers.stop:,} texts of new words | {megabytes():.0f} MB |")


def one_text(label_count: str, characters: str) -> None:
    import spacy

    component = spacy.blank("en").add_pipe("dataless_textcat")
    component.set_labels(list(dict.fromkeys(component.index.titles))[: int(label_count)])
    words = " ".join(component.index.words)
    component.predict_texts([(words * (1 + int(characters) // len(words)))[: int(characters)]])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
