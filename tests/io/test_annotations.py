"""Gold labels as other tools export them."""

import csv
import io

import numpy as np
import pytest

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import source_batches
from spacy_dataless.io.gold import comparable, gold_cats, gold_labels
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode

SEVERAL = Mode(exclusive_classes=False)


def batch_of(source, column=None):
    if isinstance(source, list):
        source = [row if "data" in row else {"text": "a text", **row} for row in source]
    [batch] = Corpus(source, label_column=column).batches()
    return batch


def gold(source, labels=None, mode=None, column=None):
    return gold_labels(batch_of(source, column), labels and LabelSet(labels), mode)


@pytest.mark.parametrize(
    "cell",
    [
        *["a#b", "[a, b]", "['a' 'b']", "['a'\n 'b']", "('a', 'b')", "{a,b}", 'c("a", "b")'],
        *['{"choices": ["a", "b"]}', {"choices": ["a", "b"]}, "{'choices': ['a', 'b']}"],
        *[[{"name": "a"}, {"name": "b"}], np.array(["a", "b"]), {"a", "b"}],
    ],
)
@pytest.mark.parametrize("column", ["label", "labels"])
def test_a_list_in_any_spelling_is_two_labels(column, cell):
    assert gold([{column: cell}]) == [("a", "b")]


def test_a_labels_own_name_is_never_split():
    cells = ["C#", "issue #12", "C##Java", "[a]", "[a, b]"]
    assert gold([{"label": own} for own in cells]) == [
        *[("C#",), ("issue #12",), ("C#", "Java"), ("a",), ("a", "b")]
    ]
    names = ["FOOD#PRICE", "[new]", "x, y", "p", "q"]
    rows = [{"label": own} for own in (*names[:3], "p; q", "[p]")]
    assert gold(rows, names) == [("FOOD#PRICE",), ("[new]",), ("x, y",), ("p", "q"), ("p",)]
    assert gold([{"oracle": "a person", "label": "FOOD#PRICE"}]) == [("FOOD#PRICE",)]


def test_prodigy():
    binary = [{"label": "bug", "answer": answer} for answer in ("accept", "reject", "ignore")]
    assert gold_cats(batch_of(binary)) == [{"bug": 1}, {"bug": 0}, None]
    for labels, mode, rejected in [
        (None, None, ()),
        (["bug"], Mode(), ()),
        (["bug", "not bug"], SEVERAL, ()),
        (["bug", "idea"], Mode(), ("idea",)),
        (["bug", "idea"], SEVERAL, None),
        (["bug", "idea", "praise"], Mode(), None),
    ]:
        assert gold(binary, labels, mode) == [("bug",), rejected, None]
    choices = [{"accept": ["a", "b"], "answer": own} for own in ("accept", "reject", "ignore")]
    choices += [{"accept": [], "answer": own} for own in ("accept", "reject")]
    assert gold(choices, ["a", "b", "c"], SEVERAL) == [("a", "b"), None, None, (), None]
    assert gold([{"label": "bug", "answer": "Restart it"}]) == [("bug",)]


def test_a_retyped_rejection_is_never_gold():
    rows = [{"label": "bug", "answer": answer} for answer in ("Reject ", "ACCEPT", "skip")]
    assert gold_cats(batch_of(rows[:2])) == [{"bug": 0}, {"bug": 1}]
    with pytest.raises(DatalessError, match=r"Row 2.*'skip'.*--label-column"):
        gold(rows)
    assert gold(rows, column="label") == [("bug",)] * 3


def test_a_mark_for_a_gap_is_no_label(saved):
    rows = [{"label": cell} for cell in ("NA", "nan", "#N/A", "NULL", "a")]
    assert gold(rows, ["a", "b"]) == [None, None, None, None, ("a",)]
    assert gold(rows, ["a", "NA"]) == gold(rows) == [("NA",), None, None, None, ("a",)]
    path = saved("a.csv", "text,a,b\nx y,1,0\nx y,NA,1\n")
    assert gold(path, ["a", "b"], SEVERAL) == [("a",), ("b",)]


def test_columns_under_one_heading_all_give_labels(saved):
    path = saved("a.csv", "text,Labels,Labels\nx y,a,b\nx y,a,\nx y,,\n")
    assert gold(path) == gold(path, column="labels") == [("a", "b"), ("a",), None]


def test_an_annotators_number_is_no_mark():
    assert gold([{"annotation_id": 5, "annotator": 1, "reviewed": 0}]) == [None]


def annotation(*choices, question="topic", **more):
    result = {"from_name": question, "type": "choices", "value": {"choices": list(choices)}}
    return {"result": [result], **more}


def task(*annotations):
    guess = [annotation("guess")]
    return {"data": {"text": "a text"}, "annotations": list(annotations), "predictions": guess}


def test_label_studio():
    tree = {"result": [{"from_name": "topic", "value": {"taxonomy": [["a", "x"]]}}]}
    tasks = [
        task(annotation("a", "b")),
        task(),
        task(annotation("a", was_cancelled=True)),
        task(annotation("a"), annotation("b"), annotation("b")),
        task(annotation("a", ground_truth=True), annotation("b"), annotation("b")),
        task(tree),
    ]
    assert gold(tasks) == [("a", "b"), None, None, ("b",), ("a",), ("a > x",)]
    with pytest.warns(DatalessWarning, match="disagree"):
        assert gold([task(annotation("a"), annotation("b"))]) == [None]
    both = [
        task({"result": annotation("a")["result"] + annotation("sad", question="mood")["result"]})
    ]
    with pytest.raises(DatalessError, match=r"'topic', 'mood'.*--label-column"):
        gold(both)
    assert gold(both, column="mood") == [("sad",)]


