import numpy as np
from scipy.sparse import random_array
from sklearn.linear_model import Ridge

from spacy_dataless.building import distill


def test_the_regression_matches_scikit_learn():
    inputs = random_array((200, 30), density=0.1, rng=0, format="csr", dtype=np.float32)
    targets = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
    expected = Ridge(distill.RULE.ridge, fit_intercept=False).fit(inputs.toarray(), targets).coef_.T
    np.testing.assert_allclose(distill._ridge(inputs, targets), expected, atol=1e-3)
