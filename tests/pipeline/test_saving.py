"""Labels and settings through spaCy's config, and overrides on loading."""

from importlib.metadata import version

import pytest
import spacy

import spacy_dataless
from spacy_dataless import DatalessError
from spacy_dataless.index import concepts as index_module

AWKWARD = ["US$ prices", "50% off", "a=b", "Re: billing", "#help", "rec.autos", "Économie", "@me"]
NAME = "dataless_textcat"


def reloaded(nlp, folder, **overrides):
    nlp.to_disk(folder)
    return spacy.load(folder, config={"components": {nlp.pipe_names[-1]: overrides}})


def test_awkward_labels_survive_two_saves(textcat, tmp_path):
    nlp = textcat(None, representation="words")
    nlp.get_pipe(NAME).set_labels(dict.fromkeys(AWKWARD) | {"money": ["$5", "${x}"]})
    twice = reloaded(reloaded(nlp, tmp_path / "one"), tmp_path / "two")
    assert twice.get_pipe(NAME).labels == (*AWKWARD, "money")
    assert twice("billing help, 5").cats == nlp("billing help, 5").cats


@pytest.mark.parametrize("name", AWKWARD[:-1])
@pytest.mark.parametrize("as_mapping", [False, True])
def test_labels_in_the_config_survive_or_are_refused_at_once(textcat, tmp_path, name, as_mapping):
    labels = {name: "billing", "z": "zoo"} if as_mapping else [name, "z"]
    try:
        nlp = textcat(labels, representation="words")
    except DatalessError as error:
        assert "set_labels" in str(error)
        assert "$" in name or (as_mapping and name in ("a=b", "Re: billing", "#help"))
        return
    twice = reloaded(reloaded(nlp, tmp_path / "one"), tmp_path / "two")
    assert twice("billing").cats == nlp("billing").cats


def test_replaced_labels_are_saved_and_the_old_ones_are_an_override(textcat, tmp_path):
    nlp = textcat(["a", "b"], representation="words")
    nlp.get_pipe(NAME).set_labels(["bread", "tram"])
    assert list(reloaded(nlp, tmp_path)("tea").cats) == ["bread", "tram"]
    assert list(reloaded(nlp, tmp_path, labels=["a", "b"])("tea").cats) == ["a", "b"]


@pytest.mark.parametrize(
    "override",
    [
        {"labels": ["jazz", "bread"]},
        {"exclusive_classes": False},
        {"representation": "words"},
        {"fallback": "other", "threshold": 0.9},
        {"index": None},
    ],
)
def test_an_override_is_honoured(textcat, glossary_index, tmp_path, override):
    config = {"labels": ["tea", "tram"], "index": str(glossary_index)}
    expected = spacy.blank("en")
    expected.add_pipe(NAME, config=config | override)
    loaded, text = (
        reloaded(textcat(**config), tmp_path, **override),
        "Matcha on the tram, a trumpet",
    )
    assert loaded(text).cats == expected(text).cats != textcat(**config)(text).cats
    assert reloaded(loaded, tmp_path)(text).cats == expected(text).cats
    assert len(list(tmp_path.rglob("gaps.bin"))) == ("representation" not in override)


def test_a_trained_model_takes_a_threshold_and_refuses_the_rest(
    glossary_index, kitchen_texts, tmp_path
):
    nlp = spacy_dataless.train(kitchen_texts, ["tea", "bread"], index=glossary_index, abstain=True)
    assert nlp("tea")._.dataless["dataless_nb"]["label"] == "tea"
    strict = reloaded(nlp, tmp_path, threshold=1 - 1e-15)
    assert strict("tea")._.dataless["dataless_nb"]["label"] is None
    with pytest.raises(DatalessError, match="trained with exclusive_classes = True"):
        reloaded(nlp, tmp_path, exclusive_classes=False)


def test_a_later_bundled_index_changes_no_saved_score(
    textcat, glossary_index, tmp_path, monkeypatch
):
    nlp = textcat(["astronomy", "cooking"])
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(index_module, "BUNDLED", glossary_index)
    loaded = spacy.load(tmp_path)
    loaded.get_pipe(NAME).set_labels(["astronomy", "cooking"])
    assert loaded("a comet").cats == spacy.load(tmp_path)("a comet").cats == nlp("a comet").cats


def test_a_component_is_not_saved_over_other_files(textcat, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(DatalessError, match=r"notes\.txt"):
        textcat(["a", "b"], representation="words").get_pipe(NAME).to_disk(tmp_path)


@pytest.mark.parametrize(
    ("given", "saved"),
    [
        (["regex", "spacy-dataless>=0.0.1"], ["regex", "spacy-dataless>={}"]),
        (["spacy-dataless[encoder]==0.1.1"], ["spacy-dataless[encoder]==0.1.1"]),
    ],
)
def test_a_pipeline_asks_for_this_release_or_later_unless_told(textcat, tmp_path, given, saved):
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME, source=textcat(["tea", "tram"], representation="words"))
    nlp.meta["requirements"] = given
    expected = [line.format(version("spacy-dataless")) for line in saved]
    assert reloaded(nlp, tmp_path).meta["requirements"] == expected
