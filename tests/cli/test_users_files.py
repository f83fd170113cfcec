"""A command replaces only what an earlier run wrote, and drops no option."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy

import spacy_dataless
from spacy_dataless import DatalessError
from spacy_dataless.storage import provenance
from spacy_dataless.storage.outputs import output_file

LABELS = "--representation words --label bank --label match"
LEXICON = "lexicon lexicon/news.txt --seeds lexicon/seeds.yml"
TRAIN = f"train news.jsonl out {LABELS} --processes 1"
INDEX = "index glossary.jsonl out --processes 1"
WRITERS = [
    *(f"classify news.jsonl {LABELS} --output out.{end}" for end in ("csv", "jsonl.gz", "spacy")),
    *(f"explain headlines.txt {LABELS} --output out.{end}" for end in ("html", "jsonl")),
    f"labels {LABELS} --output out.yml",
    f"report news.jsonl {LABELS} --output out.html",
    f"report news.jsonl {LABELS} --output page.html --uncertain out.csv",
    f"{LEXICON} --output out.jsonl",
    f"{LEXICON} --output patterns.jsonl --contexts out.jsonl",
]


@pytest.fixture
def run(dataless, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    return lambda line: dataless(*line.split())


@pytest.fixture
def unrecorded(monkeypatch):
    """As if outputs came from another machine, or from a release that kept no record."""
    monkeypatch.setattr(provenance, "record", lambda *_: None)
    monkeypatch.setattr(provenance, "is_recorded", lambda *_: False)


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused(run, line, message="--force"):
    before = contents()
    result = run(line)
    assert (result.exit_code, contents()) == (1, before)
    assert message in result.stderr


def edit(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), "utf-8")


@pytest.mark.parametrize("line", WRITERS)
def test_a_file_is_replaced_only_as_an_earlier_run_left_it(run, line):
    output, before = Path(line.split()[-1]), set(contents())
    assert run(line).exit_code == run(line).exit_code == 0
    assert {path.name for path in set(contents()) - before} <= set(line.split())
    output.chmod(0o444)
    assert_refused(run, line, "read-only")
    output.chmod(0o644)
    output.write_bytes(output.read_bytes() + b"mine")
    assert_refused(run, line)
    assert run(f"{line} --force").exit_code == run(line).exit_code == 0
    assert not output.read_bytes().endswith(b"mine")


def test_force_never_replaces_an_input(run):
    assert_refused(run, f"classify news.jsonl {LABELS} --output news.jsonl --force", "the input")
    assert_refused(run, f"train news.jsonl . {LABELS} --force", "the input")


def test_a_renamed_output_is_the_users_but_a_copied_project_runs_again(run, monkeypatch):
    line = f"report news.jsonl {LABELS} --output"
    run(f"{line} out.html")
    shutil.copy2("out.html", "kept.html")
    assert_refused(run, f"{line} kept.html")
    monkeypatch.chdir(shutil.copytree(".", "../copy", copy_function=shutil.copyfile))
    assert run(f"{line} out.html").exit_code == 0


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_classified_rows_are_recognised_without_a_record(run, unrecorded, ending):
    Path("in.csv").write_text("id,text\n1,=the bank\n2,a match\n3,\n")
    line = f"classify in.csv {LABELS} --output out.{ending}"
    assert run(line).exit_code == run(line).exit_code == 0
    correction = (",match,", ",bank,") if ending == "csv" else (':"match"', ':"bank"')
    for old, new in [correction, ("a match", "a match (checked)")]:
        edit(f"out.{ending}", old, new)
        assert_refused(run, line)
        run(f"{line} --force")
    Path("gold.csv").write_text("id,text,prediction\n1,=the bank,bank\n2,a match,match\n3,,\n")
    assert_refused(run, f"classify in.csv {LABELS} --output gold.csv")


def test_python_methods_keep_typed_corrections(run, textcat):
    nlp = textcat(["bank", "match"], representation="words")
    lexicon = spacy_dataless.bootstrap_lexicon("lexicon/news.txt", "lexicon/seeds.yml")
    for write, name, word in [
        (spacy_dataless.make_report(["a bank"], nlp).write_uncertain, "ask.csv", "bank"),
        (spacy_dataless.review_labels(nlp).write, "more.yml", "bank"),
        (lexicon.write_patterns, "patterns.jsonl", "place"),
    ]:
        write(name)
        write(name)
        edit(name, word, "mine")
        with pytest.raises(DatalessError, match="force=True"):
            write(name)
        assert "mine" in Path(name).read_text("utf-8")
        write(name, force=True)
        assert "mine" not in Path(name).read_text("utf-8")


def test_a_file_saved_during_the_run_is_kept(tmp_path):
    with pytest.raises(DatalessError, match="lost"), output_file(tmp_path / "out") as draft:
        draft.write_text("new")
        (tmp_path / "out").write_text("mine")
    assert contents(tmp_path) == {tmp_path / "out": b"mine"}


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize(
    ("line", "edits"),
    [
        (
            TRAIN,
            [
                ("meta.json", '"author":""', '"author":"Ann"'),
                ("config.cfg", "threshold = 0.5", "threshold = 0.7"),
                ("config.cfg", "batch_size = 1000", "batch_size = 10"),
            ],
        ),
        (INDEX, [("titles.json", '"', '"My ')]),
    ],
)
def test_a_folder_is_replaced_only_as_an_earlier_run_left_it(run, request, line, edits, recorded):
    if not recorded:
        request.getfixturevalue("unrecorded")
    assert run(line).exit_code == run(line).exit_code == 0
    for name, old, new in edits:
        edit(f"out/{name}", old, new)
        assert_refused(run, line, name)
        assert run(f"{line} --force").exit_code == 0
    Path("out", name).chmod(0o444)
    assert_refused(run, line, "read-only")
    Path("out/notes.txt").write_text("mine")
    assert run(f"{line} --force").exit_code == 0
    assert Path("out/notes.txt").read_text() == "mine"
    assert_refused(run, line, "notes.txt")


def test_other_peoples_pipelines_and_other_outputs_are_not_replaced(run):
    Path("out/vocab").mkdir(parents=True)
    Path("out/meta.json").write_text("{}")
    Path("out/vocab/strings.json").write_text('["mine"]')
    assert_refused(run, TRAIN)
    shutil.rmtree("out")
    run(TRAIN)
    assert_refused(run, INDEX)
    assert_refused(run, INDEX.replace("out", "out/dataless_nb"))
    nlp = spacy.load("out")
    nlp.vocab.set_vector("bank", np.ones(3, "f"))
    nlp.to_disk("out")
    assert_refused(run, TRAIN)
    shutil.rmtree("out")
    run(f"classify news.jsonl {LABELS} --output out/rows.csv")
    assert_refused(run, TRAIN, "rows.csv")


def test_saving_a_pipeline_again_keeps_notes_in_a_components_folder(textcat, tmp_path):
    nlp = textcat(["bank", "match"], representation="words")
    nlp.to_disk(tmp_path)
    (tmp_path / "dataless_textcat" / "notes.txt").write_text("mine")
    nlp.to_disk(tmp_path)
    assert (tmp_path / "dataless_textcat" / "notes.txt").read_text() == "mine"
    assert spacy.load(tmp_path)("bank").cats == nlp("bank").cats


def test_every_examples_file_is_used(run):
    Path("a.csv").write_text("text,label\nloan,bank\n")
    Path("b.jsonl").write_text('{"text": "goal", "label": "match"}\n')
    assert run(f"{TRAIN} --examples a.csv --examples b.jsonl --examples ./a.csv").exit_code == 0
    assert spacy.load("out").get_pipe("dataless_nb").record["examples"] == 2


def test_text_columns_are_joined_and_an_export_keeps_them_apart(run):
    Path("in.csv").write_text("title,body\nthe bank,is shut\nlast night,a match\n")
    options = f"{LABELS} --text-column title --text-column body"
    rows = map(json.loads, run(f"classify in.csv {options}").stdout.splitlines())
    assert [row["prediction"] for row in rows] == ["bank", "match"]
    run(f"classify in.csv {options} --output out.spacy")
    doc = next(spacy.tokens.DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab))
    assert (doc.text, doc.user_data["title"]) == ("the bank\nis shut", "the bank")
    run(f"report in.csv {options} --output page.html --uncertain ask.csv")
    assert ",bank,the bank,is shut," in Path("ask.csv").read_text()
    assert run(f"classify ask.csv {options}").exit_code == 0


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("classify news.jsonl --labels labels.yml --labels=labels.yml", "--labels"),
        (f"classify news.jsonl {LABELS} --output a.csv --output b.csv", "--output"),
        (f"{INDEX} --lang en --lang de", "--lang"),
        (f"{TRAIN} --share bank=0.1 --share bank=0.2", "--share"),
    ],
)
def test_any_other_option_given_twice_is_refused(run, line, option):
    before, result = contents(), run(line)
    assert (result.exit_code != 0, contents()) == (True, before)
    assert option in result.stderr
    assert "Keep one" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs extended attributes")
def test_an_output_is_known_under_a_new_home_folder(run, monkeypatch, tmp_path):
    try:
        os.setxattr(tmp_path, "user.test", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    line = f"labels {LABELS} --output out.yml"
    run(line)
    monkeypatch.setenv(provenance.CACHE_VARIABLE, str(Path("labels.yml", "unwritable")))
    assert run(line).exit_code == 0
