import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array, random_array

from spacy_dataless.features.weighting import unit_rows
from spacy_dataless.index import postings
from spacy_dataless.index.postings import Postings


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
    assert np.array_equal(stored.reader(10**6)(terms).toarray(), decoded[terms])
    columns = np.random.default_rng(0).random((concepts, 3))
    np.testing.assert_allclose(stored.times(columns), decoded @ columns, rtol=1e-5)
