"""Labels-only accuracy before and after adding the suggested keywords, unedited.

python -m benchmarks.keywords DATA_FOLDER [SET ...]

The last two columns use a set's further documents, which the suggestions never saw.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import spacy

from benchmarks.data import EIGHT, read_rows
from spacy_dataless.errors import DatalessWarning
from spacy_dataless.insight.api import review_labels


def accuracy(labels: dict, rows: list[dict]) -> float:
    if not rows:
        return np.nan
    topics = spacy.blank("en").add_pipe("dataless_textcat")
    topics.set_labels(labels)
    batches = topics.classifier.predict_stream(row["text"] for row in rows)
    predicted = [label for batch in batches for label in batch.best_labels()]
    return 100 * np.mean([row["label"] == mine for row, mine in zip(rows, predicted, strict=True)])


def with_index_keywords(labels: dict) -> dict:
    review = review_labels(labels)
    return {n: own + review.labels[n].index_keywords for n, own in review.suggested.items()}


def main(data: Path, names: list[str]) -> None:
    warnings.simplefilter("ignore", DatalessWarning)
    headings = ("CPU s", "labels", "+ index", "+ corpus", "unseen", "+ corpus")
    print(" " * 14 + "".join(f"{heading:>10}" for heading in headings))
    table = []
    for name in names or EIGHT:
        labels = json.loads((data / "labels" / f"{name}.json").read_text())
        rows = read_rows(data / "topics" / f"{name}.jsonl.gz")
        extra = data / "topics" / f"{name}.extra.jsonl.gz"
        unseen = read_rows(extra)[:8000] if extra.exists() else []
        started = time.process_time()
        expanded = review_labels(labels, [row["text"] for row in rows]).suggested
        figures = [time.process_time() - started]
        figures += [accuracy(each, rows) for each in (labels, with_index_keywords(labels))]
        figures += [accuracy(expanded, rows), accuracy(labels, unseen), accuracy(expanded, unseen)]
        table.append(figures)
        print(f"{name:<14}" + "".join(f"{figure:>10.1f}" for figure in figures), flush=True)
    print(f"{'mean':<14}" + "".join(f"{figure:>10.1f}" for figure in np.nanmean(table, axis=0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
