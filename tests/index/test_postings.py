import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array, random_array

from spacy_dataless.features.weighting import unit_rows, unit_vectors
from spacy_dataless.index import postings
from spacy_dataless.index.postings import Postings
from spacy_dataless.ranking import strongest


@pytest.mark.parametrize("concepts", [50, 70_000])
def test_every_way_of_reading_agrees(concepts, monkeypatch):
    monkeypatch.setattr(postings, "_BLOCK_WEIGHTS", 64)
    matrix = csr_array(random_array((40, concepts), density=10 / concepts, rng=0))
    matrix = csr_array(matrix + eye_array(40, concepts))
    stored, terms = Postings.encode(matrix), np.array([39, 0, 7, 7])
    decoded = stored.rows(np.arange(40)).toarray()
    np.testing.assert_allclose(decoded, unit_rows(matrix).toarray(), rtol=0.13)
    np.testing.assert_allclose(np.linalg.norm(decoded, axis=1), 1, rtol=1e-6)
    assert np.array_equal(stored.rows(terms).toarray(), decoded[terms])
    columns = np.random.default_rng(0).random((concepts, 3))
    np.testing.assert_allclose(stored.times(columns), decoded @ columns, rtol=1e-5)


@pytest.mark.parametrize("concepts", [7, 3000, 70_000])
@pytest.mark.parametrize("count", [1, 40, 1000])
def test_the_strongest_sums_match_a_dense_product(concepts, count):
    """All of a row's weights are equal, so there are many ties, which the earlier concept wins."""
    matrix = random_array((30, concepts), density=min(1, 300 / concepts), rng=0) > 0
    stored = Postings.encode(csr_array(matrix, dtype=np.float32))
    texts = csr_array(random_array((120, 30), density=0.06, rng=1, dtype=np.float32))
    sums = (texts @ stored.rows(np.arange(30))).toarray()
    for row, (ids, weights) in zip(sums, stored.strongest_sums(texts, count), strict=True):
        assert ids.tolist() == strongest(row, count).tolist()
        np.testing.assert_allclose(weights, unit_vectors(row[ids]), rtol=1e-5)
