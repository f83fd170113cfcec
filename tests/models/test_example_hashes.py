import spacy

import spacy_dataless
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.example_hashes import ExampleHashes, text_hash


def test_a_trip_through_a_spreadsheet_keeps_the_hash():
    long = "word " * 10_000
    assert text_hash(["=One\r\ntwo "]) == text_hash(["'=one\ntwo"])
    assert text_hash([long]) == text_hash([long[:30_000]])
    assert text_hash(["one", "two"]) != text_hash(["one two", ""])
    assert text_hash(["order 1"]) != text_hash(["order 2"])


def test_the_later_of_two_copies_counts():
    hashes = ExampleHashes.of([(["x"], ["a"]), (["X"], ["B"])], LabelSet(["a", "b"]))
    assert hashes.find([["y", "x"]]) == {1: ("b",)}


def test_a_saved_model_knows_its_examples_and_holds_no_text(kitchen_texts, tmp_path):
    examples = [("Zorblax tea and cake.", ["drinks", "baking"]), ("A red car.", [])]
    spacy_dataless.train(
        kitchen_texts, ["drinks", "baking"], examples=examples, exclusive_classes=False, processes=1
    ).to_disk(tmp_path / "model")
    known = spacy.load(tmp_path / "model").get_pipe("dataless_nb").classifier.examples
    texts = [kitchen_texts[0], "A red car.", "Zorblax tea and cake."]
    assert known.find([texts]) == {1: (), 2: ("baking", "drinks")}
    files = list((tmp_path / "model" / "dataless_nb").iterdir())
    assert not any(b"orblax" in file.read_bytes() for file in files)
