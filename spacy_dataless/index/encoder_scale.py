"""Measuring an encoder's scale.

Encoders disagree on what a cosine means: unrelated texts are near 0 for one, and 0.75 for another.
So each is shown the same labels, with a text on each, and its scores are set by what it gives them.
"""

from dataclasses import dataclass

import numpy as np

from spacy_dataless.index.encoder import Encoder

# The subjects are far apart, and the texts differ in length and tone. None holds its own label.
PROBES = {
    "gardening": "The roses need pruning before the first frost, and the beds want fresh compost.",
    "football": "A header in stoppage time sent the visitors through to the cup final.",
    "banking": "why was I charged twice for the same transfer",
    "astronomy": "The telescope caught a faint galaxy, whose light set out ten billion years ago.",
    "cooking": "Fry the onions until soft, add the stock, and let it simmer for half an hour.",
    "elections": "Turnout was low, and the governing party lost its majority. A recount has been "
    "ordered in two districts, where fewer than a hundred ballots separate the candidates.",
    "software": "App crashes on startup after the latest update",
    "medicine": "Patients who took the drug for six weeks had lower blood pressure than those on "
    "placebo, and reported few side effects.",
    "music": "Her second album trades the guitars for strings, and the songs are better for it.",
    "travel": "Is two hours enough to change planes, or should I book a hotel near the airport?",
    "crime": "Police arrested two men on Friday over a string of burglaries.",
    "education": "Pupils will sit fewer exams next year, which leaves teachers more time.",
    "weather": "Showers clearing by noon, then cold and windy.",
    "religion": "Pilgrims gather at the shrine each spring to pray and to hear the monks chant.",
    "car repair": "My brakes squeal and the clutch slips. What will a garage charge for that?",
    "fashion": "Long wool coats and wide trousers were all over the runway this season.",
    "wildlife": "The otter lives along rivers and coasts. It hunts fish at dusk, and raises two or "
    "three cubs in a den among the roots of the bank.",
    "real estate": "Two-bedroom flat to let, close to the station, deposit required",
    "mathematics": "How do I prove that there are infinitely many primes?",
    "war": "Troops crossed the river at dawn, after a night of shelling.",
    "parenting": "Our toddler will not sleep unless one of us stays in the room.",
    "movies": "The director's new thriller has a fine cast, but the plot drags to a silly end.",
    "energy": "Wind farms and solar panels supplied a third of the grid last month, as coal plants "
    "stood idle.",
    "shipping and delivery": "The parcel was due on Monday and tracking still shows nothing.",
}


@dataclass(frozen=True)
class _Limits:
    # An encoder that reads no English barely tells the probes apart. Its noise then sets the unit.
    least_unit_in_deviations: float = 3.0
    # One that gives them all the same vector shows nothing, and is taken to be like MiniLM.
    least_unit: float = 1e-4
    usual_unit: float = 0.26


_LIMITS = _Limits()


@dataclass(frozen=True, eq=False)
class Scale:
    """`(text @ (label - centre) - unrelated) / unit` is about 0 off the subject, and 1 on it."""

    centre: np.ndarray  # What all labels share.
    unrelated: float
    unit: float

    @classmethod
    def of(cls, encoder: Encoder) -> "Scale":
        labels = encoder.encode(list(PROBES), "label")
        centre = labels.mean(axis=0)
        products = encoder.encode(list(PROBES.values())) @ (labels - centre).T
        unrelated = products[~np.eye(len(products), dtype=bool)]
        lead = products.diagonal().mean() - unrelated.mean()
        unit = float(max(lead, _LIMITS.least_unit_in_deviations * unrelated.std()))
        return cls(
            centre,
            float(unrelated.mean()),
            unit if unit > _LIMITS.least_unit else _LIMITS.usual_unit,
        )
