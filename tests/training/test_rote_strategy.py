import pytest
import spacy
import srsly

from spacy_dataless import DatalessError, train

VIEWS = ["sender", "subject"]
EXAMPLES = [
    {"sender": "ann", "subject": "invoice", "label": "a"},
    {"sender": "cy", "subject": "party", "label": "b"},
]
CORPUS = [
    {"sender": "Ann ", "subject": "receipt"},
    {"sender": "bo", "subject": "receipt"},
    {"sender": "bo", "subject": "refund"},
    {"sender": "di", "subject": "party"},
    {"sender": "di", "subject": None},
    {"sender": "ed", "subject": "lost keys"},
]
BOUND = sum(size / 8 * (1 - size / 8) ** 2 for size in (4, 3, 1))


def fit(examples=EXAMPLES, views=VIEWS, **settings):
    return train(
        CORPUS, examples=examples, views=views, strategy="rote", representation="words", **settings
    )


def test_labels_spread_along_chains_of_values(tmp_path):
    fit().to_disk(tmp_path)
    component = spacy.load(tmp_path).get_pipe("dataless_nb")
    record = component.record
    assert record["rounds"][0]["taken"] == {"a": 3, "b": 2}
    assert (record["components"], record["conflicts"]) == (3, 0)
    assert record["error_bound"] == pytest.approx(BOUND, abs=1e-4)
    found = component.classifier.predict(
        {"sender": ["new", "di", "new"], "subject": ["refund", "", "new"]}
    )
    assert [verdict["label"] for verdict in found.verdicts()] == ["a", "b", None]


def test_conflicts_are_counted_and_ties_spread_nothing():
    examples = [*EXAMPLES, {"sender": "bo", "subject": "refund", "label": "b"}]
    record = fit(examples).get_pipe("dataless_nb").record
    assert record["conflicts"] == 1 and record["rounds"][0]["taken"] == {"a": 0, "b": 2}


def test_the_command_reports_the_bound(dataless, tmp_path):
    srsly.write_jsonl(tmp_path / "mail.jsonl", CORPUS)
    srsly.write_jsonl(tmp_path / "examples.jsonl", EXAMPLES)
    arguments = [
        tmp_path / "mail.jsonl",
        tmp_path / "model",
        "--examples",
        tmp_path / "examples.jsonl",
    ]
    options = ["--strategy=rote", "--view=sender", "--view=subject"]
    result = dataless("train", *arguments, *options)
    assert f"error bound is {BOUND:.3f}" in result.output


@pytest.mark.parametrize(
    "settings",
    [
        {"views": None, "examples": [("x", "a"), ("y", "b")]},
        {"views": [*VIEWS, "day"]},
        {"examples": None, "labels": ["a", "b"]},
    ],
)
def test_it_needs_two_views_and_examples(settings):
    with pytest.raises(DatalessError, match="two views, and examples"):
        fit(**settings)
