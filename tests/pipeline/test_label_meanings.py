"""Labels mean what they say: negations, catch-alls, lone labels, numbers and letters."""

import pytest
import spacy

from spacy_dataless import DatalessError, train
from spacy_dataless.labels import Label, LabelSet

MATCH, EGGS = "The striker scored twice in the football match.", "Whisk the eggs."


@pytest.mark.parametrize("negation", ["not sports", "non-sports", "Not_Sport", "not about sports"])
def test_a_negation_is_the_complement(textcat, verdict, negation):
    nlp = textcat([negation, "sports"])
    assert [verdict(nlp, text)["label"] for text in (MATCH, EGGS, "")] == [
        "sports",
        *[negation] * 2,
    ]
    assert sum(nlp(MATCH).cats.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "labels",
    [
        ["sports", "unrelated to sports"],
        ["sports", "sports-unrelated"],
        ["sports", "anything but sports"],
        ["sports", "other than sports"],
        ["sports", "not sports related"],
        ["Sports", "NotSports"],
        ["is_sports", "is_not_sports"],
        ["technology", "non-technologies"],
        ["profit", "non\u2011profit"],
        ["works", "doesn't work"],
        ["体育", "非体育"],
        {"spam": "junk mail", "not spam": "any mail that is not junk"},
        {"sports": "football", "not sports": ["not football", "not tennis"]},
    ],
    ids=str,
)
def test_a_negation_however_it_is_written(labels):
    label, negation = labels
    assert LabelSet(labels).complements == {negation: label}


def test_a_text_that_denies_the_label_gets_its_negation(textcat, verdict):
    nlp = textcat(["urgent", "not urgent"])
    assert verdict(nlp, "This is urgent")["label"] == "urgent"
    for text in ("This is not urgent", "It isn't urgent"):
        assert verdict(nlp, text)["label"] == "not urgent"


def test_each_negation_has_its_own_complement_among_several_labels(textcat):
    nlp = textcat(["sports", "not sports", "cooking", "no cooking"], exclusive_classes=False)
    cats = nlp(MATCH).cats
    assert cats["not sports"] == pytest.approx(1 - cats["sports"]) and cats["sports"] > 0.5
    assert cats["no cooking"] == pytest.approx(1 - cats["cooking"]) and cats["cooking"] < 0.5
    for name in ("not sports", "no cooking"):
        explanation = nlp.get_pipe("dataless_textcat").explain(MATCH, name)
        assert (explanation.score > 0) == (cats[name] > 0.5)


def test_a_negation_without_its_opposite_is_a_topic():
    labels = LabelSet(["non-compete", "not working", "notable", "able"])
    assert (labels.fallback, labels.complements) == (None, {})
    assert not LabelSet(["C", "not C#", "not C++", "table", "notable"]).complements
    assert not LabelSet({"fiction": "novels", "non-fiction": "history, memoirs"}).complements
    with pytest.raises(DatalessError, match="List what it negates"):
        LabelSet(["not sports"])


@pytest.mark.parametrize("name", ["other", "None", "neutral", "Miscellaneous", "N/A", "Sonstiges"])
def test_a_catch_all_takes_what_fits_no_other_label(textcat, verdict, name):
    nlp = textcat(["sports", "space", name])
    assert [verdict(nlp, text)["label"] for text in (MATCH, EGGS)] == ["sports", name]


@pytest.mark.parametrize(
    ("labels", "fallback"),
    [
        ({"a": "art", "other": "weather and travel"}, None),
        ({"a": "art", "other": "anything else that comes in"}, "other"),
        ({"a": "art", "C9": "other"}, "C9"),
        (["art", "neutral", "other"], "other"),
        (["art", "other services"], None),
        (["art", "general surgery", "rest", "unknown caller"], None),
        (["art", "Other (please specify)"], "Other (please specify)"),
        (["art", "99 - Other/Unknown"], "99 - Other/Unknown"),
        (["art", "General & Misc."], "General & Misc."),
        (["art", "[other]"], "[other]"),
        (["art", "NoneOfTheAbove"], "NoneOfTheAbove"),
        (["art", "अन्य"], "अन्य"),
        (["relevant", "irrelevant"], "irrelevant"),
    ],
)
def test_a_description_decides_what_is_a_catch_all(labels, fallback):
    assert LabelSet(labels).fallback == fallback


