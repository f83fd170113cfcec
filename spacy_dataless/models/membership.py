"""Which documents are in which classes."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


def membership(labels: Sequence[Sequence[int]], label_count: int) -> csr_array:
    """Documents x labels."""
    columns = np.array([label for own in labels for label in own], np.int32)
    content = (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, labels)]))
    return csr_array(content, shape=(len(labels), label_count))
