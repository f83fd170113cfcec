"""Choosing the documents that are most worth an answer, and asking about them in rounds."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.training.documents import Inquiry, Question
from spacy_dataless.training.trained import Answered, Trained


@dataclass(frozen=True)
class QuestionRule:
    """The least certain documents are much alike. A round clusters many, and asks the centres."""

    smallest_round: int = 10
    growth: float = 0.35  # A round adds this share to the answers so far.
    largest_round: int = 500
    candidates_each: int = 15  # For each question,
    candidate_share: float = 0.5  # but at most this share of the documents that are left.


RULE = QuestionRule()
_CLUSTERING_STEPS = 8


def learn_from_answers(
    trained: Trained, inquiry: Inquiry | None
) -> tuple[Classifier, Answered, dict[str, Any]]:
    """The corrected model, every example that it learned from, and findings for the record."""
    corpus, answered, asked = trained.corpus, dict(trained.examples), 0
    is_open = np.ones(len(corpus), bool)
    is_open[list(answered)] = False
    while inquiry is not None and asked < inquiry.budget:
        count = min(round_size(len(answered)), inquiry.budget - asked)
        chosen = choose_questions(trained, answered, is_open, count)
        if not len(chosen):
            break
        is_open[chosen] = False
        questions = map(Question, corpus.corpus_rows(chosen).tolist(), corpus.texts(chosen))
        pairs = zip(chosen.tolist(), questions, strict=True)
        new = {document: each for document, each in pairs if each.texts not in inquiry.passed}
        replies = zip(new, inquiry.ask(list(new.values())) if new else (), strict=True)
        answered |= {document: reply for document, reply in replies if reply is not None}
        asked += len(new)
    classifier, findings = trained.corrected(answered)
    return classifier, answered, findings | {"asked": asked}


def round_size(answer_count: int) -> int:
    return int(np.clip(RULE.growth * answer_count, RULE.smallest_round, RULE.largest_round))


def choose_questions(
    trained: Trained, answered: Answered, is_open: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` of the open documents."""
    # Nothing is learned from unknown words.
    margins = np.where(is_open & trained.corpus.usable, trained.margins(answered), np.inf)
    left = int(np.isfinite(margins).sum())
    size = min(
        max(min(RULE.candidates_each * count, int(RULE.candidate_share * left)), count), left
    )
    # Ties fall at random, or a model that knows nothing yet would read the corpus from the top.
    shuffled = np.random.default_rng(0).permutation(len(margins))
    candidates = np.sort(shuffled[np.argsort(margins[shuffled], kind="stable")[:size]])
    if size <= count:
        return candidates
    points = unit_vectors(trained.points(answered, candidates)).astype(np.float64)
    starts = points[np.random.default_rng(0).choice(size, count, replace=False)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # An empty cluster keeps its start.
        centres = unit_vectors(kmeans2(points, starts, _CLUSTERING_STEPS, minit="matrix")[0])
    return candidates[np.unique(vq(centres, points)[0])]