def test_a_nested_catch_all_takes_the_rest_of_its_parent(textcat, verdict):
    nlp = textcat(["sports > tennis", "sports > other", "cooking > baking", "cooking > other"])
    assert verdict(nlp, "A sport for athletes")["label"] == "sports > other"
    assert verdict(nlp, "Tennis at Wimbledon")["label"] == "sports > tennis"


def test_a_lone_label_can_score_low(textcat, verdict, news, tmp_path):
    textcat(["sports"]).to_disk(tmp_path)
    for nlp in (spacy.load(tmp_path), train([row["text"] for row in news], ["sports"])):
        assert nlp(EGGS).cats["sports"] < 0.3 < 0.7 < nlp(MATCH).cats["sports"]
        assert verdict(nlp, EGGS)["label"] is None


@pytest.mark.parametrize(
    ("labels", "text"),
    [
        (["type 1 diabetes", "type 2 diabetes"], "In 2 towns, 2 in 100 had type 1 diabetes."),
        (["vitamin D", "vitamin A"], "A walk a day gives a body its vitamin D."),
        (["vitamin A", "vitamin D"], "I'd say Dr D. meant vitamin A."),
        (["2 bedroom", "3 bedroom"], "A 2-bedroom flat on floor 3, for 3 years."),
        (["iPhone 12", "iPhone 13"], "On 13 May my iPhone 12 broke."),
        (["iOS 16.2", "iOS 16.1"], "1 user with 1 phone, on iOS 16.2."),
    ],
)
@pytest.mark.parametrize("representation", ["esa", "words"])
def test_a_number_or_a_letter_counts_only_beside_its_word(textcat, labels, text, representation):
    assert textcat(labels, representation=representation)(text).cats[labels[0]] > 0.7


@pytest.mark.parametrize(("right", "wrong"), [("tier 2", "tier 1"), ("plan B", "plan A")])
def test_a_number_or_a_letter_sets_parents_apart(textcat, right, wrong):
    nlp = textcat([f"{right} > billing", f"{wrong} > billing"])
    assert nlp(f"A bill for 1 user on {right}.").cats[right] > 0.7


def test_a_negative_number_counts_only_beside_its_word(textcat):
    nlp = textcat({"a": "diabetes, -type 2", "b": "diabetes"}, representation="words")
    assert nlp("Diabetes in 2 towns").cats["a"] == pytest.approx(0.5)
    assert nlp("Diabetes of type 2").cats["a"] < 0.3


@pytest.mark.parametrize(
    ("description", "keywords", "negatives"),
    [
        ("iPhone, Mac, -fruit", ("iPhone, Mac",), ("fruit",)),
        ("-apple pie; iPhone", ("iPhone",), ("apple pie",)),
        ("iPhone -fruit -pie Mac", ("iPhone Mac",), ("fruit", "pie")),
        (
            ["e-mail - web", "-5 degrees", "-junk mail"],
            ("e-mail - web", "-5 degrees"),
            ("junk mail",),
        ),
    ],
)
def test_a_negative_keyword_within_a_string(description, keywords, negatives):
    label = Label.parse("Apple", description)
    assert (label.keywords, label.negatives) == (keywords, negatives)


@pytest.mark.parametrize(
    "text",
    [
        "Die Bank hat den Markt nicht mit dem Sport verwechselt.",
        "Le sport est une affaire de la banque et des clubs.",
        "Новый iPhone вышел в продажу.",
    ],
)
def test_a_text_in_another_language_gets_no_label(textcat, verdict, text):
    nlp = textcat(["sports", "business"])
    assert verdict(nlp, text)["label"] is None
    assert verdict(nlp, "The Tour de France and La Liga are on TV.")["label"] == "sports"


@pytest.mark.parametrize(
    "wording", ["Customer support - {name}", "This text is about {name}.", "C{number}_{name}"]
)
def test_what_all_labels_share_changes_no_score(textcat, wording):
    names, texts = ["sports", "cooking", "spam"], [MATCH, "Customer support sold me a C4 stew"]
    worded = {name: wording.format(name=name, number=n) for n, name in enumerate(names, 2)}
    plain, found = (textcat(own).pipeline[0][1].predict_texts(texts) for own in (names, worded))
    assert found == pytest.approx(plain, abs=1e-5)


def test_codes_stay_where_nothing_else_sets_the_labels_apart(textcat, verdict):
    nlp = textcat(["mp3 player", "mp4 player"])
    assert verdict(nlp, "it will not open my mp4")["label"] == "mp4 player"
