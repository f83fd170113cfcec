"""spaCy's contract, over all three components."""

import copy
import json
import pickle
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import spacy_dataless
from spacy_dataless import DatalessWarning

LABELS = {"drinks": "coffee and tea", "baking": "bread and pastry"}
FACTORIES = ["dataless_esa", "dataless_textcat", "dataless_nb"]
TEXTS = ["", "Hot espresso.", "?!", "The oven baked the dough.", "xqzt", "Matcha, then jazz."]


@pytest.fixture
def index(glossary_index, tmp_path):
    """A copy, to be deleted."""
    return shutil.copytree(glossary_index, tmp_path / "index")


@pytest.fixture
def add(index, kitchen_texts):
    def add_to(nlp, factory, name=None):
        if factory == "dataless_nb":
            return spacy_dataless.train(
                kitchen_texts, LABELS, index=index, nlp=nlp, name=name or factory
            )
        labels = {"labels": LABELS} if factory == "dataless_textcat" else {}
        nlp.add_pipe(factory, name, config={"index": str(index), **labels})
        return nlp

    return add_to


@pytest.fixture(params=FACTORIES)
def nlp(request, add):
    return add(spacy.blank("en"), request.param, "it")


def result(doc):
    if doc.cats:
        return doc.cats, doc._.dataless["it"]
    return doc._.esa.top(8)


def results(nlp, **options):
    found = list(map(result, nlp.pipe(TEXTS, **options)))
    assert found[1] != found[3]
    return found


@pytest.mark.parametrize("batch_size", [1, 2, 1000])
def test_pipe_equals_single_calls(nlp, batch_size):
    assert results(nlp, batch_size=batch_size) == [result(nlp(text)) for text in TEXTS]
    pairs = nlp.pipe(zip(TEXTS, range(9), strict=False), as_tuples=True, batch_size=batch_size)
    assert [context for _, context in pairs] == list(range(len(TEXTS)))


def test_predict_changes_nothing_until_annotations_are_set(nlp):
    component, docs = nlp.get_pipe("it"), list(map(nlp.make_doc, TEXTS))
    predictions = component.predict(docs)
    assert not any(doc.cats or doc.user_data for doc in docs)
    component.set_annotations(docs, predictions)
    assert list(map(result, docs)) == results(nlp)


def test_spans_too_wait_for_set_annotations(textcat):
    nlp = textcat(["tea", "oven"], representation="words", spans="parts")
    component, doc = nlp.get_pipe("dataless_textcat"), nlp.make_doc("tea oven")
    doc.spans["parts"] = [doc[:1], doc[1:]]
    predictions = component.predict([doc])
    assert not doc.user_data
    component.set_annotations([doc], predictions)
    found = [span._.dataless["dataless_textcat"]["label"] for span in doc.spans["parts"]]
    assert found == ["tea", "oven"]


def test_an_excluded_index_is_neither_written_nor_read(nlp, tmp_path):
    component, expected = nlp.get_pipe("it"), results(nlp)
    component.to_disk(tmp_path / "without", exclude=["index"])
    component.to_disk(tmp_path / "with")
    assert not (tmp_path / "without" / "dataless_indexes").exists()
    shutil.rmtree(tmp_path / "with" / "dataless_indexes")
    for folder, exclude in (("without", []), ("with", ["index"])):
        other = spacy.blank("en")
        bare = other.add_pipe(nlp.get_pipe_meta("it").factory, "it")
        bare.from_disk(tmp_path / folder, exclude=exclude)
        assert results(other) == expected
    assert len(component.to_bytes(exclude=["index"])) < len(component.to_bytes())


@pytest.mark.parametrize("on_saving", [False, True])
def test_the_record_and_the_model_can_be_excluded(add, on_saving):
    trained = add(spacy.blank("en"), "dataless_nb").get_pipe("dataless_nb")

    def without(field):
        saved = trained.to_bytes(exclude=[field] if on_saving else [])
        bare = spacy.blank("en").add_pipe("dataless_nb")
        return bare.from_bytes(saved, exclude=[] if on_saving else [field])

    assert (without("record").record, without("record").labels) == (None, trained.labels)
    assert (without("model").record, without("model").labels) == (trained.record, ())


def test_pipe_lets_go_of_each_doc_that_it_has_yielded(nlp):
    stream = nlp.pipe(TEXTS)
    first = weakref.ref(next(stream))
    next(stream)
    assert first() is None


def test_disk_needs_nothing_else_and_can_be_saved_onto_itself(nlp, index, tmp_path):
    expected = results(nlp)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(index)
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    loaded = spacy.load(moved)
    loaded.to_disk(moved)
    assert results(loaded) == results(spacy.load(moved)) == expected


def test_a_component_saves_alone(nlp, tmp_path):
    nlp.get_pipe("it").to_disk(tmp_path / "alone")
    other = spacy.blank("en")
    other.add_pipe(nlp.get_pipe_meta("it").factory, "it").from_disk(tmp_path / "alone")
    assert results(other) == results(nlp)
    assert not (tmp_path / "dataless_indexes").exists()


