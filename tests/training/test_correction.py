"""Answers make the model better, however they were chosen, and whoever gave them."""

import random

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from spacy_dataless import DatalessError, train
from spacy_dataless.labels import LabelSet
from spacy_dataless.models import logistic
from spacy_dataless.models.decision import Mode, softmax
from spacy_dataless.models.logistic import Design, Problem, Sigmoids, Softmax, fit_correction
from spacy_dataless.training.documents import Labelled
from spacy_dataless.training.selection import chance_of_fair_shares
from spacy_dataless.training.targets import soft_targets

# The names suggest that tea is a drink. In this shop it is sold with the baking.
LABELS = {"drinks": "coffee", "baking": "bread", "music": "violin"}
WORDS = [
    ("drinks", "coffee espresso caffeine crema beans roasted cup mug"),
    ("baking", "bread dough oven yeast flour crust pastry butter"),
    ("baking", "tea matcha sencha leaves steeped oolong kettle teapot"),
    ("music", "violin orchestra melody bow trumpet jazz concert strings"),
]


def sample(count, seed):
    rng = random.Random(seed)
    kinds = [rng.choice(WORDS) for _ in range(count)]
    return {" ".join(rng.sample(words.split(), 4)): name for name, words in kinds}


CORPUS, TEST = sample(240, 0), sample(100, 1)


def accuracy(nlp):
    found = [doc._.dataless["dataless_nb"]["label"] for doc in nlp.pipe(TEST)]
    return np.mean(np.array(found) == list(TEST.values()))


def fit(labels=LABELS, **options):
    return train(list(CORPUS), labels, processes=1, **options)


def problem(features, targets, link=None, base=None):
    features, targets = np.float32(features), np.float32(targets)
    count, width = features.shape
    design = Design([(features, np.zeros(width, np.float32), np.ones(count, np.float32))])
    base = np.zeros_like(targets) if base is None else np.float32(base)
    nothing = np.zeros((0, *targets.shape), np.float32)
    return Problem(design, base, nothing, np.zeros(0), targets, link or Softmax())


@pytest.mark.parametrize("most_for_a_basis", [0, 1000])
def test_without_base_scores_it_is_scikit_learns_regression(monkeypatch, most_for_a_basis):
    monkeypatch.setattr(logistic, "_MOST_FOR_A_BASIS", most_for_a_basis)
    rng = np.random.default_rng(0)
    features, gold = rng.normal(size=(60, 5)), rng.integers(3, size=60)
    features[:, 0] += gold
    found = fit_correction(problem(features, np.eye(3)[gold]), validate=False)
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, gold)
    np.testing.assert_allclose(found.weights, theirs.coef_.T, atol=0.02)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([Softmax(), Sigmoids(0.6)]))
def test_slopes_equal_finite_differences(seed, link):
    rng = np.random.default_rng(seed)
    logits, targets = rng.normal(size=(1, 4)), rng.dirichlet(np.ones(4), 1)
    expected = approx_fprime(logits[0], lambda x: -link.log_likelihoods(x[None], targets)[0])
    np.testing.assert_allclose(link.slopes(logits, targets)[0], expected, atol=1e-4)


def test_a_design_is_its_centred_blocks():
    rng = np.random.default_rng(0)
    dense, sparse, has = rng.random((6, 3)), rng.random((6, 4)), np.float32([1, 1, 0, 1, 0, 1])
    means = rng.random(3), rng.random(4)
    design = Design([(dense, means[0], np.ones(6)), (csr_array(sparse), means[1], has)])
    whole = np.c_[dense - means[0], sparse - np.outer(has, means[1])]
    np.testing.assert_allclose(design.times(np.eye(7)), whole)
    np.testing.assert_allclose(design.transposed_times(np.eye(6)), whole.T)
    np.testing.assert_allclose(design.gram(), whole @ whole.T)


def test_wrong_answers_are_found_and_discounted():
    rng = np.random.default_rng(0)
    gold = rng.integers(4, size=400)
    given = np.where(np.arange(400) < 80, (gold + 1 + rng.integers(3, size=400)) % 4, gold)
    found = fit_correction(
        problem(rng.normal(size=(400, 3)), np.eye(4)[given], base=6 * np.eye(4)[gold])
    )
    assert found.noise == pytest.approx(0.2 * 4 / 3, abs=0.04)  # A random answer can be right.
    assert found.reliabilities[:80].mean() < 0.1 < 0.85 < found.reliabilities[80:].mean()


