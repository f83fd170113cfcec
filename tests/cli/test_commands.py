import json
import os
import signal
import subprocess
import sys

import pytest
import spacy

import spacy_dataless
from spacy_dataless.io import batch

LABELS = ["--label", "sports", "--label", "business", "--label", "space"]


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_classify_agrees_with_the_pipeline(dataless, examples, textcat):
    found = rows(dataless("classify", examples / "headlines.txt", *LABELS).stdout)
    assert [row["prediction"] for row in found] == [*["space", "sports", "business"] * 2, None]
    docs = textcat(LABELS[1::2]).pipe(row["text"] for row in found)
    assert [row["cats"] for row in found] == [doc.cats for doc in docs]


def test_workers_and_clusters_write_the_same_rows(
    dataless, examples, glossary_index, monkeypatch, cluster
):
    monkeypatch.setattr(batch, "MAX_ROWS", 7)
    command = ["classify", examples / "news.jsonl", "--index", glossary_index]
    command += ["--label", "water", "--label", "wheels"]
    alone = dataless(*command).stdout
    assert len(rows(alone)) == 60
    assert dataless(*command, "--processes", 2).stdout == alone
    assert dataless(*command, "--scheduler", cluster.address).stdout == alone


def test_three_ways_to_train_give_one_model(dataless, examples, news_labels, tmp_path, python):
    corpus, labels = examples / "news.jsonl", examples / "labels.yml"
    assert dataless("train", corpus, tmp_path / "command", "--labels", labels).exit_code == 0
    (tmp_path / "config.cfg").write_text(f"""
[nlp]
lang = "en"
pipeline = ["dataless_nb"]

[components]

[components.dataless_nb]
factory = "dataless_nb"

[initialize]

[initialize.components]

[initialize.components.dataless_nb]

[initialize.components.dataless_nb.labels]
@readers = "spacy_dataless.Labels.v1"
path = {json.dumps(str(labels))}

[initialize.components.dataless_nb.corpus]
@readers = "spacy_dataless.Corpus.v1"
path = {json.dumps(str(corpus))}

[initialize.components.dataless_nb.strategy]
@misc = "spacy_dataless.CoTraining.v1"
""")
    python("-m", "spacy", "assemble", "config.cfg", "assembled", cwd=tmp_path)
    spacy_dataless.train(corpus, news_labels).to_disk(tmp_path / "python")
    manifests = {path.read_text() for path in tmp_path.glob("*/dataless_nb/dataless.json")}
    assert len(list(tmp_path.glob("*/dataless_nb"))) == 3
    assert len(manifests) == 1
    found = rows(dataless("classify", corpus, "--model", tmp_path / "assembled").stdout)
    assert found[0]["cats"] == spacy.load(tmp_path / "python")(found[0]["text"]).cats


def test_a_failed_run_leaves_the_output_as_it_was(dataless, examples, tmp_path):
    output, options = (
        tmp_path / "model",
        ["--representation", "words", "--label=bank", "--label=match"],
    )
    assert dataless("train", examples / "news.jsonl", output, *options).exit_code == 0
    before = (output / "dataless_nb" / "dataless.json").read_text()
    (tmp_path / "cut.spacy").write_bytes(b"not a DocBin")
    assert dataless("train", tmp_path / "cut.spacy", output, *options).exit_code == 1
    (output / "notes.txt").touch()
    assert "notes.txt" in dataless("train", examples / "news.jsonl", output, *options).stderr
    assert (output / "dataless_nb" / "dataless.json").read_text() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["classify", "headlines.txt"], "no labels"),
        (["classify", "missing.txt", *LABELS], "no file or folder"),
        (["classify", "headlines.txt", "--labels", "labels.yml", *LABELS], "one way"),
        (["classify", "headlines.txt", "--model", "missing"], "Cannot load"),
        (["classify", "headlines.txt", "--model", "blank:en"], "has no dataless_textcat"),
        (["classify", "headlines.txt", "--model", "x", *LABELS], "Leave --label out"),
        (["classify", "headlines.txt", "--lang", "ta", *LABELS], "no bundled bridge"),
        (["classify", "headlines.txt", "--lang", "qq", *LABELS], "cannot tokenize"),
        (["classify", "headlines.txt", "--index", ".", *LABELS], "no concept index"),
        (["classify", "news.jsonl", "--output", "news.jsonl", *LABELS], "change the input"),
        (["train", "news.jsonl", "out", "--share", "half", *LABELS], "sports=0.2"),
        (["train", "news.jsonl", ".", *LABELS], "replace the input"),
        (["classify", "headlines.txt", "--component", "x", *LABELS], "part of --model"),
        (["discover", "news.jsonl", "--labels-name", "x"], "column of --labels"),
        (
            ["lexicon", "news.jsonl", "--seeds=labels.yml", "--output=out", "--model=x"],
            "Cannot load",
        ),
        (["index", "out"], "--wikipedia"),
        (["index", "news.jsonl", "out"], "title"),
    ],
)
def test_mistakes_end_in_one_message(dataless, examples, monkeypatch, words, message):
    monkeypatch.chdir(examples)
    result = dataless(*words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr
    assert not (examples / "out").exists()


def start(*words):
    command = [
        sys.executable,
        "-m",
        "spacy",
        "dataless",
        "classify",
        "-",
        *LABELS,
        *map(str, words),
    ]

    def listen():  # A background job inherits ignored signals.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    return subprocess.Popen(
        [*command, "--representation", "words"],
        preexec_fn=listen if os.name == "posix" else None,
        start_new_session=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    )


def test_a_closed_pipe_ends_quietly():
    with start() as process:
        process.stdout.close()
        process.stdin.write(b"sports\n" * 100)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_quietly_and_leaves_no_file(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    number = getattr(signal, name)
    with start("--output", tmp_path / "out.jsonl", "--processes", 2) as process:
        # Until the workers have written rows.
        while not any(draft.stat().st_size for draft in tmp_path.glob(".*/out.jsonl")):
            process.stdin.write(b"sports and business news\n" * 10_000)
        assert list(tmp_path.glob("dataless-*"))
        os.killpg(process.pid, number)
        try:
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 128 + number)
        finally:
            process.kill()
    assert list(tmp_path.iterdir()) == []
