import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.gold import gold_labels


def labels_of(row):
    return gold_labels(Batch.of_rows([{"text": "a", **row}], "posts, line ", [7]))[0]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({}, None),
        ({"label": " ", "labels": "", "cats": {}}, None),
        ({"label": float("nan")}, None),
        ({"Label": "a, b", "labels": ["c"]}, ("a, b",)),
        ({"label": 0}, ("0",)),
        ({"label": 3.0}, ("3",)),
        ({"label": "[draft]"}, ("[draft]",)),
        ({"label": None, "labels": ["a", 2, "a"], "cats": {"c": 1}}, ("a", "2")),
        ({"labels": [], "cats": {"c": 1}}, ()),
        ({"labels": "[]"}, ()),
        ({"labels": "['a', 'b']"}, ("a", "b")),
        ({"labels": "a, b"}, ("a", "b")),
        ({"labels": "a, b; c"}, ("a, b", "c")),
        ({"cats": {"a": 0.5, "b": 0.49, "c": True}}, ("a", "c")),
        ({"cats": '{"a": 0}'}, ()),
        ({"cats": {"a": 0.9}, "prediction": None}, None),
    ],
)
def test_gold_labels(row, expected):
    assert labels_of(row) == expected


@pytest.mark.parametrize("row", [{"label": {"a": 1}}, {"labels": [["a"]]}, {"cats": "tabby"}])
def test_bad_labels_name_their_row(row):
    with pytest.raises(DatalessError, match="posts, line 7"):
        labels_of(row)
