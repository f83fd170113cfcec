import json

import numpy as np
import pytest

from spacy_dataless import DatalessError, DatalessWarning
from spacy_dataless.answers.asking import ask
from spacy_dataless.answers.choices import Answer, Choices
from spacy_dataless.answers.log import AnswerLog, Item
from spacy_dataless.answers.oracles import as_oracle
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.training.documents import labelled

NAMES = ["Tea", "Bread", "Cars > Vans"]
ITEMS = [Item((text,), f"Document {n}") for n, text in enumerate(["one", "two", "three"])]


def choices(names=NAMES, **mode):
    return Choices(LabelSet(names, mode.get("fallback")), Mode(**mode))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.jsonl"


def answers(path, function, items=ITEMS, names=NAMES, purpose=None):
    entries = ask(as_oracle(function), items, choices(names), AnswerLog(path), purpose)
    return [entry.answer for entry in entries]


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def never(texts):
    raise AssertionError(f"asked about {texts}")


def all_tea(texts):
    return ["tea"] * len(texts)


@pytest.mark.parametrize(
    ("reply", "mode", "expected"),
    [
        (" tea ", {}, Answer(("Tea",))),
        (np.str_("Tea"), {}, Answer(("Tea",))),
        (["cars", "cars > vans"], {}, Answer(("Cars > Vans",))),
        ({"tea", "bread"}, {"exclusive_classes": False}, Answer(("Bread", "Tea"))),
        ([], {"exclusive_classes": False}, Answer(())),
        ([], {"abstain": True}, Answer(())),
        ("other", {"fallback": "Other"}, Answer(("Other",))),
        ({"tea": np.float32(0.25), "cars": 1}, {}, Answer(("Tea",), {"Tea": 0.25})),
        ({"tea": 0.25}, {"abstain": True}, Answer((), {"Tea": 0.25})),
        (
            {"tea": 0.5, "bread": 0.4},
            {"exclusive_classes": False},
            Answer(("Tea",), {"Tea": 0.5, "Bread": 0.4}),
        ),
        *[(reply, {}, None) for reply in (None, "", [], {}, {"tea": 0}, float("nan"))],
    ],
)
def test_replies_take_one_form(reply, mode, expected):
    assert choices(**mode).read(reply, "here") == expected


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("Tee", "not in the label set.*'Tea'"),
        ("Cars", "has labels under it"),
        (["Tea", "Bread"], "classes are exclusive"),
        ({"Tea": -3.2}, "scores from 0 to 1"),
        ({"Tea": float("nan")}, "scores from 0 to 1"),
        ({"label": "Tea"}, "scores from 0 to 1"),
        ([("Tea", 0.5)], "An answer is a label"),
    ],
)
def test_bad_replies_are_named(reply, message):
    with pytest.raises(DatalessError, match=f"here: .*{message}"):
        choices().read(reply, "here")


def test_the_file_is_examples_and_a_rerun_asks_nothing(path):
    items = [ITEMS[0]._replace(id="007"), *ITEMS[1:], ITEMS[1]]
    scores = {"Tea": 0.3, "Bread": 0.4}
    first = answers(path, lambda texts: ["tea", None, scores], items)
    assert first == [Answer(("Tea",)), None, Answer(("Bread",), scores), None]
    assert rows(path)[:2] == [
        {"oracle": "<lambda>", "id": "007", "label": "Tea", "text": "one"},
        {"oracle": "<lambda>", "place": "Document 1", "label": None, "text": "two"},
    ]
    assert answers(path, never, items) == first
    assert [(each.texts, each.labels, each.scores) for each in labelled(path, ["text"])] == [
        (("one",), ("Tea",), None),
        (("three",), ("Bread",), scores),
    ]


@pytest.mark.parametrize("name", ["[bug]", "a#b", "N/A", "tea; milk", "1.0"])
def test_a_label_with_signs_in_it_is_read_back_as_it_was(path, name):
    first = answers(path, lambda texts: [name] * len(texts), names=[name, "Bread"])
    assert answers(path, never, names=[name, "Bread"]) == first == [Answer((name,))] * 3


