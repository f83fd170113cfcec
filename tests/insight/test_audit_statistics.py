import math

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from spacy_dataless.insight.audit.acceptance import SCORE_STEPS, ScoredSample, score_steps
from spacy_dataless.insight.audit.intervals import proportions
from spacy_dataless.insight.audit.shares import ShareSample


def interval(hits, misses, passes=0, fraction=0.0):
    return proportions(*np.array([[hits], [misses], [passes], [passes]]), fraction)[0]


@pytest.mark.parametrize(("hits", "trials"), [(0, 7), (3, 10), (81, 100), (30, 30)])
def test_in_a_huge_corpus_intervals_are_clopper_and_pearsons(hits, trials):
    expected = binomtest(hits, trials).proportion_ci()
    assert interval(hits, trials - hits) == pytest.approx((hits / trials, *expected))


@pytest.mark.parametrize(("size", "drawn"), [(12, 5), (100, 80), (100, 97), (150, 100), (900, 40)])
def test_coverage_is_95_percent_for_every_truth(size, drawn):
    hits, none = np.arange(drawn + 1), np.zeros(drawn + 1)
    _, low, high = np.transpose(proportions(hits, drawn - hits, none, none, drawn / size))
    truths = np.arange(size + 1)[:, None]
    holds = (low - 1e-12 <= truths / size) & (truths / size <= high + 1e-12)
    assert (hypergeom.pmf(hits, size, truths, drawn) * holds).sum(axis=1).min() >= 0.95


def test_a_census_passes_and_no_trials():
    assert interval(3, 1, fraction=1.0) == (0.75, 0.75, 0.75)
    assert interval(6, 2, passes=2, fraction=1.0) == pytest.approx((0.75, 0.6, 0.8))
    estimate, *bounds = interval(0, 0, fraction=0.1)
    assert math.isnan(estimate) and bounds == [0, 1]


@pytest.mark.parametrize("signal", [0, 3, 30])
def test_shares_beat_counting_and_are_covered_however_good_the_scores(signal):
    rng = np.random.default_rng(0)
    truth = np.eye(5)[rng.choice(5, 3000, p=[0.5, 0.3, 0.15, 0.04, 0.01])]
    odds = np.exp(signal * truth + rng.normal(size=truth.shape) + np.array([0, 0, 0, 0, 2]))
    scores, shares = odds / odds.sum(axis=1, keepdims=True), truth.mean(axis=0)
    held, errors = [], []
    for _ in range(200):
        rows = rng.choice(3000, 100, replace=False)
        sample = ShareSample(truth[rows], np.ones(100, bool), scores[rows], scores.mean(0), 3000)
        estimates, (low, high) = sample.estimates(np.ones(5, bool), True), sample.bounds()
        assert estimates.sum() == pytest.approx(1)
        held.append((low <= shares) & (shares <= high))
        errors.append([abs(own - shares).sum() for own in (estimates, truth[rows].mean(axis=0))])
    assert np.mean(held, axis=0).min() >= 0.93
    ours, counting = np.mean(errors, axis=0)
    assert ours < counting * (0.7 if signal else 1.1)


def scored(scores, right, rows):
    steps = score_steps(scores)
    histogram = np.bincount(steps[steps >= 0], minlength=len(SCORE_STEPS))
    return ScoredSample(steps[rows], right[rows], histogram, len(scores))


def test_a_census_accepts_all_that_is_precise_enough():
    scores = np.array([0.9, 0.8, 0.7, 0.6, 0.5, -1])
    sample = scored(scores, np.array([1, 1, 0, 1, 0, 1], bool), np.arange(6))
    assert sample.acceptance(0.75) == (0.75, 0.6, 4, 4 / 6)
    assert sample.acceptance(1) == (1, 0.8, 2, 2 / 6)
    assert sample.acceptance(0.6) == (0.6, 0.5, 5, 5 / 6)
    assert scored(scores[5:], np.ones(1, bool), [0]).acceptance(0.5).score is None


def test_90_percent_takes_29_right_answers():
    """0.9 ** 28 is 0.052, and 0.9 ** 29 is 0.047."""
    scores, right = np.full(100_000, 0.8), np.ones(100_000, bool)
    assert scored(scores, right, np.arange(28)).acceptance(0.9).score is None
    assert scored(scores, right, np.arange(29)).acceptance(0.9) == (0.9, 0.8, 100_000, 1)


@pytest.mark.parametrize("informative", [False, True])
def test_the_accepted_are_as_precise_as_promised(informative):
    """Without information every threshold falls just short, which is the hardest case."""
    rng = np.random.default_rng(0)
    scores = np.linspace(0.4, 1, 4000)
    right = rng.random(4000) < scores if informative else np.arange(4000) % 100 < 79
    draws = (rng.choice(4000, 300, replace=False) for _ in range(100))
    found = [scored(scores, right, rows).acceptance(0.8) for rows in draws]
    broken = [own for own in found if own.score and right[scores >= own.score].mean() < 0.8]
    assert len(broken) <= 5
    assert (np.mean([own.share for own in found]) > 0.35) == informative
