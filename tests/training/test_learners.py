import numpy as np
from sklearn.naive_bayes import MultinomialNB

from spacy_dataless.training.learners import SMOOTHING, log_ratios


def test_naive_bayes_matches_scikit_learn():
    rng = np.random.default_rng(0)
    features, classes = rng.random((60, 12)) ** 4, rng.choice(3, 60, p=[0.7, 0.2, 0.1])
    background = features.sum(axis=0) / features.sum()
    sums = np.array([features[classes == each].sum(axis=0) for each in range(3)])
    ours = log_ratios(sums, sums.sum(axis=1, keepdims=True), background)
    for each in range(3):
        # Mixing in the corpus is additive smoothing, in proportion to the class's size.
        alpha = sums[each].sum() * (1 - SMOOTHING.own_part) / SMOOTHING.own_part * background
        theirs = MultinomialNB(alpha=alpha).fit(features, classes).feature_log_prob_[each]
        np.testing.assert_allclose(
            ours[each] + np.log((1 - SMOOTHING.own_part) * background), theirs, 1e-6
        )
