import pytest

from spacy_dataless import DatalessError
from spacy_dataless.labels import MANY_CLASSES, MAX_DEPTH, MAX_LABELS, LabelSet


def test_names_keep_their_order_and_parents_are_implied():
    labels = LabelSet(["sport", "science > space", "science > biology"], fallback="other")
    assert labels.names == ("sport", "science > space", "science > biology", "science", "other")
    assert labels.class_names == ("science > biology", "science > space", "sport")


def test_descriptions_and_negative_keywords():
    labels = LabelSet({"C17": "cardiology", "Apple": ["-fruit"], "cold": ["-5 degrees"], "x": None})
    assert labels.to_mapping() == {
        "C17": ["cardiology"],
        "Apple": ["Apple", "-fruit"],
        "cold": ["-5 degrees"],
        "x": ["x"],
    }
    assert LabelSet({"cold": ["-5 degrees"]}).classes[0].negatives == ()


def test_a_bare_angle_bracket_does_not_nest():
    assert LabelSet([">50K", "a>b"]).names == (">50K", "a>b")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "no labels"),
        (None, "no labels"),
        ("sports,business", "list or a mapping"),
        (3, "list or a mapping"),
        (["a", "b", "a"], "'a' is repeated"),
        (["a > b", "a  >  b"], "repeated"),
        (["a", 7], "must be a string"),
        (["a", " "], "not empty"),
        ({"a": 3}, "string or a list of keywords"),
        ({"a": {"b": "c"}}, "flat names"),
        (["a", "?!"], "'\\?!' has no word"),
        (["a >  > b"], "none of them empty"),
        ([" > ".join("a" * (MAX_DEPTH + 1))], "at most 12 levels"),
        ([f"l{number}" for number in range(MAX_LABELS + 1)], "limit is 100,000"),
        ({"a": "word " * 30_000}, "limit of 100,000"),
    ],
)
def test_mistakes_name_the_cause(labels, message):
    with pytest.raises(DatalessError, match=message):
        LabelSet(labels)


def test_a_users_spelling_of_a_label_is_resolved():
    labels = LabelSet(["Sports", "IT", "it"])
    assert labels.resolve(" sports", "here") == "Sports"
    assert labels.resolve("it", "here") == "it"
    with pytest.raises(DatalessError, match=r"here: the label 'sprots' .* 'Sports'"):
        labels.resolve("sprots", "here")


def test_a_long_list_has_no_complements():
    pair = ["residential", "nonresidential"]
    assert LabelSet(pair).fallback == "nonresidential"
    assert LabelSet([*pair, *(f"l{number}" for number in range(MANY_CLASSES))]).fallback is None


def test_leaf_names_are_the_classes_and_then_the_fallback():
    assert LabelSet(["b > y", "other", "a"]).leaf_names == ("a", "b > y", "other")
    assert LabelSet(["b > y", "a"]).leaf_names == ("a", "b > y")
