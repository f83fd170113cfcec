import csv
import json
import math
from dataclasses import replace

import pytest
import srsly
from spacy.cli import app
from typer.testing import CliRunner

import spacy_dataless
from spacy_dataless import DatalessError, audit, make_report, write_audit_sheet
from spacy_dataless.models.example_hashes import NO_EXAMPLES

# Each text ends with its true labels, spelled so that a model of words cannot read them.
TRUTH = {"R": "rocket", "S": "soup", "G": "goal"}
TEXTS = [
    f"{word} {number} _{truth}"
    for word, truth, count in (("rocket", "R", 150), ("rocket", "S", 50), ("soup", "S", 100))
    for number in range(count)
]
WORDS = ("--label", "rocket", "--label", "soup", "--representation", "words")


class Knowing:
    def __init__(self, names=TRUTH):
        self.asked, self.names = [], names

    def __call__(self, texts):
        self.asked += texts
        codes = (text.rpartition("_")[2] for text in texts)
        return [None if own == "?" else [self.names[code] for code in own] for own in codes]


@pytest.fixture(scope="module")
def words(textcat):
    return lambda labels=("rocket", "soup"), **more: textcat(labels, representation="words", **more)


@pytest.fixture(scope="module")
def model(words):
    return words()


def exact(value):
    return pytest.approx((value,) * 3)


