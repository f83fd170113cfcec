"""How well an audit of 100 answers estimates the truth, over many draws from each set.

python -m benchmarks.audit DATA_FOLDER [self_trained] [with_examples]
"""

import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

import spacy_dataless
from benchmarks.data import WORK, Topics, print_row, run_parts, topics
from spacy_dataless.insight.audit.intervals import Estimate

DRAWS, BUDGET, PRECISION = 100, 100, 0.7


def held(figures: list[Estimate], truths: np.ndarray) -> list[bool]:
    """For each figure that the sample says anything about."""
    return [
        low - 1e-9 <= truth <= high + 1e-9
        for (estimate, low, high), truth in zip(figures, truths, strict=True)
        if not np.isnan(estimate)
    ]


def measure(sample: Topics, example_count: int) -> dict[str, float]:
    names = list(sample.labels)
    answers = {text: names[gold] for text, gold in zip(sample.texts, sample.gold, strict=True)}
    examples = [(text, answers[text]) for text in sample.texts[:example_count]]
    nlp = spacy_dataless.train(
        sample.texts, sample.labels, examples=examples or None, processes=1, progress=False
    )
    classifier = nlp.get_pipe("dataless_nb").classifier
    learned = classifier.examples.find([sample.texts])
    rest = sample.take(np.setdiff1d(np.arange(len(sample.texts)), list(learned)))
    found = classifier.predict({"text": rest.texts})
    right = found.best == rest.gold
    confidence = np.where(found.best < 0, -1, found.scores[np.arange(len(right)), found.best])

    def count(labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels[labels >= 0], minlength=len(names))

    shares, hits = count(sample.gold) / len(sample.gold), count(rest.gold[right])
    precisions, recalls = hits / count(found.best).clip(1), hits / count(rest.gold).clip(1)
    rows = defaultdict(list)
    for seed in range(DRAWS):
        result = spacy_dataless.audit(
            sample.texts,
            nlp,
            oracle=lambda texts: [answers[text] for text in texts],
            budget=BUDGET,
            precision=PRECISION,
            seed=seed,
        )
        estimated = [result.shares[name] for name in names]
        for title, values in (
            ("this audit", [each.estimate for each in estimated]),
            ("counting the answers", [result.support[name] / BUDGET for name in names]),
            ("counting the predictions", [result.predicted[name] for name in names]),
        ):
            rows[f"share error, {title}"].append(np.abs(values - shares).sum() / 2)
        rows["held, accuracy"] += held([result.accuracy], [right.mean()])
        rows["held, shares"] += held(estimated, shares)
        rows["held, the largest share"].append(held(estimated, shares)[shares.argmax()])
        rows["held, precision"] += held([result.precision[name] for name in names], precisions)
        rows["held, recall"] += held([result.recall[name] for name in names], recalls)
        rows["width, accuracy"].append(result.accuracy.high - result.accuracy.low)
        rows["width, shares"] += [each.high - each.low for each in estimated]
        score = result.accepted.score
        kept = score is None or right[confidence >= score].mean() >= PRECISION
        rows[f"held, {PRECISION:.0%} precision unread"].append(kept)
        rows[f"accepted at {PRECISION:.0%}"].append(result.accepted.share)
    return {title: 100 * np.mean(values) for title, values in rows.items()}


def _table(folder: Path, title: str, example_count: int) -> None:
    print_row(title, [*WORK, "mean"], mean=False)
    results = [measure(topics(folder, name), example_count) for name in WORK]
    for measured in results[0]:
        print_row(measured, [each[measured] for each in results])


def self_trained(folder: Path) -> None:
    _table(folder, "self-trained", 0)


def with_examples(folder: Path) -> None:
    _table(folder, "with 100 examples", 100)


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(self_trained, with_examples)
