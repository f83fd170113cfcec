import filecmp
import random
from itertools import combinations

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_dataless import DatalessError, train
from spacy_dataless.training import stored_texts
from spacy_dataless.training.strategies import bootstrap, co_training

LABELS = {"drinks": "coffee", "baking": "bread", "music": "violin"}
# Each class has words that the index knows, and jargon that only the corpus can teach.
WORDS = {
    "drinks": ["coffee", "espresso", "caffeine", "crema", "zib", "zob", "zub"],
    "baking": ["bread", "dough", "oven", "yeast", "quax", "quex", "quix"],
    "music": ["violin", "orchestra", "melody", "bow", "vrim", "vrom", "vrum"],
}
JARGON = {"zib zob": "drinks", "quax quix": "baking", "vrom vrum": "music"}


def sample(sizes, seed=0):
    rng = random.Random(seed)
    names = [name for name, size in zip(WORDS, sizes, strict=True) for _ in range(size)]
    rng.shuffle(names)
    noise = ["hot", "today", "nice", "thing"]
    return [" ".join(rng.sample(WORDS[name], 4) + rng.sample(noise, 2)) for name in names], names


@pytest.fixture(scope="module")
def fit(glossary_index):
    return lambda corpus, labels=LABELS, **options: train(
        corpus, labels, **{"index": glossary_index, "processes": 1, **options}
    )


def predicted(nlp, texts):
    return [doc._.dataless["dataless_nb"]["label"] for doc in nlp.pipe(texts)]


def same_files(one, other):
    names = [str(path.relative_to(one)) for path in one.rglob("*") if path.is_file()]
    return len(filecmp.cmpfiles(one, other, names, shallow=False)[0]) == len(names) > 5


@pytest.mark.parametrize(
    "strategy", [None, "bootstrap-words", co_training(confidence=0.9), bootstrap(confidence=0.8)]
)
def test_training_learns_words_that_the_index_lacks(fit, strategy):
    nlp = fit(sample([80, 80, 80])[0], strategy=strategy)
    assert predicted(nlp, JARGON) == list(JARGON.values())
    assert predicted(nlp, ["", "the", "blorfle"]) == [None] * 3


def test_the_concept_view_alone_learns_no_jargon(fit):
    texts, gold = sample([80, 80, 80])
    nlp = fit(texts, strategy="bootstrap-concepts")
    assert predicted(nlp, texts) == gold
    assert nlp("zib").cats == nlp("quax").cats


@pytest.mark.parametrize("sizes", [(300, 30, 9), (200, 200, 0)])
@pytest.mark.parametrize("representation", ["esa", "words"])
def test_rare_and_absent_labels_do_not_split_a_large_class(fit, sizes, representation):
    texts, gold = sample(sizes)
    found = predicted(fit(texts, representation=representation), texts)
    assert np.mean(np.array(found) == gold) > 0.98


def test_the_record(fit, tmp_path):
    texts = [" ".join(four) for words in WORDS.values() for four in combinations(words, 4)]
    fit(texts + texts[:15]).to_disk(tmp_path)
    record = spacy.load(tmp_path).get_pipe("dataless_nb").record
    assert (record["documents"], record["stopped"]) == (120, "all 18 rounds are done")
    assert record["rounds"][0]["taken"] == dict.fromkeys(LABELS, 7)
    assert record["set_aside"] == {"near_copies": 15, "another_language": 0}
    assert record["rounds"][-1] == {"taken": dict.fromkeys(LABELS, 35), "agreement": 1}


def test_the_published_rule_stops_when_nothing_is_added(fit):
    record = fit(sample([40] * 3)[0], strategy=co_training(confidence=0.9)).pipeline[0][1].record
    totals = [sum(each["taken"].values()) for each in record["rounds"]]
    assert record["stopped"] == "no document was added"
    assert totals == sorted(set(totals))


def test_gold_cats_and_stored_vectors_change_no_saved_byte(fit, tmp_path):
    texts, gold = sample([20, 20, 20])
    fit(texts).to_disk(tmp_path / "plain")
    nlp = spacy.blank("en")
    nlp.add_pipe("dataless_esa")
    docs = list(nlp.pipe(texts))
    for doc, wrong in zip(docs, gold[::-1], strict=True):
        doc.cats = {wrong: 1.0}
    (tmp_path / "bins").mkdir()
    for name, part in (("a", docs[:25]), ("b", docs[25:])):
        DocBin(docs=part, store_user_data=True).to_disk(tmp_path / "bins" / f"{name}.spacy")
    for corpus in (tmp_path / "bins", DocBin(docs=docs), docs):
        fit(corpus).to_disk(tmp_path / "gold")
        assert same_files(tmp_path / "plain", tmp_path / "gold")


def test_shards_workers_and_clusters_change_nothing(fit, monkeypatch, own_cluster):
    texts = sample([200, 150, 100])[0]
    scores = lambda nlp: nlp.get_pipe("dataless_nb").predict_texts(texts)  # noqa: E731
    whole = scores(fit(texts))
    monkeypatch.setattr(stored_texts, "_SHARD_DOCUMENTS", 100)
    sharded = scores(fit(texts))
    np.testing.assert_allclose(sharded, whole, atol=1e-4)
    assert np.array_equal(scores(fit(texts, processes=2)), sharded)

    def killing():
        yield from texts[:350]
        own_cluster.kill_worker()
        yield from texts[350:]

    remote = fit(killing(), processes=None, scheduler=own_cluster.address)
    assert np.array_equal(scores(remote), sharded)


