"""Whether the examples were chosen by their labels, as when all are of one class.

Their class shares then say nothing of the corpus's, and must not be learned. Examples that were
chosen at random, or by their texts alone as the least certain are, do teach the shares.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from spacy_dataless.models.decision import lead


@dataclass(frozen=True)
class SelectionTest:
    # Each pair below is for these two shares of the examples' commonest class.
    commonest_share: tuple[float, float] = (0.8, 0.9)
    log_odds: tuple[float, float] = (6.0, -5.0)  # That labels played no part.
    # Examples whose margins are this many standard errors low were chosen as the least certain.
    low_margins: float = 3.0
    # The part of the shift in mean scores that the model predicts, which really shows.
    visible_shift: float = 0.5
    # The most that a missing shift adds to the log odds, since the model may be blind to a class.
    unseen_shift: tuple[float, float] = (1000.0, 8.0)
    # By how many standard errors the texts may be more alike than random ones; the cost of more.
    alike_errors: tuple[float, float] = (2.0, 1.0)
    alike_cost: float = 2.0


TEST = SelectionTest()


def chance_of_fair_shares(
    corpus: np.ndarray, examples: np.ndarray, targets: np.ndarray, gram: np.ndarray
) -> float:
    """`corpus` and `examples` are probabilities before any correction, documents x classes.

    `gram` has the products of some of the examples' centred features.
    """
    shares, root = targets.mean(axis=0), np.sqrt(len(targets))
    margins, own_margins = (lead(each, each.argmax(axis=1)) for each in (corpus, examples))
    are_uncertain = (margins.mean() - own_margins.mean()) * root > TEST.low_margins * margins.std()
    if are_uncertain and shares.max() < TEST.commonest_share[0]:
        return 1.0
    # Were they chosen by label, their scores would lean toward the labels that they are rich in.
    lean = corpus @ (shares - corpus.mean(axis=0))
    error = lean.std() / root + 1e-9
    seen = ((examples @ (shares - corpus.mean(axis=0))).mean() - lean.mean()) / error
    chances = corpus @ (shares / (corpus.sum(axis=0) + 1e-9))
    predicted = TEST.visible_shift * (chances @ lean / (chances.sum() + 1e-9) - lean.mean()) / error
    # And their texts would resemble each other: a maximum mean discrepancy.
    pairs = gram - np.diag(gram.diagonal())
    alike = pairs.sum() / (np.sqrt(2 * np.square(pairs).sum()) + 1e-9)
    log_odds, unseen_shift, alike_errors = (
        np.interp(shares.max(), TEST.commonest_share, ends)
        for ends in (TEST.log_odds, TEST.unseen_shift, TEST.alike_errors)
    )
    evidence = max(seen * predicted - predicted**2 / 2, -unseen_shift)
    return float(expit(log_odds - evidence - TEST.alike_cost * max(0, alike - alike_errors)))
