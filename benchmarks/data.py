"""The benchmark sets, read from the folder that each benchmark takes as its argument."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from xopen import xopen

# Settings are chosen on the first four; the others are for confirming them.
EIGHT = ("20ng", "agnews", "banking77", "medical", "dbpedia14", "yahoo", "bbc", "stackoverflow")
WORK = (
    *("tweet_sentiment", "customer_reviews", "tweet_emotion", "goemotions", "sms_spam", "hwu64"),
    *("github_issues", "cfpb_complaints", "instacart_departments", "cuad_clauses", "job_titles"),
    "huffpost",
)
SMALL_ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Topics:
    texts: list[str]
    gold: np.ndarray  # Each text's label by position; for multi-label sets, texts x labels.
    labels: dict[str, str]

    def take(self, rows: np.ndarray) -> "Topics":
        return Topics([self.texts[row] for row in rows], self.gold[rows], self.labels)


def read_rows(path: Path) -> list[dict]:
    with xopen(path, "rb") as file:
        return list(map(json.loads, file))


@cache
def topics(folder: Path, name: str) -> Topics:
    rows = read_rows(folder / "topics" / f"{name}.jsonl.gz")
    labels = json.loads((folder / "labels" / f"{name.removesuffix('.extra')}.json").read_bytes())
    names = list(labels)
    gold = [
        names.index(row["label"]) if "label" in row else [name in row["labels"] for name in names]
        for row in rows
    ]
    return Topics([row["text"] for row in rows], np.array(gold), labels)


def title_labels(count: int) -> list[str]:
    """As many labels as wanted: one-word titles from the bundled index."""
    from spacy_dataless.index.concepts import ConceptIndex

    return [title for title in dict.fromkeys(ConceptIndex.open().titles) if title.isalpha()][:count]


def print_row(title: str, values: list, mean: bool = True) -> None:
    """A row of a Markdown table."""
    shown = [cell if isinstance(cell, str) else f"{cell:.1f}" for cell in values]
    if mean:
        shown.append(f"{np.mean(values):.2f}")
    print(f"| {title} | {' | '.join(shown)} |", flush=True)


def run_parts(*parts: Callable[[Path], None]) -> None:
    """Run the parts that the command line names after the data folder, or else all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[2:] or by_name:
        by_name[name](Path(sys.argv[1]))