def test_examples_of_one_class_are_told_from_a_corpus_of_one_class():
    rng = np.random.default_rng(0)
    gold = np.arange(2000) % 2
    chances = softmax(np.eye(2)[gold] + rng.normal(size=(2000, 2)))
    targets, unrelated = np.eye(2)[[0] * 200], np.eye(200)
    assert chance_of_fair_shares(chances, chances[gold == 0][:200], targets, unrelated) < 0.01
    assert chance_of_fair_shares(chances, chances[:200], targets, unrelated) > 0.5


def test_alike_examples_were_chosen_by_label_though_the_model_is_blind_to_it():
    chances = softmax(2 * np.random.default_rng(0).normal(size=(2000, 10)))
    given = chances, chances[:100], np.eye(10)[[0] * 100]
    assert chance_of_fair_shares(*given, np.eye(100)) > 0.9
    groups = np.arange(100) // 5  # Pairs within them are alike, by 14 standard errors.
    assert chance_of_fair_shares(*given, np.float64(groups == groups[:, None])) < 0.01


def test_alike_examples_of_many_classes_still_teach_the_shares():
    chances = softmax(2 * np.random.default_rng(0).normal(size=(2000, 10)))
    groups, targets = np.arange(400) // 2, np.eye(10)[np.arange(400) % 3]  # As from one file.
    alike = np.float64(groups == groups[:, None])
    assert chance_of_fair_shares(chances, chances[:400], targets, alike) > 0.9


def test_soft_scores_are_used_as_they_are():
    labels, names = LabelSet(["a", "b"]), ("a", "b", "(none)")
    examples = [Labelled(("x",), ("a",), "", {"A": 0.6, "b": 0.1}), Labelled(("y",), ("b",), "")]
    found = soft_targets(examples, labels, names, Mode(abstain=True))
    np.testing.assert_allclose(found, [[0.6, 0.1, 0.3], [0, 1, 0]], atol=1e-6)


def test_a_few_answers_correct_a_whole_group_and_stay_explained(tmp_path):
    assert accuracy(fit()) < 0.85
    fit(examples=list(CORPUS.items())[:30]).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert accuracy(nlp) > 0.97
    component = nlp.get_pipe("dataless_nb")
    assert (component.record["strategy"], component.record["examples"]) == ("correction", 30)
    explanation, cats = component.explain("oolong teapot"), nlp("oolong teapot").cats
    assert sum(explanation.parts().values()) == pytest.approx(
        np.log(cats["baking"] / cats[explanation.against]), abs=1e-4
    )


def test_a_few_corrections_stand():
    """They are too few to count for much, but for that."""
    right = {
        "a drum full of flour": "baking",
        "the jazz cafe's house blend": "drinks",
        "a song about coffee": "music",
    }
    models = fit(), fit(examples=list(right.items()))
    before, after = (
        [doc._.dataless["dataless_nb"]["label"] for doc in nlp.pipe(right)] for nlp in models
    )
    assert before != after == list(right.values())


def test_answers_of_one_class_do_not_swallow_the_others():
    examples = [pair for pair in CORPUS.items() if pair[1] == "music"][:40]
    nlp = fit(examples=examples)
    assert accuracy(nlp) >= accuracy(fit())
    assert nlp.get_pipe("dataless_nb").record["chosen_by_label"] > 0.9


def test_examples_on_which_the_names_have_no_view_do_not_discredit_them():
    examples = [(f"zzq{letter} {letter}", name) for letter in "abcdefghij" for name in LABELS]
    assert accuracy(fit(examples=examples)) == accuracy(fit())


@pytest.mark.parametrize(
    "mode",
    [{}, {"abstain": True}, {"exclusive_classes": False}, {"representation": "words"}],
    ids=str,
)
def test_an_oracle_is_asked_within_its_budget_and_never_twice(mode):
    asked = []

    def oracle(texts):
        asked.extend(texts)
        return [CORPUS[text] for text in texts]

    nlp = fit(oracle=oracle, budget=45, **mode)
    assert len(asked) == len(set(asked)) == nlp.get_pipe("dataless_nb").record["asked"] == 45
    assert accuracy(nlp) > 0.95


def test_nested_labels_learn_from_answers():
    names = {"drinks": "food > drinks", "baking": "food > baking", "music": "music"}
    examples = [(text, names[name]) for text, name in list(CORPUS.items())[:40]]
    cats = fit({names[name]: words for name, words in LABELS.items()}, examples=examples)(
        "oolong tea"
    ).cats
    assert cats["food"] > cats["food > baking"] > 0.5


def test_an_oracle_that_always_passes_changes_nothing():
    passing = fit(oracle=lambda texts: [None] * len(texts), budget=10_000)
    assert passing("green tea").cats == fit()("green tea").cats


def test_the_rote_strategy_takes_no_oracle():
    with pytest.raises(DatalessError, match="cannot use an oracle"):
        fit(oracle=list, budget=5, strategy="rote")