def test_examples_keep_their_labels_and_work_alone(fit):
    swapped = [("coffee espresso zib", "baking"), ("bread dough quax", "drinks")] * 40
    nlp = fit(None, {"drinks": "coffee", "baking": "bread"}, examples=swapped)
    assert predicted(nlp, ["zib espresso", "quax dough"]) == ["baking", "drinks"]


def test_examples_seed_labels_that_mean_nothing(fit):
    examples = [("zib zob zub", "A1"), {"text": "quax quex", "label": "B2"}, ("vrim vrom", "C3")]
    nlp = fit(sample([80] * 3)[0], None, examples=examples)
    assert predicted(nlp, ["espresso", "dough", "orchestra"]) == ["A1", "B2", "C3"]


def test_examples_overrule_names_that_mislead(fit):
    texts, gold = sample([80, 80, 0])
    swap = {"drinks": "bread", "baking": "coffee"}
    examples = [(text, swap[name]) for text, name in zip(texts[:12], gold, strict=False)]
    for corpus in (texts, None):
        nlp = fit(corpus, None, examples=examples)
        assert predicted(nlp, texts) == [swap[name] for name in gold]


def test_four_examples_outweigh_names_that_are_codes():
    given = [("tea cup", ["a"]), ("car road", ["b"]), ("tea in car", ["a", "b"]), ("sky", [])]
    cats = train(None, examples=given, exclusive_classes=False)("tea cup").cats
    assert cats["a"] > 0.5 > cats["b"]


def test_known_shares_decide_the_doubtful_texts(fit):
    pairs = zip(WORDS["drinks"], WORDS["baking"], strict=True)
    doubtful = [f"{one} {other} {filler}" for one, other in pairs for filler in "abcdefghi"][:60]
    four = (combinations(WORDS[name], 4) for name in ("drinks", "baking"))
    texts = [" ".join(words) for own in four for words in own] + doubtful
    labels = {"drinks": "coffee", "baking": "bread"}
    for name in labels:
        found = predicted(fit(texts, labels, shares={name: 100 / 130}), doubtful)
        assert set(found) == {name}


def test_off_topic_documents_are_left_out(fit):
    texts, gold = sample([80, 80, 80])
    nlp = fit(texts, {"drinks": "coffee", "baking": "bread"}, fallback="other")
    assert predicted(nlp, texts) == [name.replace("music", "other") for name in gold]
    assert nlp.pipeline[0][1].record["rounds"][-1]["taken"]["other"] > 60


def test_multi_label(fit):
    nlp = fit(sample([80, 80, 80])[0], exclusive_classes=False)
    cats = nlp("coffee espresso zib bread dough quax").cats
    assert min(cats["drinks"], cats["baking"]) > 0.5 > cats["music"]


def test_scores_are_graded(news, news_labels):
    texts = [row["text"] for row in news]
    component = train(texts, news_labels).get_pipe("dataless_nb")
    scores = component.predict_texts(texts)
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    assert scores.max(axis=1).min() < 0.7 < np.median(scores.max(axis=1)) < 0.999
    gold = [component.labels.index(row["label"]) for row in news]
    assert np.mean(scores.argmax(axis=1) == gold) > 0.85


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([], {}, "corpus is empty"),
        (["x y z"], {}, "at least 4|known word"),
        (["", "?!"] * 5, {}, "known word"),
        (["zib zob"] * 9, {}, "five distinct documents"),
        ([f"zib {word}" for word in "abcdefghi"], {}, "points to any label"),
        ("missing.spacy", {}, "no file or folder"),
        (None, {}, "nothing to train on"),
        ([1, 2], {}, "Document 0 is a int"),
        ([("tea", "drinks")] * 9, {}, "is a tuple.*go in `examples`"),
        ([{"body": "tea"}] * 9, {}, "fields \\['body'\\], and the model reads 'text'"),
        (None, {"examples": [("tea", "drinsk")]}, "Example 0: the label 'drinsk'.*'drinks'"),
        (None, {"examples": ["tea"]}, "None of the examples has a label"),
        (None, {"examples": [("tea", ["drinks", "music"])]}, "exclusive"),
        (["tea"] * 9, {"shares": {"nope": 0.5}}, "'nope' is not in the label set"),
        (["tea"] * 9, {"shares": {"music": -1}}, "from 0 to 1"),
        (["tea"] * 9, {"strategy": "magic"}, "no strategy 'magic'"),
    ],
)
def test_mistakes_name_the_cause(fit, corpus, options, message):
    with pytest.raises(DatalessError, match=message):
        fit(corpus, **options)


def test_an_untrained_component_never_fits_a_dummy():
    nlp = spacy.blank("en")
    nlp.add_pipe("dataless_nb", "topics")
    for call in (nlp.initialize, lambda: nlp("text")):
        with pytest.raises(DatalessError, match=r"\[initialize.components.topics.corpus\]"):
            call()
