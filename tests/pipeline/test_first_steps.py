"""What a new user tries first, and must not get a silent wrong answer to."""

import json

import numpy as np
import pytest

import spacy_dataless
from spacy_dataless import DatalessError


@pytest.fixture
def component(textcat, glossary_index):
    return textcat(["jazz", "oven"], index=glossary_index).get_pipe("dataless_textcat")


@pytest.mark.parametrize(
    "labels", [{"tea", "bread"}, np.array(["bread", "tea"]), {"bread": 1, "tea": 2}.keys()]
)
def test_labels_in_any_collection(component, labels):
    component.set_labels(labels)
    assert [(type(name), name) for name in component.labels] == [(str, "bread"), (str, "tea")]


def test_labels_from_a_file(component, tmp_path):
    (tmp_path / "labels.txt").write_text("tea\nbread")
    component.set_labels(str(tmp_path / "labels.txt"))
    assert component.labels == ("tea", "bread")


def test_a_list_typed_as_one_label(component, dataless, examples):
    with pytest.raises(DatalessError, match=r"\['tea', 'bread'\]"):
        component.set_labels(["tea, bread"])
    for option in ("--label", "--labels"):
        result = dataless("classify", examples / "headlines.txt", option, "sports,space")
        assert result.exit_code == 1 and "--label" in result.output


def test_a_threshold_that_nothing_uses(dataless, examples, glossary_index):
    command = ["classify", examples / "headlines.txt", "--index", glossary_index]
    command += ["--label", "tea", "--label", "oven", "--threshold", 0.999]
    assert dataless(*command).stderr.count("The threshold has no effect") == 1
    strict = dataless(*command, "--abstain")
    assert "threshold" not in strict.stderr
    assert {json.loads(line)["prediction"] for line in strict.stdout.splitlines()} == {None}


def test_a_data_frame_is_not_read_as_its_column_names(component):
    class Frame:
        columns = ("tea", "bread", "jazz", "oven")

        def __iter__(self):
            return iter(self.columns)

        def __len__(self):
            return 2

        def __contains__(self, name):
            return name in self.columns

    for read in (
        component.predict_texts,
        component.set_labels,
        lambda frame: spacy_dataless.train(frame, ["tea", "jazz"]),
    ):
        with pytest.raises(DatalessError, match="one column"):
            read(Frame())


@pytest.mark.parametrize("bad", [None, 1.5, b"tea", ["tea"]])
def test_a_text_that_is_no_string_is_named_by_its_position(component, bad):
    with pytest.raises(DatalessError, match=f"Text number 4500 is a {type(bad).__name__}"):
        component.predict_texts(["tea"] * 4500 + [bad])
