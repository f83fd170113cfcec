"""What the bundled index knows beyond topics: tone, negation, emoji, slips and recent words."""

import pytest

from spacy_dataless.index.concepts import ConceptIndex

PLEASED = ["Lovely staff and a spotless room", "Works perfectly, would buy again", "😍😍"]
DISPLEASED = ["The strap broke on the first day", "This is not good", "I don't like it", "😡"]


@pytest.mark.parametrize(
    "labels",
    [
        ("positive", "negative"),
        ("praise", "complaint"),
        ("happy customer", "angry customer"),
        ("satisfied", "dissatisfied"),
    ],
)
def test_tone_works_under_any_wording(textcat, verdict, labels):
    nlp = textcat(list(labels))
    for label, texts in zip(labels, (PLEASED, DISPLEASED), strict=True):
        assert [verdict(nlp, text)["label"] for text in texts] == [label] * len(texts)


def test_tone_stands_beside_topics(textcat, verdict):
    expected = {
        "Where can I download last month's invoice?": "billing",
        "The parcel goes by courier on Monday": "shipping",
        "You have all been wonderful, thank you": "praise",
    }
    nlp = textcat(list(expected.values()))
    assert {text: verdict(nlp, text)["label"] for text in expected} == expected


def test_a_slip_counts_as_the_word(textcat, verdict):
    nlp = textcat(["food", "travel", "medicine"])
    assert verdict(nlp, "resturant")["scores"] == verdict(nlp, "restaurant")["scores"]


def test_words_run_together_in_a_label_are_read_apart(textcat, verdict):
    nlp = textcat(["sendemail", "playmusic"])
    assert verdict(nlp, "put on some jazz")["label"] == "playmusic"


def test_a_negated_word_is_one_span_and_the_shares_add_up(textcat):
    component = textcat(["positive", "negative"]).pipeline[0][1]
    explanation = component.explain("The soup was not good")
    assert explanation.label == "negative"
    assert "not good" in explanation.words[0].text
    assert sum(explanation.parts().values()) == pytest.approx(explanation.score, abs=1e-4)


def test_everyday_subjects_are_concepts():
    assert {"Credit card", "Debt", "Machine learning"} <= set(ConceptIndex.open().titles)
