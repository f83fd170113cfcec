"""A quick guard on the tuned constants: each way to classify keeps its figures on known texts.

The texts are few, so a figure that moves is a reason to run `benchmarks/`, in either direction. If
those hold, write the new figure here.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml

from spacy_dataless import train

TEXTS = yaml.safe_load(Path(__file__).with_name("accuracy_texts.yml").read_text("utf-8"))
LABELS = [name for name in TEXTS if name != "none"]
ON_TOPIC = [(text, {name}) for name in LABELS for text in TEXTS[name]]
WITH_OFF_TOPIC = ON_TOPIC + [(text, set()) for text in TEXTS["none"]]
TWO_TOPICS = [
    (f"{first} {second}", ours | theirs)
    for (first, ours), (second, theirs) in zip(ON_TOPIC[:60:2], ON_TOPIC[60::2], strict=True)
]
DESCRIBED = {
    "health": "patients, pain and the clinic",
    "law": "a judge, an appeal or a contract",
    "music": "a band's album, -ticket",
    "cooking": "sauce in a pan or an oven",
    "travel": "a flight and a hotel",
    "finance": "a bank, a fund or a bond",
}
UNEVEN = ON_TOPIC[:40] + ON_TOPIC[40::5]
TASKS = {
    "exclusive": (ON_TOPIC, {}),
    "described": (ON_TOPIC, {"labels": DESCRIBED}),
    "uneven": (UNEVEN, {}),
    "rejecting": (WITH_OFF_TOPIC, {"abstain": True}),
    "multi-label": (WITH_OFF_TOPIC[1::2] + TWO_TOPICS, {"exclusive_classes": False}),
}


def figures(nlp, task):
    """In percent: F1, labels a text, and the mean score of a right label and the best wrong one."""
    rows, options = TASKS[task]
    docs = list(nlp.pipe(text for text, _ in rows))
    scores = np.array([[doc.cats[name] for name in LABELS] for doc in docs])
    gold = np.array([[name in own for name in LABELS] for _, own in rows])
    if options.get("exclusive_classes", True):
        answers = [doc._.dataless[nlp.pipe_names[-1]]["label"] for doc in docs]
        chosen = np.array([[name == answer for name in LABELS] for answer in answers])
    else:
        chosen = scores >= 0.5
    f1 = 2 * (chosen & gold).sum() / (chosen.sum() + gold.sum())
    wrong = (scores * ~gold).max(axis=1)
    return 100 * np.array([f1, chosen.sum() / len(rows), scores[gold].mean(), wrong.mean()])


def trained(task):
    rows, options = TASKS[task]
    return train([text for text, _ in rows], processes=1, **{"labels": LABELS, **options})


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("exclusive", [90.8, 100.0, 72.1, 13.9]),
        ("described", [87.5, 100.0, 67.0, 16.1]),
        ("rejecting", [86.6, 79.3, 80.1, 17.1]),
        ("multi-label", [76.4, 100.0, 66.7, 19.7]),
    ],
)
def test_labels_only(textcat, task, expected):
    nlp = textcat(**{"labels": LABELS, **TASKS[task][1]})
    assert figures(nlp, task) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("exclusive", [90.8, 100.0, 59.5, 15.2]),
        ("described", [89.2, 100.0, 58.1, 16.4]),
        ("uneven", [87.5, 100.0, 52.7, 17.7]),
        ("rejecting", [86.2, 80.0, 62.8, 17.2]),
        ("multi-label", [75.6, 97.0, 66.9, 16.1]),
    ],
)
def test_trained(task, expected):
    """The margin is wider, since a rounding can change which texts a round takes."""
    assert figures(trained(task), task) == pytest.approx(expected, abs=2)
