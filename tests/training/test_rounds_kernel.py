"""The rounds' compiled loops, against the same sums in NumPy."""

import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array
from scipy.special import softmax

from spacy_dataless.kernel.rounds import add_relative, add_to_classes
from spacy_dataless.training.dataset import Shard, _arrays
from spacy_dataless.training.ensemble import _SPREAD_POWER, _records
from spacy_dataless.training.fields import Field
from spacy_dataless.training.learners import PseudoLabels, WordBayes

WIDTHS = pytest.mark.parametrize("classes", [2, 15, 16, 17, 77])


def sparse(rng, rows, columns):
    values = rng.random((rows, columns), np.float32) * (rng.random((rows, columns)) < 0.3)
    values[3] = 0
    return csr_array(values)


@WIDTHS
@pytest.mark.parametrize("form", [csr_array, csr_array.toarray])
def test_scores_are_a_product_and_zero_without_evidence(classes, form):
    rng = np.random.default_rng(classes)
    features, evidence = sparse(rng, 40, 9), rng.random(40) < 0.8
    rows, bias = rng.normal(size=(9, classes)), rng.normal(size=classes)
    shard = Shard(np.arange(40), {"text": form(features)}, {"text": evidence})
    expected = (features.toarray() @ rows + bias) * evidence[:, None]
    np.testing.assert_allclose(shard.scores("text", rows, bias), expected, atol=1e-5)


def test_documents_add_to_each_of_their_classes():
    rng = np.random.default_rng(0)
    features, members, sums = sparse(rng, 40, 9), sparse(rng, 40, 5), np.ones((5, 9))
    add_to_classes(*_arrays(features), *_arrays(members), sums)
    np.testing.assert_allclose(sums, 1 + members.toarray().T @ features.toarray(), rtol=1e-5)


def test_relative_scores():
    totals = np.ones((2, 3), np.float32)
    add_relative(np.float32([[1, 2, 6], [0.1, 0.1, 0.1]]), np.float32([1, 2, 3]), totals)
    assert totals.tolist() == [[-1, -1, 10], [1, 1, 1]]


@WIDTHS
def test_records_have_the_winner_its_lead_and_its_probability(classes):
    rng = np.random.default_rng(classes)
    scores = rng.normal(size=(30, classes)).astype(np.float32)
    factors, bias = 1 + rng.random(classes), rng.normal(size=classes)
    scores[7] = 0
    records = _records(np.arange(100, 130), scores, factors, bias)
    logits = np.delete(scores, 7, axis=0) * factors + bias
    leads = np.diff(np.sort(logits)[:, -2:])[:, 0]
    assert records["document"].tolist() == [n for n in range(100, 130) if n != 107]
    assert records["class"].tolist() == logits.argmax(axis=1).tolist()
    confidence = leads / logits.std(axis=1) ** _SPREAD_POWER
    np.testing.assert_allclose(records["confidence"], confidence, atol=1e-3)
    np.testing.assert_allclose(records["probability"], softmax(logits, 1).max(axis=1), rtol=1e-5)


def test_a_held_out_score_is_that_of_a_model_fitted_without_the_document():
    rng = np.random.default_rng(0)
    features, members = sparse(rng, 20, 9), sparse(rng, 20, 3).toarray()
    field = Field(*[None] * 8)
    bayes = WordBayes("text", field, features.sum(axis=0), csr_array((3, 9), dtype=np.float32))
    shard = Shard(np.arange(20), {"text": features}, {"text": np.ones(20, bool)})

    def fitted(members):
        sums = {"text": members.T @ features.toarray()}
        return bayes.fit(PseudoLabels(csr_array(members), members.sum(axis=0), sums))

    scores = fitted(members).score(shard, coo_array(members))
    for document in range(20):
        others = fitted(members * (np.arange(20) != document)[:, None])
        expected = features.toarray()[document] @ others.rows
        np.testing.assert_allclose(scores[document], expected, atol=1e-5)
