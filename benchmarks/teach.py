"""The page of `teach`: how long a person waits, and whether its figures and advice hold.

python -m benchmarks.teach DATA_FOLDER [waiting] [advice]

`waiting` needs Playwright, and Chromium on the PATH. Answers are the sets' gold labels.
"""

import json
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import spacy_dataless
from benchmarks.data import WORK, Topics, print_row, run_parts, topics
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.teach.background import Background
from spacy_dataless.teach.files import SessionFiles
from spacy_dataless.teach.session import Session
from spacy_dataless.teach.settings import Settings
from spacy_dataless.teach.standing import standing
from spacy_dataless.teach.texts import Texts

COMMAND = [sys.executable, "-m", "spacy", "dataless"]
PRESSES, MOST_ANSWERS, FURTHER_ANSWERS = 200, 500, 100

# From the key's event to the frame that shows the next text.
TIMER = """() => {
  window.waits = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => requestAnimationFrame(() => waits.push(performance.now() - pressed)))
    .observe(document.getElementById("question"), { attributeFilter: ["data-id"] });
}"""
ROUND_TRIP = """async () => {
  const start = performance.now();
  await (await fetch("/icon.svg")).text();
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def write_files(folder: Path, data: Topics) -> list[str]:
    """Returns the arguments that `train` and `teach` share."""
    corpus, labels = folder / "corpus.jsonl", folder / "labels.json"
    corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in data.texts))
    labels.write_text(json.dumps(data.labels))
    return [str(corpus), str(folder / "model"), "--labels", str(labels)]


def large_corpus(folder: Path) -> Topics:
    """100,000 distinct texts, each two questions."""
    data = topics(folder, "yahoo.extra")
    seconds = islice(cycle(data.texts[:-1]), 7, None)
    texts = [f"{one} {other}" for one, other in islice(zip(cycle(data.texts), seconds), 100_000)]
    return Topics(texts, np.resize(data.gold, len(texts)), data.labels)


def waiting(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, data in (("agnews", topics(folder, "agnews")), ("100,000", large_corpus(folder))):
            with TemporaryDirectory() as scratch:
                arguments, page = write_files(Path(scratch), data), browser.new_page()
                start = time.perf_counter()
                subprocess.run([*COMMAND, "train", *arguments], check=True, capture_output=True)
                training, start = time.perf_counter() - start, time.perf_counter()
                with teaching(arguments) as address:
                    page.goto(address)
                    shown = time.perf_counter() - start
                    page.locator("#question").wait_for(timeout=600_000)
                    first = time.perf_counter() - start
                    print_row(
                        f"{name}, seconds: train; the page; its first question",
                        [training, shown, first],
                        mean=False,
                    )
                    time_presses(page, data)
                page.close()


@contextmanager
def teaching(arguments: list[str]) -> Iterator[str]:
    words = [*COMMAND, "teach", *arguments, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def time_presses(page, data: Topics) -> None:
    names = list(data.labels)
    gold = {text: names[label] for text, label in zip(data.texts, data.gold, strict=True)}

    def press(count: int) -> list[float]:
        for done in range(1, count + 1):
            wanted = gold[page.text_content("#text")]
            shown = page.locator("#picker .name").all_text_contents()[:9]
            page.keyboard.press(str(shown.index(wanted) + 1) if wanted in shown else "ArrowRight")
            while page.evaluate("waits.length") < done:
                time.sleep(0.02)
            time.sleep(0.1)  # Far quicker than a person, so that a refit is always running.
        return page.evaluate("waits.splice(0)")

    def report(title: str, waits: list[float]) -> None:
        figures = np.percentile(waits, [50, 95, 100]).tolist()
        print_row(f"{title}, ms: median; 95th percentile; longest", figures, mean=False)

    time.sleep(1)
    page.locator("#activity.working").wait_for(state="detached", timeout=600_000)
    report("a bare round trip, idle", [page.evaluate(ROUND_TRIP) for _ in range(PRESSES)])
    page.evaluate(TIMER)
    report("a key press, refitting", press(PRESSES))
    page.click("nav >> text=Labels")
    page.locator('.label-row[aria-current="true"]').wait_for()
    page.fill("#label-keywords", f"{page.input_value('#label-name')}, topic")
    page.click("#save-label")
    page.click("nav >> text=Questions")
    page.locator("#activity", has_text="Training").wait_for(timeout=600_000)
    page.evaluate("waits.splice(0)")
    waits = press(1)
    while "Training" in page.text_content("#activity"):
        waits += press(1)
    report(f"{len(waits)} presses, training on changed labels", waits)


def taught(data: Topics, test: Topics) -> Iterator[tuple[int, float, dict]]:
    """After every ten training answers: their number, the accuracy on `test`, and the figures."""
    names = list(data.labels)
    gold = {text: names[label] for text, label in zip(data.texts, data.gold, strict=True)}
    with TemporaryDirectory() as scratch:
        corpus, files = (
            Corpus(write_files(Path(scratch), data)[0]),
            SessionFiles(Path(scratch, "m")),
        )
        files.start_labels(data.labels, None)
        session = Session(Settings(corpus, processes=1), files, Texts(corpus))
        with Background(session) as background:
            for count in range(0, MOST_ANSWERS + FURTHER_ANSWERS + 1, 10):
                while len(session.answers.examples()) < count:
                    if (question := session.order.next(session.answers, False)) is None:
                        return
                    session.answer(question, (gold[session.item(question).texts[0]],))
                while background.step():
                    pass
                found = session.model.classifier.predict({"text": test.texts}).best_labels()
                accuracy = np.mean(np.array(found) == np.array(names)[test.gold])
                yield count, 100 * accuracy, standing(session, background)


def advice(folder: Path) -> None:
    """The last third of each set is the test, and the session never sees it."""
    gains, covered = {True: [], False: []}, []
    for name in ("agnews", "bbc", "dbpedia14", "stackoverflow", *WORK):
        whole = topics(folder, name)
        rows = np.random.default_rng(0).permutation(len(whole.texts))
        steps = list(taught(*map(whole.take, np.split(rows, [len(rows) * 2 // 3]))))
        stop = None
        for (count, accuracy, figures), later in zip(
            steps, steps[FURTHER_ANSWERS // 10 :], strict=False
        ):
            if figures["trend"] is not None:
                gains[figures["trend"]["has_stopped"]].append(later[1] - accuracy)
                stop = stop or (figures["trend"]["has_stopped"] and count)
            if count and count % 100 == 0:
                covered.append(
                    figures["accuracy"].low <= accuracy / 100 <= figures["accuracy"].high
                )
        print(f"| {name} | first told to stop at | {stop or 'never'} |", flush=True)
    for has_stopped, title in ((False, "still help"), (True, "have stopped helping")):
        own = gains[has_stopped]
        figures = [f"{len(own)} times", np.mean(own), np.percentile(own, 90)]
        print_row(
            f"{title}; the next {FURTHER_ANSWERS} gain: mean; 90th percentile", figures, False
        )
    print(f"| intervals that hold the test's accuracy | {sum(covered)} of {len(covered)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(waiting, advice)
