"""Labels that name a kind of message, and not a topic."""

from pathlib import Path

import pytest
import yaml

MESSAGES = yaml.safe_load(Path(__file__).with_name("message_kinds.yml").read_text("utf-8"))
REWORDED = [
    "inquiries",
    "customer complaints",
    "compliments",
    "defect report",
    "suggested improvement",
    "junk message",
]


@pytest.mark.parametrize("config", [{}, {"abstain": True}, {"exclusive_classes": False}])
@pytest.mark.parametrize("labels", [list(MESSAGES), REWORDED])
def test_most_messages_get_their_kind_under_any_wording(textcat, verdict, labels, config):
    nlp = textcat(labels, **config)
    right = [
        verdict(nlp, text)["label"] == label
        for label, texts in zip(labels, MESSAGES.values(), strict=True)
        for text in texts
    ]
    assert sum(right) >= 0.75 * len(right)


def test_kinds_stand_beside_topics(textcat, verdict):
    expected = {
        "Is there a way to do this without signing up?": "question",
        "You are our lucky winner, click now to claim": "spam",
        "The striker scored twice in the second half": "sports",
        "The central bank raised interest rates": "economy",
    }
    nlp = textcat(list(expected.values()))
    assert {text: verdict(nlp, text)["label"] for text in expected} == expected


def test_a_kind_works_against_its_negation(textcat, verdict):
    nlp = textcat(["toxic", "not toxic"])
    assert verdict(nlp, "you are such a dumb clown")["label"] == "toxic"
    assert verdict(nlp, "thanks for the helpful edit")["label"] == "not toxic"


def test_the_small_words_of_a_question_explain_it(textcat):
    component = textcat(["question", "spam"]).pipeline[0][1]
    explanation = component.explain("Is there a way to change my address")
    assert explanation.label == "question"
    assert explanation.words[0].text == "Is there"