def test_bytes(nlp, index):
    expected, saved = results(nlp), nlp.to_bytes()
    shutil.rmtree(index)
    assert results(spacy.util.load_model_from_config(nlp.config).from_bytes(saved)) == expected


def test_pickle_and_copy(nlp, index):
    pickled = pickle.dumps(nlp)
    expected = results(nlp)
    shutil.rmtree(index)
    assert results(pickle.loads(pickled)) == results(copy.deepcopy(nlp)) == expected


def test_threads(nlp):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: results(nlp), range(16))) == [results(nlp)] * 16


def test_source(nlp, index, tmp_path):
    expected = results(nlp)
    nlp.to_disk(tmp_path / "source")
    shutil.rmtree(index)
    other = spacy.blank("en")
    other.add_pipe("it", source=spacy.load(tmp_path / "source"))
    other.initialize()
    other.to_disk(tmp_path / "other")
    assert results(other) == results(spacy.load(tmp_path / "other")) == expected


def test_memory_zone_and_the_vocab_stays_small(nlp):
    expected, before = results(nlp), len(nlp.vocab.strings)
    for turn in range(3):
        with nlp.memory_zone():
            assert results(nlp) == expected
            assert len(list(nlp.pipe(f"novel{turn}x{n} coffee" for n in range(50)))) == 50
    assert len(nlp.vocab.strings) == before < 2000


def test_the_error_handler_costs_only_the_bad_doc(nlp):
    class Broken(Doc):
        def to_array(self, _):
            raise RuntimeError("broken")

        text = property(lambda self: self.to_array(None))

    failed = []
    nlp.set_error_handler(lambda name, proc, docs, error: failed.append((name, len(docs))))
    docs = [nlp.make_doc("tea"), Broken(nlp.vocab, ["x"]), nlp.make_doc("oven")]
    assert [doc.text for doc in nlp.pipe(docs)] == ["tea", "oven"]
    assert failed == [("it", 1)]


def test_all_three_in_other_processes(add, tmp_path, python):
    nlp = spacy.blank("en")
    for factory in FACTORIES:
        add(nlp, factory)
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "pickled").write_bytes(pickle.dumps(nlp))
    (tmp_path / "script.py").write_text(f"""
import json, multiprocessing, pickle, spacy

def show(docs):
    print(json.dumps([[doc._.dataless, doc._.esa.top(3)] for doc in docs]))

if __name__ == "__main__":
    show(pickle.load(open("pickled", "rb")).pipe({TEXTS}, n_process=2))
    for method in {{"fork", "spawn"}} & set(multiprocessing.get_all_start_methods()):
        multiprocessing.set_start_method(method, force=True)
        show(spacy.load("saved").pipe({TEXTS}, n_process=2, batch_size=2))
""")
    expected = json.dumps([[doc._.dataless, doc._.esa.top(3)] for doc in nlp.pipe(TEXTS)])
    assert set(python("script.py", cwd=tmp_path).splitlines()) == {expected}
    assert len(list((tmp_path / "saved").rglob("gaps.bin"))) == 1


def test_a_place_in_a_trained_pipeline(add, tmp_path):
    nlp = spacy.blank("en")
    for factory in ("sentencizer", "tagger", "ner", "merge_entities"):
        nlp.add_pipe(factory)
    alone = add(spacy.blank("en"), "dataless_textcat")
    for factory in FACTORIES:
        add(nlp, factory)
    gold = {"tags": ["A", "N"], "entities": [(0, 9, "DRINK")]}
    examples = [Example.from_dict(nlp.make_doc("Green tea"), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(8):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path / "full")
    doc = spacy.load(tmp_path / "full")("Green tea")
    assert [token.text for token in doc] == ["Green tea"]
    assert doc._.dataless["dataless_textcat"]["scores"] == alone("Green tea").cats


def test_two_classifiers_keep_their_own_labels_and_scores(textcat, glossary_index):
    nlp = textcat(LABELS, index=glossary_index)
    nlp.add_pipe("dataless_textcat", "second", config={"labels": ["music", "transport"]})
    source = nlp.make_doc("Coffee and a trumpet")
    source.cats = {"gold": 1.0}
    bin_ = DocBin(docs=[source])
    doc = nlp(next(bin_.get_docs(nlp.vocab)))
    assert list(doc.cats) == ["gold", "drinks", "baking", "music", "transport"]
    assert bin_.cats == [{"gold": 1.0}]
    assert json.loads(json.dumps(doc.to_json(underscore=["dataless"])))["cats"] == doc.cats
    example = Example.from_dict(nlp.make_doc(doc.text), {"cats": {"drinks": 1, "transport": 1}})
    scores = nlp.evaluate([example], per_component=True)
    assert [scores[name]["cats_micro_f"] for name in nlp.pipe_names] == [1, 0]
    with pytest.warns(DatalessWarning, match="No gold label"):
        nlp.evaluate([Example.from_dict(nlp.make_doc("tea"), {"cats": {"x": 1}})])
