import base64
import csv
import os
import random
import re
import shutil
import subprocess

import pytest
import spacy
import srsly

import spacy_dataless
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Agreement
from spacy_dataless.insight.api import make_report
from spacy_dataless.labels import LabelSet

LABELS = ("--label", "space", "--label", "cooking", "--label", "football")


def test_scores_agree_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    chance = random.Random(0)
    gold, predicted = ([[chance.random() < 0.4 for _ in "abc"] for _ in range(200)] for _ in "12")
    agreement = Agreement(LabelSet(list("abc")))
    agreement.add(
        *(
            [tuple(name for name, on in zip("abc", row, strict=True) if on) for row in side]
            for side in (gold, predicted)
        )
    )
    expected = zip(*metrics.precision_recall_fscore_support(gold, predicted), strict=True)
    assert list(agreement.scores().values()) == [pytest.approx(row) for row in expected]
    assert agreement.correct / 200 == metrics.accuracy_score(gold, predicted)


def test_gold_names_parents_and_rows_without_gold():
    agreement = Agreement(LabelSet(["s > a", "s > b", "c"], fallback="other"))
    gold = [("S > A",), ("s",), ("s > a",), ("zebra",), None, ()]
    agreement.add(gold, [("s > a",), ("s > b",), ("s > b",), ("c",), ("c",), ("other",)])
    assert (agreement.scored, agreement.correct, agreement.unknown_names) == (4, 3, {"zebra": 1})
    assert agreement.scores()["s"] == (1, 1, 1, 3)
    assert agreement.scores()["s > a"] == (1, 0.5, 2 / 3, 2)
    assert agreement.mistakes() == [("s > a", "s > b", 1), ("zebra", "c", 1)]


def test_the_least_certain_are_chosen_across_batches(textcat):
    sure = [f"rocket {number}" for number in range(2500)]
    texts = [*sure, "rocket soup", "rocket soup", " ", "soup"]
    report = make_report(iter(texts), textcat(["rocket", "soup"], representation="words"))
    rows = report.uncertain_rows()
    assert len(rows) == 100
    assert [row["text"] for row in rows].count("rocket soup") == 1
    assert (rows[0]["text"], rows[0]["found at"]) == ("rocket soup", "Document 2500")
    assert (report.survey.sizes, report.survey.unlabelled) == ([2500, 1], 3)


def test_texts_in_another_language_do_not_crowd_out_the_least_certain(textcat):
    foreign = [f"Das Paket {n} ist leider immer noch nicht bei uns angekommen." for n in range(120)]
    rows = make_report([*foreign, "soup in orbit", "zqxv"], textcat()).uncertain_rows()
    assert [row["text"] for row in rows] == ["zqxv", "soup in orbit"]


def test_a_models_own_cats_are_not_gold(trained, rows):
    docs = list(trained.pipe(row["text"] for row in rows))
    assert 'id="gold"' not in make_report(docs, trained).to_html()
    assert 'id="gold"' in make_report([(doc, "space") for doc in docs], trained).to_html()


@pytest.mark.parametrize(
    "settings", [{"exclusive_classes": False}, {"fallback": "other"}, {"representation": "words"}]
)
def test_modes_with_gold_names_that_do_not_match(textcat, rows, settings):
    report = make_report([*rows, ""], textcat(["science > space", "food"], **settings))
    assert report.survey.agreement.unscored == len(rows)
    assert "gold name that is no label" in report.to_html()


def test_empty_corpora(trained):
    with pytest.raises(DatalessError, match="empty"):
        make_report([], trained)
    assert "No document goes to" in make_report([""], trained).to_html()


