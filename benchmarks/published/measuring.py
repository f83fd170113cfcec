"""Training and scoring on rows: dicts with a "label" and the texts."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

import spacy_dataless
from spacy_dataless.models.classifier import Classifier

Rows = list[dict]
SEEDS = range(10)


def trained(corpus: Rows | None, labels: dict | None = None, **settings) -> Classifier:
    """The corpus goes in without its labels."""
    bare = corpus and [{key: row[key] for key in row if key != "label"} for row in corpus]
    nlp = spacy_dataless.train(bare, labels, processes=1, progress=False, **settings)
    return nlp.get_pipe("dataless_nb").classifier


def accuracy(classifier: Classifier, rows: Rows) -> float:
    """In percent. No answer counts as a guess at random."""
    found = classifier.predict({name: [row[name] for row in rows] for name in classifier.tables})
    gold = [found.labels.index(row["label"]) for row in rows]
    return 100 * float(np.where(found.best < 0, 1 / len(found.labels), found.best == gold).mean())


def shuffled(rows: Rows, seed: int) -> Rows:
    return [rows[at] for at in np.random.default_rng(seed).permutation(len(rows))]


def draw(rows: Rows, counts: Mapping[str, int]) -> tuple[Rows, Rows]:
    """The first so many rows of each label, and the rest."""
    drawn, rest, seen = [], [], Counter()
    for row in rows:
        seen[row["label"]] += 1
        (drawn if seen[row["label"]] <= counts[row["label"]] else rest).append(row)
    return drawn, rest


def report(experiment: str, method: str, published: str, *figures: Iterable[float]) -> None:
    ours = " / ".join(f"{np.mean(list(values)):.1f}" for values in figures)
    print(f"| {experiment} | {method} | {published} | {ours} |", flush=True)
