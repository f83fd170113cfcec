"""Which question comes next. It never waits for the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from spacy_dataless.teach.answers import EditableAnswers, QuestionId, is_reopened
from spacy_dataless.teach.texts import Texts


@dataclass(frozen=True)
class AuditMix:
    """How many training questions come between two audit questions."""

    at_first: int = 2
    enough: int = 100  # Audit answers, after which they narrow the interval slowly.
    later: int = 4
    while_rechecking: int = 1


MIX = AuditMix()


class QuestionOrder:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self.chosen: list[int] = []  # Positions in the corpus, as the model would have them asked.
        self.spare: list[int] = []  # Random ones, for when the person is ahead of the model.
        self.current: QuestionId | None = None  # It stays until it is answered, in every tab.

    def next(self, answers: EditableAnswers, audit_only: bool) -> QuestionId | None:
        current = self.current
        if current is None or answers.is_settled(current) or audit_only > current.is_audit:
            audit = self._audit_questions(answers)
            training = iter(()) if audit_only else self._training_questions(answers)
            order = (audit, training) if _audit_is_due(answers) else (training, audit)
            self.current = next(chain(*order), None)
        return self.current

    def position(self, question: QuestionId, answers: EditableAnswers) -> int | None:
        """Of a question that has no answer yet. None if it is not one to ask."""
        if question.is_audit:
            return self._texts.reserved.get(question.key)
        if self.is_held_out(question.key, answers):
            return None
        return self._texts.first_positions.get(question.key)

    def is_held_out(self, key: int, answers: EditableAnswers) -> bool:
        return key in self._texts.reserved or QuestionId(key, True) in answers.entries

    def waiting(self, answers: EditableAnswers) -> list[int]:
        """The chosen positions that are still to be asked about."""
        return [position for position in self.chosen if self._is_open(position, answers)]

    def _is_open(self, position: int, answers: EditableAnswers) -> bool:
        key = self._texts.keys[position]
        return QuestionId(key, False) not in answers.entries and not self.is_held_out(key, answers)

    def _audit_questions(self, answers: EditableAnswers) -> Iterator[QuestionId]:
        yield from (own for own in _reopened(answers) if own.is_audit)
        for key in self._texts.reserved:
            # Another oracle may have taught it before the first session.
            taught = answers.entries.get(QuestionId(key, False))
            if QuestionId(key, True) not in answers.entries and not (taught and taught.answer):
                yield QuestionId(key, True)

    def _training_questions(self, answers: EditableAnswers) -> Iterator[QuestionId]:
        for question in _reopened(answers):
            if not self.is_held_out(question.key, answers):
                yield question
        for position in chain(self.chosen, self.spare):
            if self._is_open(position, answers):
                yield QuestionId(self._texts.keys[position], False)


def _reopened(answers: EditableAnswers) -> Iterator[QuestionId]:
    return (question for question, entry in answers.entries.items() if is_reopened(entry))


def _audit_is_due(answers: EditableAnswers) -> bool:
    gap = MIX.at_first if len(answers.audited()) < MIX.enough else MIX.later
    if any(question.is_audit for question in _reopened(answers)):
        gap = MIX.while_rechecking
    recent = list(islice(answers.latest_first(), gap))
    return len(recent) == gap and not any(question.is_audit for question in recent)