def test_a_thousand_labels_keep_the_page_small(textcat):
    names = [f"w{number}" for number in range(1000)]
    rows = [{"text": name, "label": names[at // 2]} for at, name in enumerate(names)]
    page = make_report(rows, textcat(names, representation="words")).to_html()
    assert page.count("<details") == 1000
    assert page.count("--share:") <= 24 * 24
    assert len(page) < 1_000_000


@pytest.mark.parametrize(("mode", "column"), [((), "label"), (("--multi-label",), "labels")])
def test_corrections_go_back_into_training(run, tmp_path, rows, mode, column):
    texts = [*(row["text"] for row in rows), '=1+1, "zorblax";\nquux']
    srsly.write_jsonl(tmp_path / "texts.jsonl", [{"body": text} for text in texts])
    common = (*LABELS, *mode, "--text-column", "body")
    report = ("report", "texts.jsonl", *common, "--output", "page.html", "--uncertain", "ask.csv")
    assert run(*report).exit_code == run(*report).exit_code == 0
    export = tmp_path / "ask.csv"
    link = re.search('base64,([^"]+)', (tmp_path / "page.html").read_text(encoding="utf-8"))
    assert base64.b64decode(link[1]).decode("utf-8-sig") == export.read_bytes().decode("utf-8-sig")
    train = ("train", "texts.jsonl", "model", *common, "--examples", export, "--processes", 1)
    assert "None of the examples has a label" in run(*train).stderr

    with export.open(newline="", encoding="utf-8-sig") as file:
        asked = list(csv.DictReader(file))
    (odd,) = [row for row in asked if "zorblax" in row["body"]]
    assert odd["body"].startswith("'=")
    odd[column] = "Cooking "
    with export.open("w", newline="", encoding="utf-8-sig") as file:  # As a German Excel saves it.
        writer = csv.DictWriter(file, list(odd), delimiter=";")
        writer.writeheader()
        writer.writerows(asked)
    assert run(*train).exit_code == 0
    nlp = spacy.load(tmp_path / "model")
    assert nlp.get_pipe("dataless_nb").record["examples"] == 1
    learned = nlp.get_pipe("dataless_nb").classifier.examples.find([texts])
    assert learned == {len(rows): ("cooking",)}
    corrected = export.read_bytes()
    assert "would be lost" in run(*report).stderr
    assert export.read_bytes() == corrected


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_pages_in_chromium(tmp_path, rows, hostile):
    rows = [*rows, {"text": f"{hostile} <img src=x> orbit", "label": "<img src=y>"}]
    nlp = spacy_dataless.train(rows, [hostile, "cooking", "football"], processes=1)
    page = make_report(rows, nlp).to_html()
    page += nlp.get_pipe("dataless_nb").explain(rows[-1]["text"]).to_html()
    # Without the policy, any script that slipped in would run, and so can one that measures.
    page = re.sub("<meta http-equiv[^>]+>", "", page)
    page += """<script>
        const count = query => document.querySelectorAll(query).length;
        const fits = document.documentElement.scrollWidth <= window.innerWidth;
        document.body.dataset.found = [count("script"), count("img, link, iframe"),
            count("section"), count("figure:first-child polyline"), fits];
    </script>"""
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=520,900 --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    places = [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "page.html").as_uri()]
    dom = subprocess.run(
        ["chromium", *flags.split(), *places], capture_output=True, check=True, timeout=120
    ).stdout.decode()
    assert 'data-found="1,0,4,3,true"' in dom
    assert "<title>Report on the corpus</title>" in dom
    assert "&lt;/script&gt; \\x1b[31m [bold]{desc} {{7*7}}" in dom


def test_the_export_keeps_ids_and_asks_nothing_twice():
    texts = ["green tea", "rye bread", "tea and bread", "bread with tea", "toast"]
    rows = [{"Ticket ID": f"00{n}", "text": text} for n, text in enumerate(texts)]
    rows[3]["label"] = "tea"
    settings = {"representation": "words", "processes": 1}
    nlp = spacy_dataless.train(rows, ["tea", "bread"], examples=[(texts[2], "tea")], **settings)
    asked = make_report(rows, nlp).uncertain_rows()
    found = {row["Ticket ID"]: row["text"] for row in asked}
    assert found == {"000": texts[0], "001": texts[1], "004": texts[4]}


def test_gold_cats_say_nothing_of_a_label_that_they_leave_out(textcat):
    nlp = textcat(["tea", "bread"], representation="words", exclusive_classes=False)
    rows = [{"text": "tea and bread", "cats": cats} for cats in ({"tea": 1}, {"bread": 1})]
    scores = make_report(rows, nlp).survey.agreement.scores()
    assert scores == {"tea": (1, 1, 1, 1), "bread": (1, 1, 1, 1)}


def test_rejections_and_flags_are_read_by_the_labels():
    settings = {"representation": "words", "processes": 1}
    for examples in (
        [{"text": "toast", "label": "tea", "answer": "reject"}],
        [{"text": "toast", "tea": 0, "bread": 1, "seen": 1}],
    ):
        nlp = spacy_dataless.train(
            ["tea", "bread"], ["tea", "bread"], examples=examples, **settings
        )
        assert nlp.get_pipe("dataless_nb").classifier.examples.find([["toast"]]) == {0: ("bread",)}
