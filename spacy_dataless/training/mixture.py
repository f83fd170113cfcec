"""A weighted sum of fitted views, which is the model that a round has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.progress import track
from spacy_dataless.training.corpus import Shard
from spacy_dataless.training.learners import LinearModel

TEACHER = "teacher"


@dataclass(frozen=True, eq=False)
class Voice:
    side: str
    view: LinearModel
    weights: np.ndarray  # classes: its part in each one's score
    scale: float = 1.0  # What brings the view's scores to a spread of one.

    @property
    def factors(self) -> np.ndarray:
        return (self.weights * self.scale).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Mixture:
    voices: Sequence[Voice]
    membership: csr_array  # What the views were fitted on.

    @property
    def is_taught(self) -> bool:
        return any(voice.side == TEACHER for voice in self.voices)

    def by_side(self, shard: Shard) -> dict[str, np.ndarray]:
        """Documents x classes for each side, weighted. Their sum is the mixture's score."""
        sides: dict[str, np.ndarray] = {}
        for voice in self.voices:
            scores = _relative(voice.view.score(shard, self.membership)) * voice.factors
            sides[voice.side] = sides[voice.side] + scores if voice.side in sides else scores
        return sides

    def side_weights(self, side: str) -> np.ndarray:
        return np.sum([voice.weights for voice in self.voices if voice.side == side], axis=0)

    def compiled(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """By field, the rows over its whole vocabulary, and the bias."""
        fields: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for voice in track(self.voices, "Compiling", unit="views", total=len(self.voices)):
            rows = _relative(voice.view.full_rows())
            rows *= voice.factors
            bias = _relative(voice.view.bias.astype(np.float64)) * voice.factors
            if voice.view.field in fields:
                rows += fields[voice.view.field][0]
                bias += fields[voice.view.field][1]
            fields[voice.view.field] = rows, bias
        return fields


def _relative(scores: np.ndarray) -> np.ndarray:
    """Only the differences between classes mean anything. In place."""
    scores -= scores.mean(axis=-1, keepdims=True)
    return scores


def mix(draft: Mixture, sample: Shard) -> tuple[Mixture, np.ndarray]:
    """The mixture with its views on one scale and weights that sum to one, and its scores."""
    total = np.sum([voice.weights for voice in draft.voices], axis=0)
    voices, summed = [], np.zeros((len(sample.documents), len(total)), np.float32)
    for voice in draft.voices:
        scores = _relative(voice.view.score(sample, draft.membership))
        present = scores[sample.evidence[voice.view.field]]
        spread = float(present.std()) if len(present) else 0
        scale = 1 / spread if spread > 1e-6 else 0
        voices.append(Voice(voice.side, voice.view, voice.weights / total, scale))
        summed += scores * voices[-1].factors
    return replace(draft, voices=voices), summed[sample.usable]