def test_doccano_and_fasttext(saved):
    rows = [{"id": 1, "label": own, "Comments": []} for own in (["a"], [])]
    assert gold(rows) == gold(rows, ["a", "b"], SEVERAL) == [("a",), None]
    path = saved("a.txt", "__label__a One\nTwo __label__a __label__b\nThree\n")
    assert (
        gold(path) == gold(saved("in/a.txt", path.read_text()).parent) == [("a",), ("a", "b"), None]
    )


def test_a_column_for_each_label(saved):
    path = saved(
        "a.csv", "id,text,spam,rude,seen\n1,a b,1,0,1\n0,c d,x,,0\n1,e f,,,0\n1,g h,0,0,1\n"
    )
    expected = [("spam",), ("spam",), None, ()]
    assert gold(path, ["spam", "rude"], SEVERAL) == gold(path, column=["spam", "rude"]) == expected
    assert gold(path, ["spam", "letters"], Mode())[3] == ("letters",)
    assert gold(path, ["tea", "bread"], Mode()) == [None] * 4
    assert gold([{"price": 12.5}], ["price", "quality"]) == [None]
    with pytest.raises(DatalessError, match=r"line 2.*1, 0"):
        gold(path, column=["spam", "text"])
    with pytest.raises(DatalessError, match="no column named 'topic'"):
        gold(path, column="topic")
    assert gold([{"meta": {"team": "a"}, "label": "b"}], column="meta.team") == [("a",)]


def test_a_folder_for_each_class(saved, tmp_path):
    for name in ("loose.txt", "train/Tea/1.txt", "train/bread/cur/2"):
        saved(name, "a text")
    assert gold(tmp_path / "train") == [("Tea",), ("bread",)]
    assert gold(tmp_path, ["tea", "bread"]) == [None, ("Tea",), ("bread",)]
    assert gold(tmp_path, ["cars", "boats"]) == [None] * 3


def test_a_label_that_cats_leave_out_is_unknown():
    batch = batch_of(
        [{"cats": {"a": 1}}, {"cats": {"a": 1, "b": 0}}, {"cats": {"b": 0}}, {"labels": ["a"]}]
    )
    assert comparable(batch, [("a", "b")] * 4, LabelSet(["a", "b"]), SEVERAL) == (
        [("a",), ("a",), (), ("a",)],
        [("a",), ("a", "b"), ("b",), ("a", "b")],
    )


def test_examples_need_not_have_the_corpus_columns(saved):
    paths = [
        saved("a.csv", "subject,body,team\nHi,there,a\n"),
        saved("b.csv", "text,label\nHo,b\n"),
    ]
    batches = list(Corpus.of_examples(paths, ["subject", "body"], "team").batches())
    found = [(own.texts, gold_labels(own)) for own in batches]
    assert found == [(["Hi\nthere"], [("a",)]), (["Ho"], [("b",)])]


def test_no_header_becomes_an_example_in_python(saved):
    with saved("a.csv", "text,label\nHot tea,drinks\n").open() as file:
        upload = io.BytesIO(b"text;label\nHot tea;drinks\n")
        upload.name = "not on the disk.csv"
        for source in (
            *(file, upload, io.StringIO("text,label\nHot tea,drinks\n")),
            [["text", "label"], ["Hot tea", "drinks"]],
            csv.reader(["id,label,text", "", "1,drinks,Hot tea"]),
        ):
            [batch] = source_batches(source, ["text"])
            assert (batch.texts, gold_labels(batch)) == (["Hot tea"], [("drinks",)])


def test_a_stray_value_does_not_cost_a_labels_column(saved):
    path = saved("a.csv", "text,spam,rude\n" + "a b,1,0\n" * 9 + "c d,9,0\n")
    with pytest.raises(DatalessError, match="line 11"):
        gold(path, ["spam", "rude"], SEVERAL)


def test_a_folder_matches_its_label_however_its_accents_are_stored(saved, tmp_path):
    saved("cafe\u0301/1.txt", "a text")
    [(name,)] = gold(tmp_path, ["café", "tea"])
    assert LabelSet(["café", "tea"]).find(name) == "café"


def test_the_labels_column_is_no_rival_for_the_text(saved):
    assert batch_of(saved("a.csv", "note,team\nHot tea,drinks\n"), "Team").texts == ["Hot tea"]


def test_a_label_named_text_makes_no_header():
    [batch] = source_batches([("Call me", "text")], ["text"])
    assert (batch.texts, gold_labels(batch)) == (["Call me"], [("text",)])


def test_a_lone_column_of_numbers_is_no_text():
    frame = pytest.importorskip("pandas").DataFrame({"id": [1], "text": ["Hot tea"]})
    with pytest.raises(DatalessError, match="no column named 'text'"):
        batch_of(frame.set_index("text"))
