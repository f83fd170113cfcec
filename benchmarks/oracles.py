"""A model taught by a zero-shot oracle, beside the oracle itself.

python -m benchmarks.oracles DATA_FOLDER

The first two thirds of customer_reviews are the corpus, and the last third is the test.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.accuracy import accuracy, labels_only, predicted, trained
from benchmarks.data import print_row, topics
from spacy_dataless import ZeroShotOracle
from spacy_dataless.answers.choices import Choices
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode

MODEL, BUDGET = "facebook/bart-large-mnli", 300
ORACLE_TEST_SIZE = 200  # The oracle is too slow for the whole test.


def timed(work: Callable, *arguments: object, **options: object) -> tuple[object, float]:
    """The result, and the processor's seconds, which other programs disturb less than the clock."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def main(folder: Path) -> None:
    reviews = topics(folder, "customer_reviews")
    rows = np.arange(len(reviews.texts))
    corpus, test = map(reviews.take, np.split(rows, [2 * len(rows) // 3]))
    few = test.take(rows[:ORACLE_TEST_SIZE])
    print_row(
        "model",
        [f"on {len(test.texts)} texts", f"on {len(few.texts)}", "texts/s", "seconds to train"],
        mean=False,
    )

    oracle, choices = ZeroShotOracle(MODEL), Choices(LabelSet(reviews.labels), Mode())
    list(oracle.replies(corpus.texts[:1], choices))  # Loads the model.
    replies, seconds = timed(list, oracle.replies(few.texts, choices))
    best = [list(reviews.labels).index(max(scores, key=scores.get)) for scores in replies]
    print_row(MODEL, ["", 100 * np.mean(few.gold == best), len(best) / seconds, ""], mean=False)

    many = test.take(np.tile(rows[: len(test.texts)], 100))
    for title, make, options in (
        ("labels only", labels_only, {}),
        ("trained without answers", trained, {}),
        (f"trained with {BUDGET} answers", trained, {"oracle": oracle, "budget": BUDGET}),
    ):
        component, training = timed(make, corpus, **options)
        scores = [accuracy(component, test), accuracy(component, few)]
        speed = len(many.texts) / timed(predicted, component, many)[1]
        print_row(title, [*scores, f"{speed:,.0f}", training], mean=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
