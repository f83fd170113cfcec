"""Each job on the page, in Chromium."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest
import spacy

from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.io.label_files import read_label_file
from spacy_dataless.teach.server import serving
from tests.teach.tickets import LABELS, MISSING, TICKETS, write_corpus

for module in ("flask", "waitress", "filelock"):
    pytest.importorskip(module)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=90_000)  # The kernel may have to be compiled first, on a busy machine.

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a tab. No script may fail, and nothing may be loaded from elsewhere."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(90_000)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda own: "//127.0.0.1:" in own.url or problems.append(own.url))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    context.close()
    assert problems == []


@pytest.fixture
def open_page(start, visit):
    def work(background):
        with background:
            background.run()

    with ExitStack() as stack:

        def open_page(*given, **options):
            teaching = start(*given, **options)
            page = visit(stack.enter_context(serving(teaching.session, teaching.background)))
            thread = threading.Thread(target=work, args=[teaching.background])
            thread.start()
            stack.callback(thread.join)
            stack.callback(teaching.background.stop)
            return page, teaching

        yield open_page


def options(page):
    expect(page.locator("#question")).to_be_visible()
    return page.locator("#picker .name").all_text_contents()


def text(page):
    expect(page.locator("#question")).to_be_visible()
    return page.text_content("#text")


def press(page, *keys):
    """Keys, of which the last leads to another text. Returns the text that they were for."""
    shown, question = text(page), page.get_attribute("#question", "data-id")
    for key in keys:
        page.keyboard.press(key)
    page.locator(f'#question[data-id="{question}"]').wait_for(state="detached")
    return shown


def answer_truthfully(page, count):
    for _ in range(count):
        names, topic = options(page), TICKETS[text(page)]
        press(page, str(names.index(topic) + 1) if topic in names else "0")


def tab(page, name):
    page.get_by_role("navigation").get_by_role("button", name=name).click()


def test_answering_from_the_keyboard(open_page):
    page, teaching = open_page()
    names = options(page)
    scores = [int(score[:-1]) for score in page.locator("#picker .score").all_text_contents()]
    assert scores == sorted(scores, reverse=True)
    page.keyboard.press("?")
    expect(page.locator("#text mark").first).to_be_visible()
    expect(page.locator("#legend")).to_contain_text(names[0])
    first, second = press(page, "2"), press(page, "0")
    assert [(row["text"], row["label"]) for row in teaching.rows()] == [
        (first, names[1]),
        (second, None),
    ]

    expect(page.locator("#kind")).to_have_text("Audit")
    assert options(page) == sorted(LABELS)
    assert page.locator("#question :is(mark, .score, .active)").count() == 0
    page.keyboard.press("Enter")  # There is no guess to take.
    audited = press(page, *"RETU", "Enter")
    skipped = press(page, "ArrowRight")
    assert [row["label"] for row in teaching.rows()[2:]] == ["returns", None]

    press(page, "ArrowLeft")
    assert text(page) == skipped
    press(page, "Control+z")
    assert (text(page), len(teaching.rows())) == (audited, 2)
    page.keyboard.down("1")
    expect(page.locator("#kind")).to_have_text("Training")
    page.keyboard.down("1")  # Held down.
    page.keyboard.up("1")
    second_guess = options(page)[1]
    press(page, "ArrowDown", "Enter")
    assert [row["label"] for row in teaching.rows()[2:]] == ["account", second_guess]


def test_several_labels_among_a_thousand(open_page):
    titles = [title for title in dict.fromkeys(ConceptIndex.open().titles) if title.isalpha()]
    labels = {title: title for title in titles[:996]} | {"Überweisung 2": "bank", "404": "error"}
    nested = "Everything about our boats and their crews > Oars"
    labels |= {nested: ["oars", "id=77"], "Oars and paddles of every kind > Spare parts": "spares"}
    page, teaching = open_page(labels, dict(list(TICKETS.items())[:30]), exclusive_classes=False)
    likeliest = options(page)[0]
    assert len(options(page)) == 9
    press(page, "1", *"uberw", "Enter", "/", *"404", "Enter", "Enter")
    assert set(teaching.rows()[0]["labels"]) == {likeliest, "Überweisung 2", "404"}
    page.keyboard.type("oar")
    expect(page.locator("#picker .name bdi").first).to_have_text("Oars")
    press(page, "Escape", "/", *"77", "Enter", "Enter")
    assert teaching.rows()[1]["label"] == nested


def test_the_figures_and_a_correction(open_page):
    page, teaching = open_page({**LABELS, MISSING: ["app", "crash"]})
    text(page)
    asked = teaching.answer(150)
    expect(page.locator("#counts")).to_have_text("100 training answers · 50 audit answers")
    expect(page.locator("#advice")).to_contain_text("More answers have stopped helping")
    expect(page.locator("#accuracy")).to_contain_text("95% interval: ")
    expect(page.locator("#chart polygon")).to_be_visible()
    expect(page.locator(".share")).to_have_count(5)

    def correct(question, typed):
        page.fill("#answer-search", question["text"])
        page.click(f'.answer[data-id="{question["id"]}"]')
        expect(page.locator("#correction-text")).to_have_text(question["text"])
        page.keyboard.type(f"{typed}\n")
        expect(page.locator(f'.answer[data-id="{question["id"]}"] b')).to_have_text(typed)

    tab(page, "Answers")
    parcels = [own for own in asked if TICKETS[own["text"]] == "delivery"]
    taught, *audited = [
        next(own for own in parcels if not own["audit"]),
        *[own for own in parcels if own["audit"]][:3],
    ]
    for question in (taught, *audited):
        correct(question, "account")
    expect(page.locator(".pair").first).to_contain_text("account taken for delivery")
    page.fill("#answer-search", "")
    doubted = page.locator(f'.answer[data-id="{taught["id"]}"] .doubt')
    expect(doubted).to_have_text("The model says delivery")
    expect(page.locator(".answer").first.locator(".doubt")).to_be_visible()
    assert len(teaching.rows()) == 150


def test_changing_the_labels(open_page):
    page, teaching = open_page()
    text(page)
    teaching.answer(30)
    before = [row.get("label") for row in teaching.rows()]
    expect(page.locator("#caution")).to_contain_text("fit no label")
    tab(page, "Discover")
    group = page.locator(".group", has=page.locator(".words", has_text="app")).first
    group.get_by_role("textbox").fill("app")
    group.get_by_role("button").click()
    expect(page.locator("#label-texts")).to_contain_text("Came with the last change")
    expect(page.locator('[data-label="app"] .change')).to_contain_text("+")
    expect(page.locator("#caution")).to_contain_text("checked 10 audit answers")

    def edit(name):
        page.click(f'[data-label="{name}"]')
        expect(page.locator("#label-name")).to_have_value(name)

    edit("billing")
    page.fill("#label-name", "money")
    page.fill("#label-keywords", "invoice, charge, -parcel")
    page.keyboard.press("Enter")
    expect(page.locator('[data-label="money"]')).to_be_visible()
    edit("returns")
    page.select_option("#merge-into", "delivery")
    page.click("#confirm")
    expect(page.locator("#label-keywords")).to_have_value("delivery, shipping, returns, refund")
    edit("account")
    page.click("#remove-label")
    page.click("#confirm")
    expect(page.locator('[data-label="account"]')).to_have_count(0)
    page.click("#new-label")
    page.fill("#label-name", "Money")
    page.click("#save-label")
    expect(page.locator("#problem")).to_contain_text("There is a label 'money' already")
    page.fill("#label-name", "other")
    page.click("#save-label")
    expect(page.locator("#label-list .name")).to_have_text(["app", "delivery", "money", "other"])
    moved = {"billing": "money", "returns": "delivery", "account": None}
    assert [row.get("label") for row in teaching.rows()] == [moved.get(own, own) for own in before]
    assert read_label_file(teaching.files.labels)["money"] == ["invoice", "charge", "-parcel"]
    tab(page, "Questions")
    expect(page.locator("#picker .name")).to_have_count(4)


def test_without_labels_it_proposes_a_first_list(open_page):
    page, teaching = open_page(None)
    page.locator(".group").first.get_by_role("checkbox").uncheck()
    page.locator(".group").nth(1).get_by_role("textbox").fill("mine")
    proposed = page.locator(".group").count()
    page.click("#add-all")
    press(page, *"mine", "Enter")
    assert teaching.rows()[0]["label"] == "mine"
    assert len(teaching.session.labels.names) == proposed - 1


def test_texts_and_labels_stay_text_and_fit_a_narrow_window(open_page):
    markup = '<img src=x onerror="throw 1"><b>'
    truth = {
        f"مرحبا {markup} {own} {'x' * 300}{' word' * 400 * (n % 2)}": ""
        for n, own in enumerate(list(TICKETS)[:30])
    }
    page, _ = open_page({markup: "invoice", "تسليم " * 20: "parcel"}, truth)
    page.set_viewport_size({"width": 360, "height": 700})
    assert text(page) in truth
    assert page.eval_on_selector("#text", "own => getComputedStyle(own).direction") == "rtl"
    page.keyboard.press("?")
    for _ in range(3):
        press(page, str(options(page).index(markup) + 1))
    expect(page.locator("#shares")).to_contain_text(markup)
    for name, shown in (("Questions", "#text"), ("Labels", ".excerpt"), ("Answers", ".answer")):
        tab(page, name)
        expect(page.locator(shown).first).to_be_visible()
        assert page.locator("img").count() == 1  # The page's own.
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@contextmanager
def command(folder):
    words = ["teach", "tickets.jsonl", "model", "--labels", "labels.json", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "spacy", "dataless", *words], cwd=folder, stdout=subprocess.PIPE
    ) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.kill()


def test_two_tabs_a_reload_and_a_killed_server_lose_and_repeat_nothing(
    visit, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # A killed process leaves its scratch files.
    write_corpus(tmp_path / "tickets.jsonl", TICKETS)
    (tmp_path / "labels.json").write_text(json.dumps(LABELS))
    answers = tmp_path / "model.answers.jsonl"
    with command(tmp_path) as address:
        stranger = visit(address.partition("#")[0])
        expect(stranger.locator("#problem")).to_contain_text("whole address")
        stranger.close()
        page, other = visit(address), visit(address)
        shown = text(page)
        page.reload()
        assert text(page) == text(other) == shown
        other.route("**/api/status", lambda route: None)  # It is left behind.
        other.wait_for_event("request")
        first = options(page)[0]
        press(page, "1")
        press(other, "2")
        expect(other.locator("#problem")).to_contain_text("another tab")
        other.close()
        answer_truthfully(page, 5)
        tab(page, "Labels")
        expect(page.locator("#label-name")).to_have_value("account")
        page.fill("#label-keywords", "password")
        with page.expect_response("**/api/change-labels"):
            page.click("#save-label")
        tab(page, "Questions")
        expect(page.locator("#counts")).to_contain_text("2 audit answers")
        shown = text(page)
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("has stopped")
    assert text(page) == shown
    saved = answers.read_bytes()
    rows = [json.loads(line) for line in saved.splitlines()]
    assert (len({row["text"] for row in rows}), len(rows), rows[0]["label"]) == (6, 6, first)
    answers.write_bytes(saved + b'{"oracle":"teach","id":"T-1')  # Killed within a write.

    with command(tmp_path) as address:
        page.goto(address)
        expect(page.locator("#counts")).to_contain_text("2 audit answers")
        assert press(page, "1") not in {row["text"] for row in rows}
        page.click("#finish")
        expect(page.locator("#finish-view")).to_contain_text("The pipeline is written")
    assert answers.read_bytes().startswith(saved)
    assert len(answers.read_bytes().splitlines()) == 7
    labels = spacy.load(tmp_path / "model").get_pipe("dataless_nb").classifier.labels
    assert labels.to_mapping()["account"] == ["password"]
    assert 'id="audit"' in (tmp_path / "model.report.html").read_text("utf-8")