def test_a_corrected_label_overrules_the_scores(path):
    answers(path, lambda texts: [{"Tea": 0.9, "Bread": 0.1}], ITEMS[:1])
    path.write_text(path.read_text().replace('"label":"Tea"', '"label":"Bread"').strip())
    assert answers(path, all_tea)[0] == Answer(("Bread",))
    assert [each.scores for each in labelled(path, ["text"])] == [None] * 3


def test_an_audits_rows_are_no_examples(path):
    answers(path, all_tea, ITEMS[:2], purpose="audit")
    answers(path, all_tea, ITEMS[2:])
    assert [each.texts for each in labelled(path, ["text"])] == [("three",)]


def test_answers_before_a_crash_are_kept(path):
    def crashing(texts):
        yield "tea"
        assert len(rows(path)) == 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        answers(path, crashing)
    assert [each.labels for each in answers(path, lambda texts: ["bread"] * 2)] == [
        ("Tea",),
        ("Bread",),
        ("Bread",),
    ]


def test_a_file_cut_at_any_byte_is_resumed(path):
    items = [Item(("thé\u2028☕",), "a"), Item(("}\n{",), "b")]
    answers(path, all_tea, items)
    whole = path.read_bytes()
    for size in range(1, len(whole)):
        path.write_bytes(whole[:size])
        if b"\n" in whole[size - 1 : size + 1]:
            answers(path, all_tea, items)
        else:
            with pytest.warns(DatalessWarning, match="cut short"):
                answers(path, all_tea, items)
        assert path.read_bytes().strip() == whole.strip()


@pytest.mark.parametrize("end", [b'"scores":{"Tea":0.', b'"id":-', b'"text":"a"}\0\0'])
def test_a_row_cut_within_a_number_or_ending_in_zeros_is_dropped(path, end):
    answers(path, all_tea)
    whole = path.read_bytes()
    path.write_bytes(whole + b'{"oracle":"x",' + end)
    with pytest.warns(DatalessWarning, match="cut short"):
        answers(path, never)
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("old", "new"), [('"Tea","text":"three"', 'Bread,"text":"three"'), ('"three"}', '"three"},')]
)
def test_a_slip_in_editing_the_last_line_is_not_dropped(path, old, new):
    answers(path, all_tea)
    edited = path.read_text().strip().replace(old, new)
    path.write_text(edited)
    with pytest.raises(DatalessError, match="line 3: not a valid JSON row"):
        answers(path, never)
    assert path.read_text() == edited


def test_an_unknown_label_loses_no_answer(path):
    with pytest.raises(DatalessError, match=r"Document 1: the label 'jam'.*kept in"):
        answers(path, lambda texts: ["tea", "jam", "bread"])
    assert [row["label"] for row in rows(path)] == ["Tea", None, "Bread"]
    assert answers(path, never, names=[*NAMES, "Jam"])[1] == Answer(("Jam",))


@pytest.mark.parametrize(("count", "word"), [(2, "few"), (4, "many")])
def test_a_wrong_count_is_kept_but_not_used(path, count, word):
    with pytest.raises(DatalessError, match=f"too {word} answers for 3 texts"):
        answers(path, lambda texts: ["bread"] * count)
    assert rows(path)[0]["replies"] == ["bread"] * count
    assert answers(path, all_tea) == [Answer(("Tea",))] * 3
    with pytest.raises(DatalessError, match=f"too {word} answers"):
        answers(None, lambda texts: iter(["bread"] * count))


@pytest.mark.parametrize("content", ['{"text": "mine", "label": "Tea"}\n', "notes", '{"text": "cu'])
def test_another_file_is_left_alone(path, content):
    path.write_text(content)
    with pytest.raises(DatalessError, match="not an answers file"):
        answers(path, never)
    assert path.read_text() == content


def test_mistakes_are_found_before_asking(path):
    with pytest.raises(DatalessError, match=r"must be a \.jsonl file"):
        answers(path.with_suffix(".csv"), never)
    path.touch()
    with pytest.raises(DatalessError, match="Cannot write the answers"):
        answers(path / "below.jsonl", never)
    with pytest.raises(DatalessError, match="one answer for each"):
        answers(None, lambda texts: "tea")
