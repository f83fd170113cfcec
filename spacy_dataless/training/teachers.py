"""Whether the labels' names mean anything, judged by how the teacher does on the examples."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import sigmoid
from spacy_dataless.training.documents import Labelled

# A useful teacher is right this far beyond chance even on the hard cases that users correct.
_SKILL = 0.35
# In log odds, before any example is seen. Names found in a data file are often mere codes.
_FAITH_IN_GIVEN_NAMES, _FAITH_IN_FOUND_NAMES = 2.0, -1.5
_DECISIVENESS = 2.0
_MOST_EXAMPLES = 2000


def trust_in_names(
    teacher: Classifier, examples: Sequence[Labelled], gold: csr_array, names_given: bool
) -> float:
    """From 0 to 1. `gold` is examples x classes."""
    step = 1 + len(examples) // _MOST_EXAMPLES
    gold = gold[::step, : len(teacher.labels.classes)]
    on_topic = gold.sum(axis=1) > 0
    if not on_topic.any() or gold.shape[1] < 2:
        return 1.0
    scores, _ = teacher.raw_scores({TEXT: [" ".join(each.texts) for each in examples[::step]]})
    gold, guesses = gold[on_topic], scores[on_topic].argmax(axis=1)
    right = gold[np.arange(len(guesses)), guesses].sum()
    chance = np.clip(gold.mean(axis=0)[guesses].mean(), 0.5 / gold.shape[1], 0.9)
    evidence = right * np.log1p(_SKILL * (1 / chance - 1)) + (len(guesses) - right) * np.log1p(
        -_SKILL
    )
    faith = _FAITH_IN_GIVEN_NAMES if names_given else _FAITH_IN_FOUND_NAMES
    return float(sigmoid(_DECISIVENESS * (faith + evidence)))
