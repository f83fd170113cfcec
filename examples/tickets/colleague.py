"""An oracle that stands for a person: it looks the answers up in the tickets' `label` column."""

import csv
from pathlib import Path

with Path(__file__).with_name("tickets.csv").open(encoding="utf-8") as file:
    ANSWERS = {row["text"]: row["label"] for row in csv.DictReader(file)}


def ask(texts: list[str]) -> list[str | None]:
    return [ANSWERS.get(text) for text in texts]
