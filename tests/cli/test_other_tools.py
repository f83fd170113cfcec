"""Exports and label lists, through the commands."""

import csv
import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.vocab import Vocab

WORDS = ("--representation", "words")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tickets = [{"body": text} for text in ("green tea", "?!", "rye bread")]
    Path("page.json").write_text(json.dumps({"tickets": tickets, "next_page": None}))
    Path("list.csv").write_text("w,x,y\n1,drinks,\n7,tea,1\n9,bread,\n")


COLUMNS = ("--labels-id", "w", "--labels-name", "x", "--labels-parent", "y")
LABELS = ("--labels", "list.csv", *COLUMNS, *WORDS)
EXPECTED = [("drinks > tea", "7"), (None, None), ("bread", "9")]


def answers(rows):
    return [(row["prediction"] or None, row["prediction_id"] or None) for row in rows]


def test_results_carry_ids_and_names_in_every_format(dataless):
    result = dataless("classify", "page.json", *LABELS)
    assert answers(map(json.loads, result.stdout.splitlines())) == EXPECTED
    assert result.stderr == (
        "Read 3 labels with ids from list.csv ('drinks', 'drinks > tea', 'bread'). "
        "Read 3 texts from page.json (JSON, the list 'tickets', text in 'body').\n"
    )
    why = dataless("explain", "--text", "tea", *LABELS).stdout
    assert json.loads(why)["label_id"] == "7"
    assert dataless("report", "page.json", *LABELS, "--output", "page.html").exit_code == 0
    assert "drinks &gt; tea (7)" in Path("page.html").read_text("utf-8")
    for name in ("out.csv", "out.spacy"):
        assert dataless("classify", "page.json", *LABELS, "--output", name).exit_code == 0
    assert answers(csv.DictReader(Path("out.csv").read_text().splitlines())) == EXPECTED
    docs = DocBin(store_user_data=True).from_disk("out.spacy").get_docs(Vocab())
    assert answers(doc.user_data for doc in docs) == EXPECTED


def test_an_earlier_id_goes_and_the_users_own_stays(dataless):
    plain = ("--label", "tea", "--label", "milk", *WORDS)
    dataless("classify", "page.json", *LABELS, "--output", "out.jsonl")
    assert "prediction_id" not in dataless("classify", "out.jsonl", *plain).stdout
    Path("own.csv").write_text("text,prediction_id\ntea,55\n")
    assert '"prediction_id":"55"' in dataless("classify", "own.csv", *plain).stdout
    assert "--overwrite-fields" in dataless("classify", "own.csv", *LABELS).stderr


def test_a_model_learns_from_ids_and_keeps_them(dataless):
    Path("gold.csv").write_text("text,code\ngreen tea,7\nrye bread,9\n")
    examples = ("--examples", "gold.csv", "--label-column", "code", "--text-column", "body")
    result = dataless("train", "page.json", "model", *LABELS, *examples, "--processes", 1)
    assert "Read 2 texts from gold.csv" in result.stderr
    assert spacy.load("model").get_pipe("dataless_nb").record["examples"] == 2
    found = dataless("classify", "page.json", "--model", "model").stdout
    assert answers(map(json.loads, found.splitlines())) == EXPECTED
