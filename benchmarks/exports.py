"""Exports of other tools, and the calls for notebooks.

python -m benchmarks.exports DATA_FOLDER [exports] [notebooks]
"""

import json
import mailbox
import time
from collections import deque
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from html import escape
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import spacy_dataless
from benchmarks.data import print_row, run_parts, topics
from spacy_dataless.api import labels_only


def cpu_seconds(run, *arguments) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        run(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def write_mbox(path: Path, bodies: list[str], **options: str) -> None:
    box = mailbox.mbox(path)
    for body in bodies:
        message = EmailMessage()
        message["Received"] = "from relay.example.org by mx.example.org with ESMTP"
        message["From"], message["To"] = "ann@example.org", "desk@example.org"
        message.set_content(body, **options)
        box.add(message)
    box.close()


def read_with_mailbox(path: Path) -> None:
    box = mailbox.mbox(path, BytesParser(policy=policy.default).parse)
    deque(((own["subject"], own.get_body().get_content()) for own in box), 0)
    box.close()


def exports(folder: Path) -> None:
    """Labels-only accuracy on 2,000 news texts in each form, and mail's speed beside `mailbox`."""
    news = topics(folder, "agnews").take(np.arange(2000))
    texts, names = news.texts, list(news.labels)
    nlp = labels_only(news.labels)[0]
    tasks = [{"id": 1, "file_upload": "news.csv", "data": {"text": text}} for text in texts]
    page = {"tickets": [{"description": text} for text in texts], "next_page": None}
    with TemporaryDirectory() as scratch:
        here = Path(scratch)
        for name, content in {"plain": texts, "label-studio": tasks, "page": page}.items():
            (here / f"{name}.json").write_text(json.dumps(content))
        pairs = zip(news.gold, texts, strict=True)
        lines = (f"__label__{names[gold]} {' '.join(text.split())}\n" for gold, text in pairs)
        (here / "fasttext.txt").write_text("".join(lines), "utf-8")
        write_mbox(here / "base64.mbox", texts, cte="base64")
        write_mbox(here / "html.mbox", [f"<p>{escape(text)}</p>" for text in texts], subtype="html")
        for path in sorted(here.iterdir()):
            found = zip(spacy_dataless.classify(path, nlp), news.gold, strict=True)
            accuracy = 100 * np.mean([label == names[gold] for label, gold in found])
            print_row(path.name, [accuracy], mean=False)
        box = here / "base64.mbox"
        ours = cpu_seconds(lambda: deque(spacy_dataless.Corpus(box).texts(), 0))
        print_row("mail, times `mailbox`", [cpu_seconds(read_with_mailbox, box) / ours], mean=False)


def notebooks(folder: Path) -> None:
    """Each call's CPU time for 1,000 and 100,000 news texts, as a multiple of `predict_texts`."""
    import pandas
    import polars

    news = topics(folder, "agnews")
    nlp, component = labels_only(news.labels)
    model = spacy_dataless.DatalessClassifier(news.labels, labels_only=True).fit(news.texts)
    ratios: dict[str, list[float]] = {}
    for count in (1000, 100_000):
        texts = list(islice(cycle(news.texts), count))
        frames = [library.DataFrame({"text": texts}) for library in (pandas, polars)]
        calls = {
            "`classify`": (spacy_dataless.classify, texts, nlp),
            "`classify_frame`, pandas": (spacy_dataless.classify_frame, frames[0], nlp),
            "`classify_frame`, polars": (spacy_dataless.classify_frame, frames[1], nlp),
            "`DatalessClassifier.predict`": (model.predict, texts),
        }
        plain = cpu_seconds(component.predict_texts, texts)
        for name, call in calls.items():
            ratios.setdefault(name, []).append(cpu_seconds(*call) / plain)
    for name, own in ratios.items():
        print_row(name, own, mean=False)


if __name__ == "__main__":
    run_parts(exports, notebooks)
