"""The model for one label set: self-trained once, and corrected as the answers change."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np

from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.indicators import LabelIndicators
from spacy_dataless.insight.survey import Decisions
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.example_hashes import text_hash
from spacy_dataless.teach.settings import Settings
from spacy_dataless.teach.texts import Texts
from spacy_dataless.training.documents import Inquiry, Labelled
from spacy_dataless.training.questions import choose_questions, round_size
from spacy_dataless.training.targets import class_names
from spacy_dataless.training.trained import Answered, Trained, with_example_hashes
from spacy_dataless.training.trainer import self_train

Examples = Mapping[int, Labelled]  # By key, in the order given.

_FOLDS, _FEWEST_TO_DOUBT = 5, 10
_SPARE_QUESTIONS = 5000
# The page asks the questions. With an inquiry, training starts even if the names mean nothing.
_ASKED_LATER = Inquiry(lambda questions: (), budget=0)


@contextmanager
def open_learner(
    settings: Settings, texts: Texts, labels: LabelSet, examples: Examples
) -> Iterator["Learner"]:
    request = replace(
        settings.training_request(labels),
        corpus=texts.texts,
        examples=list(examples.values()),
        inquiry=_ASKED_LATER,
    )
    with self_train(request, settings.processes) as trained:
        yield Learner(trained, texts)


class Learner:
    def __init__(self, trained: Trained, texts: Texts) -> None:
        self._trained = trained
        self._positions = trained.corpus.corpus_rows(np.arange(len(trained.corpus)))
        self._documents: dict[int, int] = {}  # By key.
        for document, position in enumerate(self._positions.tolist()):
            if position >= 0:
                self._documents.setdefault(texts.keys[position], document)
        self._is_askable = np.zeros(len(self._positions), bool)
        self._is_askable[
            [
                document
                for key, document in self._documents.items()
                if key in texts.first_positions and key not in texts.reserved
            ]
        ] = True
        self._documents |= {text_hash(own.texts): n for n, own in trained.examples.items()}

    def holds(self, examples: Examples) -> bool:
        """Whether all are in the dataset. One that it has set aside takes a new learner."""
        return all(key in self._documents for key in examples)

    def classifier(self, examples: Examples) -> Classifier:
        answered = self._answered(examples)
        return with_example_hashes(self._trained.corrected(answered)[0], answered)

    def questions(self, examples: Examples, closed: Collection[int]) -> list[int]:
        """The next round, as positions in the corpus. `closed` has the keys to leave out."""
        is_open = self._is_askable.copy()
        is_open[[self._documents[key] for key in closed if key in self._documents]] = False
        count = round_size(len(examples))
        chosen = choose_questions(self._trained, self._answered(examples), is_open, count)
        # A sorted corpus would otherwise bring each class's questions in a run.
        return np.random.default_rng(0).permutation(self._positions[chosen]).tolist()

    def random_questions(self) -> list[int]:
        shuffled = np.random.default_rng(0).permutation(self._positions[self._is_askable])
        return shuffled[:_SPARE_QUESTIONS].tolist()

    def doubts(self, examples: Examples) -> dict[int, tuple[float, Names]]:
        """For answers that a model without them contradicts: how firmly, to 1, and its labels."""
        found: dict[int, tuple[float, Names]] = {}
        for fold in range(_FOLDS if len(examples) >= _FEWEST_TO_DOUBT else 0):
            held = dict(islice(examples.items(), fold, None, _FOLDS))
            rest = self._answered({key: own for key, own in examples.items() if key not in held})
            classifier, _ = self._trained.corrected(rest, quickly=True)
            labels, mode = classifier.labels, classifier.decision.mode
            columns = LabelIndicators(labels)
            leaves = np.isin(labels.names, class_names(labels, mode))
            guesses = Decisions.of(classifier, {TEXT: [own.texts[0] for own in held.values()]})
            given = columns.matrix(own.labels for own in held.values())
            errors = (guesses.scores - given)[:, leaves]
            over, under = errors.max(axis=1).clip(0), (-errors).max(axis=1).clip(0)
            # Among many classes every score is low, so the model must also be sure of another.
            doubts = (over + under) / 2 if mode.exclusive_classes else np.maximum(over, under)
            differs = (columns.matrix(guesses.names) != given).any(axis=1)
            for key, doubt, names, own in zip(held, doubts, guesses.names, differs, strict=True):
                if own:
                    found[key] = float(doubt), names
        return found

    def _answered(self, examples: Examples) -> Answered:
        return {self._documents[key]: example for key, example in examples.items()}
