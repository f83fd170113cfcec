"""The directions of the kinds of message, from the model-written examples in messages.txt.

A heading there lists some wordings of one kind, and each line under it is a message of that kind.
"""

from pathlib import Path

import numpy as np

from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import TEXT_IDF_POWER, unit_vectors, weigh
from spacy_dataless.index.concepts import KIND, ConceptIndex
from spacy_dataless.index.message_kinds import MessageKinds
from spacy_dataless.storage.bundle import Bundle

MESSAGES = Path(__file__).with_name("messages.txt")


def with_message_kinds(bundle: Bundle) -> Bundle:
    index = ConceptIndex(bundle)
    vectors, weights = index.vectors, index.all_idf**TEXT_IDF_POWER
    assert vectors is not None and vectors.spread is not None
    vocabulary = Vocabulary(index.policy, list(index.ids), slips=index.slips)
    wordings, means = [], []
    for section in MESSAGES.read_text("utf-8").strip().split("\n\n"):
        heading, *messages = section.splitlines()
        names = heading.removeprefix("# ").split("; ")
        # All of them at once stand for a label with a description.
        named = weigh(vocabulary.count([*names, ", ".join(names)]), weights)
        wordings.append(unit_vectors(vectors.sums(named)))
        # Without the terms' weights, as in the table.
        shares = weigh(vocabulary.count(messages), weights).multiply(1 / weights).tocsr()
        means.append(vectors.sums(shares).sum(axis=0) / shares.sum())
    # Linear discriminants against all kinds. With so few messages, the variances are shrunk.
    variances = vectors.spread**2
    directions = (means - np.mean(means, axis=0)) / (variances + variances.mean())
    directions /= (directions * means).sum(axis=1, keepdims=True)
    kinds = MessageKinds(
        np.concatenate(wordings).astype(np.float32),
        directions.repeat(list(map(len, wordings)), axis=0).astype(np.float32),
    )
    return Bundle(KIND, bundle.settings, {**bundle.parts, **kinds.parts()})
