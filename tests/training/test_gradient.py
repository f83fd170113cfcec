import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from spacy_dataless import DatalessError, train
from spacy_dataless.models.gradient import Objective, descend
from spacy_dataless.training import dataset as training_corpus

TOPICS = {
    "cooking": ["Simmer the onions in butter", "Bake the bread in a hot oven", "A soup of lentils"],
    "astronomy": ["The comet passed Jupiter", "A telescope saw the galaxy", "Planets orbit a star"],
}
TEXTS = [f"{a}. {b}." for texts in TOPICS.values() for a in texts for b in texts]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 4), st.integers(2, 3), st.sampled_from([1, 5, 12]))
def test_the_gradient_equals_finite_differences(seed, classes, views, labelled):
    rng = np.random.default_rng(seed)
    present = rng.random((views, 12)) < 0.75
    present[:, :3] = True
    features = [rng.normal(size=(12, 2 + n)) * has[:, None] for n, has in enumerate(present)]
    targets = np.eye(classes)[rng.integers(classes, size=12)] * (np.arange(12) < labelled)[:, None]
    shares = rng.dirichlet(np.ones(classes))
    objective = Objective(
        [csr_array(features[0]), *features[1:]], present, targets, shares, 3, 7, 0.1, 2
    )
    point = rng.normal(size=objective.start().shape)
    numerical = approx_fprime(point, lambda x: objective(x)[0], 1e-7)
    assert objective(point)[1] == pytest.approx(numerical, abs=1e-4, rel=1e-4)


def test_two_classes_give_the_published_terms():
    # Logits differ by ln 3, so g1 = 3/4, 1/4, 3/4, 1/4 and g2 = 3/4, 1/4, 1/4, 3/4.
    views = [np.array([[1.0], [-1], [1], [-1]]), np.array([[1.0], [-1], [-1], [1]])]
    targets = np.array([[1.0, 0], [1, 0], [0, 0], [0, 0]])
    spread = np.log(3) / np.sqrt(2)
    objective = Objective(
        views, np.ones((2, 4), bool), targets, np.array([0.9, 0.1]), 10, 100, 0, spread
    )
    e1 = e2 = 0.25**2 + 0.75**2
    e3, e4 = 0.5**2, (0.9 - 0.5) ** 2
    value, _ = objective(np.array([5.0, 0, 0, 0, 1, 0, 0, 0]))
    assert value == pytest.approx(e1 + e2 + 10 * e3 + 100 * e4)


def test_agreement_finds_what_four_labels_cannot():
    rng = np.random.default_rng(0)
    gold = np.arange(400) % 2
    views = [rng.normal(size=(400, 60)) for _ in range(2)]
    for view in views:
        view[:, 0] += 4 * gold
    targets = np.eye(2)[gold] * (np.arange(400) < 4)[:, None]

    def accuracy(c3):
        objective = Objective(
            views, np.ones((2, 400), bool), targets, np.full(2, 0.5), c3, 100, 0.002, 2
        )
        parameters, _ = descend(objective, 100, lambda *_: None)
        weights, bias, *_ = objective.models(parameters)[0]
        return np.mean((views[0] @ weights + bias).argmax(axis=1) == gold)

    assert accuracy(80) > accuracy(0) + 0.03


def test_words_and_concepts_start_from_the_labels_alone():
    nlp = train(TEXTS, list(TOPICS), strategy="gradient")
    assert nlp("Fry the garlic").cats["cooking"] > 0.5 > nlp("A lunar eclipse").cats["cooking"]
    record = nlp.get_pipe("dataless_nb").record
    assert record["views"] == ["words", "concepts"]
    assert record["rounds"][-1]["taken"] == {"cooking": 6, "astronomy": 6}  # "a. b." is "b. a."
    values = [each["objective"] for each in record["rounds"]]
    assert values == sorted(values, reverse=True) and values[-1] < values[0]


@pytest.mark.parametrize("corpus", [TEXTS, None])
@pytest.mark.parametrize("mode", [{}, {"exclusive_classes": False}, {"abstain": True}])
def test_examples_with_or_without_a_corpus(corpus, mode):
    examples = [(text, label) for label, texts in TOPICS.items() for text in texts]
    cats = train(corpus, examples=examples, strategy="gradient", **mode)(TEXTS[0]).cats
    assert cats["cooking"] > 0.5 > cats["astronomy"]


def test_a_label_without_examples_starts_from_its_name():
    nlp = train(TEXTS, list(TOPICS), examples=[(TEXTS[0], "cooking")], strategy="gradient")
    assert nlp.get_pipe("dataless_nb").record["rounds"][-1]["taken"]["astronomy"] == 6


def test_examples_outside_the_sample_still_count(monkeypatch):
    monkeypatch.setattr(training_corpus, "_SAMPLE_DOCUMENTS", 10)
    examples = [(TEXTS[1], "a"), (TEXTS[-2], "b")]
    nlp = train(TEXTS * 2, examples=examples, strategy="gradient", shares={"a": 0.5})
    assert nlp(TEXTS[2]).cats["a"] > 0.5 > nlp(TEXTS[-3]).cats["a"]


def test_one_view_is_refused():
    with pytest.raises(DatalessError, match="needs two views"):
        train(TEXTS, list(TOPICS), strategy="gradient", representation="words")


def test_an_index_without_dense_vectors_gives_its_concepts(glossary_index, kitchen_texts):
    nlp = train(kitchen_texts, ["coffee", "bread"], strategy="gradient", index=glossary_index)
    assert nlp.get_pipe("dataless_nb").concept_index.vectors is None
    assert nlp("espresso").cats["coffee"] > 0.5 > nlp("dough").cats["coffee"]
