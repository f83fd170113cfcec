"""Kinds of message, such as a question or spam, which a text can be without ever saying so.

The vector of the word "question" is near texts about questions. A kind has a second direction,
toward texts that are questions. Labels find their kind by meaning, and no name is stored.
"""

from typing import NamedTuple

import numpy as np

from spacy_dataless.storage.bundle import Bundle

# A label starts to count as a kind at the first cosine with one of its wordings, and is one in full
# at the second.
_NEAR, _SAME = 0.7, 0.95


class MessageKinds(NamedTuple):
    """Both are wordings x dimensions of the term vectors."""

    wordings: np.ndarray  # Of unit length.
    # Those of the wordings' kinds. Along its own, the mean term of a kind's messages is at 1.
    directions: np.ndarray

    def parts(self) -> dict[str, np.ndarray]:
        return {"kind-wordings": self.wordings, "kind-directions": self.directions}

    @classmethod
    def among(cls, bundle: Bundle) -> "MessageKinds | None":
        if "kind-wordings" not in bundle.parts:
            return None
        return cls(bundle.array("kind-wordings"), bundle.array("kind-directions"))

    def nearest(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For labels' unit vectors: how far each is a kind, from 0 to 1, and its direction."""
        cosines = labels @ self.wordings.T
        shares = np.interp(cosines.max(axis=1), (_NEAR, _SAME), (0, 1)).astype(np.float32)
        return shares, self.directions[cosines.argmax(axis=1)]
