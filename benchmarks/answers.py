"""Accuracy with answers, as means over the work sets.

python -m benchmarks.answers DATA_FOLDER [examples] [oracle] [tfidf] [chosen] [one_class] [wrong]
    [refitting] [held_out]

The first two thirds of a set are the corpus, and the last third is the test. Answers are the gold
labels of corpus texts.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import spacy_dataless
from benchmarks.accuracy import accuracy
from benchmarks.data import EIGHT, WORK, Topics, print_row, run_parts, topics
from benchmarks.training import calibration_error
from spacy_dataless.pipeline.base import Categorizer
from spacy_dataless.training import trainer

COUNTS = (100, 300, 1000)


def splits(folder: Path, names: tuple[str, ...] = WORK) -> Iterator[tuple[str, Topics, Topics]]:
    for name in names:
        whole = topics(folder, name)
        cut = len(whole.texts) * 2 // 3
        yield name, whole.take(np.arange(cut)), whole.take(np.arange(cut, len(whole.texts)))


def taught(corpus: Topics, **options: object) -> Categorizer:
    return spacy_dataless.train(corpus.texts, corpus.labels, **options).get_pipe("dataless_nb")


def pairs(
    corpus: Topics, rows: np.ndarray, gold: np.ndarray | None = None
) -> list[tuple[str, str]]:
    names, gold = list(corpus.labels), corpus.gold[rows] if gold is None else gold
    return [(corpus.texts[row], names[label]) for row, label in zip(rows, gold, strict=True)]


@cache
def without_answers(folder: Path, names: tuple[str, ...]) -> dict[str, tuple[float, np.ndarray]]:
    """For each set, the accuracy, and the margin of each corpus text."""
    found = {}
    for name, corpus, test in splits(folder, names):
        model = taught(corpus)
        found[name] = (
            accuracy(model, test),
            model.classifier.predict({"text": corpus.texts}).margins,
        )
    print_row("", [*names, "mean"], mean=False)
    print_row("no answers", [score for score, _ in found.values()])
    return found


def examples(folder: Path) -> None:
    for count in COUNTS:
        scores, errors = [], []
        for _, corpus, test in splits(folder):
            model = taught(corpus, examples=pairs(corpus, np.arange(len(corpus.texts))[:count]))
            scores.append(accuracy(model, test))
            errors.append(calibration_error(model.predict_texts(test.texts), test.gold))
        print_row(f"the first {count}", scores)
        print_row("its calibration error", errors)


def oracle(folder: Path) -> None:
    for count in COUNTS:
        scores = []
        for _, corpus, test in splits(folder):
            known = dict(pairs(corpus, np.arange(len(corpus.texts))))
            model = taught(
                corpus, oracle=lambda texts, k=known: [k[t] for t in texts], budget=count
            )
            scores.append(accuracy(model, test))
        print_row(f"an oracle, {count}", scores)


def tfidf(folder: Path) -> None:
    """The usual supervised baseline, on the first answers."""
    rows = []
    for _, corpus, test in splits(folder):
        vectorizer = TfidfVectorizer(sublinear_tf=True)
        seen, new = vectorizer.fit_transform(corpus.texts), vectorizer.transform(test.texts)
        models = (LogisticRegression(C=30).fit(seen[:n], corpus.gold[:n]) for n in COUNTS)
        rows.append([100 * model.score(new, test.gold) for model in models])
    print_row("TF-IDF and logistic regression", list(np.mean(rows, axis=0)), mean=False)


def gains(
    folder: Path, names: tuple[str, ...], title: str, choose: Callable[[Topics, np.ndarray], list]
) -> None:
    before = without_answers(folder, names)
    scores = [
        accuracy(taught(corpus, examples=choose(corpus, before[name][1])), test)
        for name, corpus, test in splits(folder, names)
    ]
    changes = [score - before[name][0] for name, score in zip(names, scores, strict=True)]
    print_row(f"{title} (mean accuracy {np.mean(scores):.2f}), gain", changes)


def chosen(folder: Path, names: tuple[str, ...] = WORK) -> None:
    for count in (30, 100):
        for title, choose in {
            "first": lambda corpus, _: np.arange(len(corpus.texts)),
            "least certain": lambda _, margins: np.argsort(margins, kind="stable"),
            "of one class": lambda corpus, _: np.flatnonzero(corpus.gold == corpus.gold[0]),
        }.items():
            gains(
                folder,
                names,
                f"{count} {title}",
                lambda c, m, f=choose, n=count: pairs(c, f(c, m)[:n]),
            )


def one_class(folder: Path) -> None:
    """Each of a set's four largest classes in turn, since a weak one can mislead the most."""
    before = without_answers(folder, WORK)
    for count in (30, 100):
        worst = []
        for name, corpus, test in splits(folder):
            largest = np.argsort(-np.bincount(corpus.gold), kind="stable")[:4]
            given = [pairs(corpus, np.flatnonzero(corpus.gold == each)[:count]) for each in largest]
            scores = [accuracy(taught(corpus, examples=own), test) for own in given]
            worst.append(min(scores) - before[name][0])
        print_row(f"{count} of one class, the worst gain", worst)


def wrong(folder: Path, names: tuple[str, ...] = WORK) -> None:
    def answers(corpus: Topics, _: np.ndarray) -> list:
        rng, gold, classes = np.random.default_rng(0), corpus.gold[:300].copy(), len(corpus.labels)
        spoiled = rng.choice(300, 60, replace=False)
        gold[spoiled] = (gold[spoiled] + rng.integers(1, classes, 60)) % classes
        return pairs(corpus, np.arange(300), gold)

    gains(folder, names, "300, a fifth of them wrong", answers)


def held_out(folder: Path) -> None:
    """The eight sets had no say in how answers are learned from."""
    chosen(folder, EIGHT)
    wrong(folder, EIGHT)


def refitting(folder: Path) -> None:
    """100,000 distinct texts, each two questions. The refit is the part that answers add."""
    data = topics(folder, "yahoo.extra")
    seconds = islice(cycle(data.texts[:-1]), 7, None)
    texts = [f"{one} {other}" for one, other in islice(zip(cycle(data.texts), seconds), 100_000)]
    corpus, spent = Topics(texts, np.resize(data.gold, len(texts)), data.labels), []
    learn = trainer.learn_from_answers

    def timed(run: Callable, *arguments: object, **options: object) -> object:
        start = time.perf_counter()
        result = run(*arguments, **options)
        spent.append(time.perf_counter() - start)
        return result

    trainer.learn_from_answers = lambda *arguments: timed(learn, *arguments)
    timed(taught, corpus)
    timed(taught, corpus, examples=pairs(corpus, np.arange(1000)))
    trainer.learn_from_answers = learn
    print("| without answers {:.1f} s | the refit {:.1f} s | both {:.1f} s |".format(*spent))


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(examples, oracle, tfidf, chosen, one_class, wrong, refitting, held_out)