def edit(path, change=lambda rows: rows):
    """Fill a sheet in, change its rows, and save it as a German Excel does."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["label"] = Knowing()([row["text"]])[0][0].upper()
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(change(rows))
    return path


@pytest.fixture
def sheet(model, tmp_path):
    assert write_audit_sheet(TEXTS, model, tmp_path / "sheet.csv", budget=40, seed=3) == 40
    return tmp_path / "sheet.csv"


def test_a_budget_above_the_corpus_gives_exact_figures(model):
    oracle = Knowing()
    result = audit([*TEXTS, "", " "], model, oracle=oracle, budget=1000)
    assert sorted(oracle.asked) == sorted(TEXTS)
    assert result.accuracy == exact(250 / 300)
    assert result.shares == {"rocket": exact(0.5), "soup": exact(0.5)}
    assert result.precision == {"rocket": exact(0.75), "soup": exact(1)}
    assert result.recall == {"rocket": exact(1), "soup": exact(2 / 3)}
    assert result.predicted == {"rocket": 2 / 3, "soup": 1 / 3}
    assert (result.documents, result.blank, result.acceptance(0.8).documents) == (300, 2, 300)


def test_every_row_of_a_stream_is_as_likely_to_be_drawn(model):
    oracle, texts = Knowing(), [f"soup {number} _S" for number in range(6000)]
    for seed in range(10):
        audit(iter(texts), model, oracle=oracle, budget=90, seed=seed)
    thirds = [int(text.split()[1]) // 2000 for text in oracle.asked]  # As the batches fall.
    assert [thirds.count(part) for part in range(3)] == pytest.approx([300] * 3, abs=45)
    assert len(set(oracle.asked)) > 800


def test_nothing_is_asked_twice(model, words, tmp_path):
    oracle, path = Knowing(), tmp_path / "answers.jsonl"
    srsly.write_jsonl(path, [{"oracle": "person", "label": "soup", "text": "an example"}])
    audit(TEXTS, model, oracle=oracle, budget=30, answers=path)
    larger = audit(TEXTS, model, oracle=oracle, budget=50, answers=path)
    audit(TEXTS, words(fallback="other"), oracle=oracle, budget=50, answers=path)
    assert len(oracle.asked) == len(set(oracle.asked)) == 50
    assert [row.get("purpose") for row in srsly.read_jsonl(path)] == [None] + ["audit"] * 50
    assert audit(TEXTS, model, answers=path).to_dict() == larger.to_dict()
    assert audit(TEXTS, model, oracle=Knowing(), budget=50).to_dict() == larger.to_dict()


def test_copies_are_asked_once_and_count_each_time(model, tmp_path):
    oracle, texts = Knowing(), ["rocket _S"] * 900 + TEXTS[:100]
    result = audit(texts, model, oracle=oracle, answers=tmp_path / "answers.jsonl")
    assert oracle.asked.count("rocket _S") == 1 and len(oracle.asked) < 25
    assert result.answered == 100
    assert 0.75 < result.shares["soup"].low <= 0.9 <= result.shares["soup"].high
    assert audit(texts, model, answers=tmp_path / "answers.jsonl").shares == result.shares


def test_passes_widen_the_intervals(model):
    texts = ["rocket 1 _R", "rocket 2 _S", "rocket 3 _?", "soup 4 _S", "soup 5 _?"]
    result = audit(texts, model, oracle=Knowing())
    assert result.accuracy == pytest.approx((2 / 3, 2 / 5, 4 / 5))
    assert result.precision["rocket"] == pytest.approx((1 / 2, 1 / 3, 2 / 3))
    assert result.recall["rocket"] == pytest.approx((1, 1 / 2, 1))
    assert result.shares["rocket"][1:] == pytest.approx((1 / 5, 3 / 5))
    assert "Another 2 drawn" in str(result)
    with pytest.raises(DatalessError, match="passed on all"):
        audit(texts, model, oracle=lambda texts: [None] * len(texts))


def test_several_labels(words):
    texts = ["rocket soup _RS", "rocket _RS", "soup _", "pebble _"]
    result = audit(texts, words(exclusive_classes=False), oracle=Knowing())
    assert result.accuracy == result.precision["soup"] == result.recall["soup"] == exact(0.5)
    assert result.shares == {"rocket": exact(0.5), "soup": exact(0.5)}


@pytest.mark.parametrize("setting", [{"abstain": True}, {"fallback": "other"}])
def test_texts_that_fit_no_label(words, setting):
    texts = ["rocket _R", "soup _", "pebble _", "stone _S"]
    result = audit(texts, words(**setting), oracle=Knowing())
    assert result.accuracy == exact(0.5)
    assert result.shares["rocket"] == result.shares["soup"] == exact(0.25)
    assert result.shares.get("other") == (exact(0.5) if "fallback" in setting else None)


@pytest.mark.parametrize("exclusive", [True, False])
def test_parents_hold_their_children(words, exclusive):
    names = {"R": "a > rocket", "S": "a > soup", "G": "goal"}
    model = words(list(names.values()), exclusive_classes=exclusive)
    texts = [*TEXTS, *(f"goal {number} _G" for number in range(100))]
    whole = audit(texts, model, oracle=Knowing(names), budget=400)
    assert (whole.shares["a"], whole.recall["a"]) == (exact(0.75), exact(1))
    assert whole.accuracy == exact(350 / 400)
    shares = audit(texts, model, oracle=Knowing(names), budget=40).shares
    children = shares["a > rocket"].estimate + shares["a > soup"].estimate
    assert shares["a"].estimate == pytest.approx(children, abs=1e-9 if exclusive else 0.05)


def test_a_label_that_the_sample_lacks(words):
    result = audit(TEXTS, words(list(TRUTH.values())), oracle=Knowing(), budget=30)
    assert math.isnan(result.recall["goal"].estimate)
    assert result.shares["goal"].low == 0 < result.shares["goal"].high < 0.2
    assert "unknown" in str(result)


def test_examples_count_in_the_shares_alone(rows):
    truth = {row["text"]: row["label"] for row in rows}
    examples = [row for row in rows if row["label"] == "space"]
    nlp = spacy_dataless.train(rows, set(truth.values()), examples=examples, processes=1)
    asked = []

    def oracle(texts):
        asked.extend(texts)
        return ["cooking"] * len(texts)

    result = audit(rows, nlp, oracle=oracle)
    assert {truth[text] for text in asked} == {"cooking", "football"}
    assert (result.learned, result.answered, result.accuracy) == (30, 60, exact(0.5))
    assert (result.shares["space"], result.shares["cooking"]) == (exact(1 / 3), exact(2 / 3))
    report = make_report(rows, nlp)
    assert (report.survey.learned, report.survey.agreement.scored) == (30, 60)
    assert "The 30 that the model learned from" in make_report(examples, nlp).to_html()
    with pytest.raises(DatalessError, match="learned from every document"):
        audit(examples, nlp, oracle=oracle)

    component = nlp.get_pipe("dataless_nb")
    component._set_classifier(replace(component.classifier, examples=NO_EXAMPLES))  # As format 1.
    with pytest.raises(DatalessError, match="earlier release"):
        audit(rows, nlp, oracle=oracle)
    assert "cannot tell its examples" in make_report(rows, nlp).to_html()


def test_training_and_the_audit_share_a_file_and_no_text(rows, tmp_path):
    truth, asked = {row["text"]: row["label"] for row in rows}, []

    def oracle(texts):
        asked.extend(texts)
        return [truth[text] for text in texts]

    labels, settings = set(truth.values()), {"oracle": oracle, "answers": tmp_path / "all.jsonl"}
    for budget in (10, 25):
        nlp = spacy_dataless.train(rows, labels, budget=budget, processes=1, **settings)
        assert audit(rows, nlp, budget=20, **settings).learned == budget
    assert len(asked) == len(set(asked)) == 45
    assert audit(rows, nlp, answers=settings["answers"]).answered == 20


def test_a_model_with_several_fields(rows, tmp_path):
    nlp = spacy_dataless.train(
        rows, ["space", "cooking", "football"], views=["title", "text"], examples=rows[:6]
    )
    truth = {f"{row['title']}\n{row['text']}": row["label"] for row in rows}
    result = audit(rows, nlp, oracle=lambda texts: [truth[text] for text in texts])
    assert (result.learned, result.shares["space"]) == (6, exact(1 / 3))
    write_audit_sheet(rows, nlp, tmp_path / "sheet.jsonl")
    assert list(next(srsly.read_jsonl(tmp_path / "sheet.jsonl")))[:3] == ["label", "title", "text"]


def test_a_filled_sheet_gives_what_an_oracle_would(model, sheet):
    header = sheet.read_text().splitlines()[0]
    assert header == "label,text,found at,purpose,audit id"
    with pytest.raises(DatalessError, match="no answers yet"):
        audit(TEXTS, model, answers=sheet)
    edit(sheet, lambda rows: sorted(rows, key=lambda row: row["text"]))
    expected = audit(TEXTS, model, oracle=Knowing(), budget=40, seed=3)
    assert audit(TEXTS, model, answers=sheet).to_dict() == expected.to_dict()
    with pytest.raises(DatalessError, match="would be lost"):
        write_audit_sheet(TEXTS, model, sheet)
    with pytest.raises(DatalessError, match="would change the input"):
        write_audit_sheet(TEXTS, model, sheet, answers=sheet, force=True)
    longer = sheet.with_name("longer.csv")
    assert write_audit_sheet(TEXTS, model, longer, answers=sheet, budget=55) == 15
    assert audit(TEXTS, model, answers=longer).to_dict() == expected.to_dict()


def blank(rows, keep):
    return [row if keep(at) else row | {"label": ""} for at, row in enumerate(rows)]


@pytest.mark.parametrize("exclusive", [True, False])
@pytest.mark.parametrize("name", ["Food, drink", "[soup]", "NULL"])
def test_a_sheet_is_read_by_the_labels_own_names(words, tmp_path, name, exclusive):
    model = words({"rocket": "rocket", name: "soup"}, exclusive_classes=exclusive)
    write_audit_sheet(["soup"], model, path := tmp_path / "sheet.csv")
    path.write_text(path.read_text().replace("\n,", f'\n"{name}",'))
    assert audit(["soup"], model, answers=path).support == {"rocket": 0, name: 1}


def test_a_person_can_skip_a_row_and_stop_early(model, sheet):
    edit(sheet, lambda rows: blank(rows, lambda at: at != 4 and at < 25))
    result = audit(TEXTS, model, answers=sheet)
    assert (result.answered, result.passed) == (24, 1)


@pytest.mark.parametrize(
    ("change", "corpus", "message"),
    [
        (lambda rows: rows[:7] + rows[8:], TEXTS, "not a random sample"),
        (lambda rows: rows, TEXTS[::-1], "not a random sample"),
        (lambda rows: rows, ["soup _S"] * 50, "not a random sample"),
        (lambda rows: blank(rows, lambda at: at % 3 == 0), TEXTS, "Most rows"),
        (lambda rows: [rows[0] | {"label": "sup"}], TEXTS, "line 2: the label 'sup'"),
    ],
)
def test_sheets_that_are_refused(model, sheet, change, corpus, message):
    with pytest.raises(DatalessError, match=message):
        audit(corpus, model, answers=edit(sheet, change))


def test_a_sheet_that_the_model_learned_from_is_refused(sheet):
    audit_rows = list(
        csv.DictReader(edit(sheet).read_text("utf-8-sig").splitlines(), delimiter=";")
    )
    examples = [(row["text"], row["label"]) for row in audit_rows]
    nlp = spacy_dataless.train(None, ["rocket", "soup"], examples=examples, processes=1)
    with pytest.raises(DatalessError, match="learned from every answer"):
        audit(TEXTS, nlp, answers=sheet)
    oracle = Knowing()
    assert audit(TEXTS, nlp, oracle=oracle, budget=40, seed=3).answered == 40
    assert not set(oracle.asked) & dict(examples).keys()


def test_other_labelled_files_are_refused(model, tmp_path):
    make_report(TEXTS, model).write_uncertain(tmp_path / "uncertain.csv")
    srsly.write_jsonl(tmp_path / "gold.jsonl", [{"text": TEXTS[0], "label": "rocket"}])
    srsly.write_jsonl(tmp_path / "asked.jsonl", [{"oracle": "x", "label": "soup", "text": "a"}])
    for path in (
        edit(tmp_path / "uncertain.csv"),
        tmp_path / "gold.jsonl",
        tmp_path / "asked.jsonl",
    ):
        with pytest.raises(DatalessError, match="not from an audit"):
            audit(TEXTS, model, answers=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 0}, "budget must be"),
        ({"budget": 2.5}, "budget must be"),
        ({"seed": -1}, "seed must be"),
        ({"precision": 90}, "precision must be"),
        ({"oracle": None}, "needs answers"),
        ({"oracle": None, "answers": "sheet.csv", "budget": 5}, "says which sample"),
        ({"corpus": [" "]}, "empty"),
    ],
)
def test_mistakes_are_found_before_anything_is_asked(model, settings, message):
    oracle = Knowing()
    with pytest.raises(DatalessError, match=message):
        audit(**{"corpus": TEXTS, "nlp": model, "oracle": oracle} | settings)
    assert not oracle.asked


def test_the_report_shows_its_own_audit_and_text_stays_text(words, model, hostile, tmp_path):
    odd = words([hostile, "soup"])
    result = audit(TEXTS, odd, oracle=Knowing({"R": hostile, "S": "soup"}), budget=300)
    page = make_report(TEXTS, odd, audit=result).to_html()
    assert "50.0% <small>50.0 to 50.0%</small>" in page
    assert "<script" not in page and "\x1b" not in page + str(result)
    for corpus, other in ((TEXTS, model), (TEXTS[1:], odd)):
        with pytest.raises(DatalessError, match="another classifier or corpus"):
            make_report(corpus, other, audit=result)
    write_audit_sheet(["=1+1 soup"], model, tmp_path / "sheet.csv")
    assert ",'=1+1 soup," in (tmp_path / "sheet.csv").read_text()


def test_commands(run, tmp_path):
    srsly.write_jsonl(tmp_path / "texts.jsonl", [{"text": text} for text in TEXTS])
    (tmp_path / "ask.py").write_text(
        "def ask(texts):\n    return ['soup' if t.endswith('S') else 'rocket' for t in texts]"
    )
    command = ("audit", "texts.jsonl", *WORDS)
    assert "100 texts to label" in run(*command, "--sheet", "sheet.csv").stderr
    edit(tmp_path / "sheet.csv")
    by_hand = json.loads(run(*command, "--answers", "sheet.csv", "--json").stdout)
    asking = ("--oracle", "python:ask.py:ask", "--answers", "answers.jsonl")
    assert f"Accuracy: {by_hand['accuracy']['estimate']:.1%}" in run(*command, *asking).stdout
    run(*command, *asking[:2])  # No answer goes unkept.
    assert len((tmp_path / "audit.answers.jsonl").read_text().splitlines()) == 100
    assert "Leave one out" in run(*command, *asking, "--sheet", "new.csv").stderr
    report = ("report", "texts.jsonl", *WORDS, "--output", "page.html", "--audit", "answers.jsonl")
    assert run(*report).exit_code == 0
    assert f"<b>{by_hand['accuracy']['estimate']:.1%}</b>" in (tmp_path / "page.html").read_text()


def test_an_oracle_that_finds_no_label_fitting_counts_against_the_model(model, tmp_path):
    texts, file = ["rocket 1 _R", "rocket 2 _", "soup 3 _S", "soup 4 _"], tmp_path / "a.jsonl"
    result = audit(texts, model, oracle=Knowing(), answers=file)
    assert (result.accuracy, result.passed) == (exact(0.5), 0)
    assert audit(texts, model, answers=file).accuracy == exact(0.5)


def test_an_oracle_whose_best_scores_tie_passes(model):
    scores = {"rocket": (0.9, 0.1), "soup": (0.2, 0.8), "soup or not": (0.5, 0.5)}

    def oracle(texts):
        return [dict(zip(("rocket", "soup"), scores[text], strict=True)) for text in texts]

    result = audit(list(scores), model, oracle=oracle)
    assert (result.answered, result.passed, result.accuracy.estimate) == (2, 1, 1)


def test_a_component_is_no_oracle(model):
    with pytest.raises(DatalessError, match="a spaCy pipeline that sets"):
        audit(TEXTS, model, oracle=model)


def test_the_command_prints_on_any_terminal_and_names_only_the_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text("rocket\nsoup\n")
    (tmp_path / "ask.py").write_text("def ask(texts): return ['soup'] * len(texts)")
    words = ["dataless", "audit", "texts.txt", *WORDS, "--label", "суп"]
    for _ in range(2):
        result = CliRunner("ascii").invoke(app, [*words, "--oracle", "python:ask.py:ask"])
        assert result.exit_code == 0
    assert "???" in result.stdout
    assert "texts from audit.answers" not in result.stderr
