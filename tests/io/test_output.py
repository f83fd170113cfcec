import csv
import gzip
import io
import json
import pickle
import sys

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.gold import gold_labels
from spacy_dataless.io.output import open_output, write_rows
from spacy_dataless.models.decision import Predictions

LABELS = ('50% "off"', "-b")
CATS = {'50% "off"': 0.25, "-b": 0.75}
ODD = '{"z":1.10,"id":"007","big":123456789012345678901234567890,"n":NaN,"text":"a \\ud83d"}'


def classify(source, target, labels=LABELS, **options):
    corpus = Corpus(source)
    with open_output(target, corpus, **options) as output:
        for batch in corpus.batches():
            scores = np.resize([0.25, 0.75], (len(batch), len(labels)))
            best = np.array([1 if text else -1 for text in batch.texts])
            format_, batch = pickle.loads(pickle.dumps((output.format, batch)))
            output.write(
                format_(
                    batch,
                    Predictions(
                        labels,
                        scores,
                        np.c_[best, best, best, 0 * best - 1],
                        False,
                        dict.fromkeys(labels),
                    ),
                )
            )
    return target


@pytest.fixture
def source(tmp_path):
    def save(content, name="in.jsonl"):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return save


def table(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize("content", [ODD + "\n{}", f"[{ODD},\n{{}}]", ODD[:-1] + ',"cats":{}}\n{}'])
def test_json_fields_keep_their_spelling(source, tmp_path, content):
    written = classify(source(content), tmp_path / "out.jsonl.gz")
    first, second = gzip.decompress(written.read_bytes()).decode().splitlines()
    assert first.startswith(ODD[:-1] + ',"prediction":"-b",')
    assert json.loads(second) == {"prediction": None, "cats": CATS}


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
def test_csv_has_every_column_even_one_that_comes_late(source, tmp_path, name, separator):
    content = '{"text":"=1+1\\n\\"a\\"","n":1.10}\n' * 2500 + '{"text":"","@x":[1.0],"n":-5}'
    header, first, *_, last = table(classify(source(content), tmp_path / name), separator)
    assert header == ["text", "n", "'@x", "prediction", "cats"]
    assert first[:4] == ['\'=1+1\n"a"', "1.10", "", "'-b"]
    assert last[:4] == ["", "-5", "[1.0]", ""]
    assert json.loads(first[4]) == json.loads(last[4]) == CATS


def test_a_thousand_labels(source, tmp_path):
    labels = tuple(map(str, range(1000)))
    written = classify(source("a\n" * 70, "in.txt"), tmp_path / "out.jsonl", labels)
    rows = list(map(json.loads, written.read_text().splitlines()))
    assert len(rows) == 70
    assert rows[-1]["cats"] == dict(zip(labels, [0.25, 0.75] * 500, strict=True))


@pytest.mark.parametrize("field", ["prediction", "cats"])
def test_users_field_is_not_overwritten_unless_asked(source, tmp_path, field):
    path, target = source(f"text,{field}\na,mine\n", "in.csv"), tmp_path / "out.jsonl"
    with pytest.raises(DatalessError, match=f"line 2 has its own field '{field}'"):
        classify(path, target)
    assert list(tmp_path.iterdir()) == [path]
    classify(path, target, overwrite_fields=True)
    assert json.loads(target.read_text()) == {"text": "a", "prediction": "-b", "cats": CATS}


@pytest.mark.parametrize("ending", ["jsonl", "csv", "spacy"])
def test_own_output_is_not_gold_and_can_be_classified_again(source, tmp_path, ending):
    first = classify(source('{"text":"a"}\n{"text":""}'), tmp_path / f"first.{ending}")
    assert gold_labels(next(Corpus(first).batches())) == [None, None]
    with pytest.warns(DatalessWarning, match="cats"):
        second = classify(first, tmp_path / "second.jsonl", ("x", "y"))
    assert json.loads(second.read_text().splitlines()[0]) == {
        "text": "a",
        "prediction": "y",
        "cats": {"x": 0.25, "y": 0.75},
    }


def test_output_never_replaces_the_input(source, tmp_path, monkeypatch):
    path = source('{"text":"a"}')
    (tmp_path / "soft.jsonl").symlink_to(path)
    (tmp_path / "hard.jsonl").hardlink_to(path)
    with path.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for name in ("in.jsonl", "soft.jsonl", "hard.jsonl"):
            for corpus in (path, tmp_path, "-"):
                with pytest.raises(DatalessError, match="would change the input"):
                    classify(corpus, tmp_path / name)
    assert path.read_text() == '{"text":"a"}'


def test_failed_run_keeps_the_previous_output(source, tmp_path):
    target = classify(source('{"text":"b"}'), tmp_path / "out.csv")
    previous = target.read_text()
    with pytest.raises(DatalessError, match="line 3001"):
        classify(source('{"text":"a"}\n' * 3000 + "{"), target)
    assert target.read_text() == previous


def test_standard_output_is_json_lines_or_a_table(source, capsys, monkeypatch):
    path = source('{"text":"a\\u001b[2J\\nb"}\n{"text":""}')
    classify(path, None)
    assert json.loads(capsys.readouterr().out.splitlines()[0])["cats"] == CATS
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", screen)
    classify(path, None, ("x", "\x1by"))
    assert screen.getvalue().splitlines() == [
        "prediction  score  text",
        "\\x1by        0.75  a\\x1b[2J b",
        "-",
    ]


def test_rows_become_docs_with_their_fields(source, tmp_path):
    first, second = docs_in(classify(source(ODD + "\n{}"), tmp_path / "out.spacy"))
    assert (first.text, first.cats, second.text) == ("a \ufffd", CATS, "")
    assert first.user_data["id"] == "007"
    assert first.user_data["big"] == "123456789012345678901234567890"
    assert (first.user_data["prediction"], second.user_data["prediction"]) == ("-b", None)
    assert docs_in(classify(source(""), tmp_path / "none.spacy")) == []


def test_docbins_keep_their_annotation(tmp_path):
    nlp = spacy.blank("en")
    doc = Doc(nlp.vocab, words=["Mars", "X", "nsubj"], heads=[1, 1, 1], deps=["a", "ROOT", "b"])
    doc.ents = [Span(doc, 0, 1, "LOC")]
    doc.spans["Title"] = [doc[:1], doc[2:]]
    doc.cats = {"gold": np.float32(1), "other": 0.0}
    doc.user_data.update({"id": 7, ("._.", "links", None, None): "home"})
    folder = tmp_path / "in"
    folder.mkdir()
    DocBin(docs=[nlp(""), doc, nlp("")], store_user_data=True).to_disk(folder / "a.spacy")
    DocBin(["ORTH"], docs=[nlp(" Don't  stop\n")]).to_disk(folder / "b.spacy")
    DocBin().to_disk(folder / "c.spacy")

    batch = next(Corpus(folder).batches())
    assert batch.column("title") == [None, "Mars nsubj", None]
    assert list(batch.documents(spacy.blank("en").vocab))[1].to_json() == doc.to_json()
    assert batch.column("links") == [None, "home", None]
    assert gold_labels(batch) == [None, ("gold",), None]
    assert list(Corpus(folder / "a.spacy", text_column="links").texts()) == ["", "home", ""]

    with pytest.warns(DatalessWarning, match="document 2"):
        docs = docs_in(classify(folder, tmp_path / "out.spacy"))
    assert [d.text for d in docs] == ["", doc.text, "", " Don't  stop\n"]
    assert [d.text for d in docs] == list(Corpus(folder).texts())
    assert docs[1].to_json() == {**doc.to_json(), "cats": CATS}
    assert docs[1].user_data == {**doc.user_data, "prediction": "-b"}


def test_export_survives_a_correction_in_a_spreadsheet(tmp_path):
    path = tmp_path / "review.csv"
    write_rows(path, [{"text": "=café", "label": "+1 good"}, {"text": "-5", "label": "old"}])
    rows = table(path)
    assert rows[1:] == [["'=café", "'+1 good"], ["-5", "old"]]
    rows[2][1] = " new "
    path.write_bytes("".join(";".join(row) + "\r\n" for row in rows).encode("cp1252"))
    [batch] = Corpus(path).batches()
    assert batch.texts == ["=café", "-5"]
    assert gold_labels(batch) == [("+1 good",), ("new",)]
