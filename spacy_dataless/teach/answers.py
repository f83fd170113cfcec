"""The answers file as a person works on it: answers are taken back, corrected and relabelled."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy_dataless.answers.choices import Answer, Choices
from spacy_dataless.answers.log import AnswerLog, Entry, Item
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.io.gold import AUDIT
from spacy_dataless.models.example_hashes import text_hash
from spacy_dataless.training.documents import Labelled

ORACLE = "teach"
_UNFIT = "it does not fit the labels"


class QuestionId(NamedTuple):
    key: int
    is_audit: bool

    def __str__(self) -> str:
        return f"{'a' if self.is_audit else 't'}{self.key:016x}"

    @classmethod
    def parse(cls, spelled: str) -> "QuestionId":
        """From `str` of one."""
        return cls(int(spelled[1:], 16), spelled[0] == "a")

    @classmethod
    def of(cls, entry: Entry) -> "QuestionId":
        return cls(text_hash(entry.texts), entry.purpose == AUDIT)


class EditableAnswers:
    """Each change is on the disk when its method returns."""

    def __init__(self, path: Path) -> None:
        self._log = AnswerLog(path)
        self._log.require_writable()
        self._ids = list(map(QuestionId.of, self._log.entries))
        self._index()
        # What each answer replaced. Those of earlier runs can be taken back too.
        self._undoable: list[tuple[QuestionId, Entry | None]] = [
            (question, None)
            for question, entry in self.entries.items()
            if entry.row.get("oracle") == ORACLE
        ]

    @property
    def last(self) -> QuestionId | None:
        """What `undo` would take back."""
        return next(self.latest_first(), None)

    def latest_first(self) -> Iterator[QuestionId]:
        """The answers that were given on the page."""
        return (question for question, _ in reversed(self._undoable))

    def is_settled(self, question: QuestionId) -> bool:
        return question in self.entries and not is_reopened(self.entries[question])

    def examples(self) -> dict[int, Labelled]:
        """By key, in the order given."""
        return {
            question.key: example._replace(place="An answer")
            for question, entry in self.entries.items()
            if not question.is_audit and (example := entry.example) is not None
        }

    def audited(self) -> dict[int, Names | None]:
        return {
            question.key: None if entry.answer is None else entry.answer.labels
            for question, entry in self.entries.items()
            if question.is_audit
        }

    def counts(self) -> dict[str, int]:
        """Of those that can be learned from or scored on."""
        given = [own for own, entry in self.entries.items() if entry.answer is not None]
        audits = sum(question.is_audit for question in given)
        return {"audit": audits, "training": len(given) - audits}

    def audits_to_recheck(self) -> int:
        return sum(own.is_audit and is_reopened(entry) for own, entry in self.entries.items())

    def rows(self) -> list[Entry]:
        return list(self._log.entries)

    def put(self, question: QuestionId, item: Item, said: Names | None, choices: Choices) -> None:
        """Answer a question, or answer it anew. None skips it."""
        earlier = self.entries.get(question)
        purpose = AUDIT if question.is_audit else None
        entry = earlier or self._log.new_entry(item, None, ORACLE, purpose)
        entry = entry._replace(row={"oracle": ORACLE} | entry.row | {"oracle": ORACLE})
        if said is None:
            entry = entry.with_answer(None)
        else:
            entry = _expressed(entry, said, choices.read(said, "The answer", question.is_audit))
        if earlier is None:
            self._log.add(entry)
            self._ids.append(question)
            self.entries[question] = entry
        else:
            self._replace(question, entry)
        self._undoable.append((question, earlier))

    def undo(self) -> None:
        self._replace(*self._undoable[-1])
        self._undoable.pop()

    def refit(self, choices: Choices, renamed: Mapping[str, str], recheck: bool = False) -> None:
        """Bring the rows in line with changed labels.

        With `recheck`, there is a label that earlier answers could not choose. Training's are asked
        again if they have none. The audit's all are, since picking some would bias it.
        """
        entries = [_refitted(entry, choices, renamed) for entry in self._log.entries]
        if recheck:
            entries = [
                entry._replace(row=entry.row | {"recheck": True})
                if entry.purpose == AUDIT or said_in(entry) in ((), (choices.labels.fallback,))
                else entry
                for entry in entries
            ]
        if [each.row for each in entries] != [each.row for each in self._log.entries]:
            self._log.rewrite(entries)
            self._index()
        self._undoable = [
            (question, earlier and _refitted(earlier, choices, renamed))
            for question, earlier in self._undoable
        ]

    def _replace(self, question: QuestionId, entry: Entry | None) -> None:
        """In the place of the question's first row, so that the answers keep their order."""
        rows = list(zip(self._ids, self._log.entries, strict=True))
        place = self._ids.index(question)
        rows = [row for row in rows if row[0] != question]
        rows[place:place] = [] if entry is None else [(question, entry)]
        self._log.rewrite([own for _, own in rows])
        self._ids = [own for own, _ in rows]
        self._index()

    def _index(self) -> None:
        self.entries: dict[QuestionId, Entry] = {}
        for question, entry in zip(self._ids, self._log.entries, strict=True):
            if entry.answer is not None or not self.is_settled(question):
                self.entries[question] = entry


def is_reopened(entry: Entry) -> bool:
    return entry.failed or bool(entry.row.get("recheck"))


def said_in(entry: Entry) -> Names | None:
    """The labels as they were answered, which the label set may have no room for. None skips."""
    reply, labels = entry.row.get("reply"), None if entry.answer is None else entry.answer.labels
    is_list = isinstance(reply, list) and all(isinstance(name, str) for name in reply)
    # A label that someone has typed into the file since outranks the reply.
    return tuple(reply or ()) if is_list and set(labels or ()) <= set(reply or ()) else labels


def _expressed(entry: Entry, said: Sequence[str], answer: Answer | None) -> Entry:
    """What the label fields cannot hold stays in `reply`, for labels that can."""
    if answer is None or len(answer.labels) < len(set(said)):
        return entry.with_answer(answer, reply=list(said))
    return entry.with_answer(answer)


def _refitted(entry: Entry, choices: Choices, renamed: Mapping[str, str]) -> Entry:
    if (said := said_in(entry)) is None:
        return entry
    said = tuple(dict.fromkeys(renamed.get(name, name) for name in said))
    notes = {"recheck": True} if entry.row.get("recheck") else {}
    try:
        known = said if choices.exclusive else filter(choices.labels.find, said)
        answer = choices.read(list(known), entry.place, entry.purpose == AUDIT)
    except DatalessError:
        return entry.with_answer(None, error=_UNFIT, reply=list(said))
    scores = None if entry.answer is None else entry.answer.scores
    if answer is not None and scores is not None:
        moved = {renamed.get(name, name): score for name, score in scores.items()}
        if len(moved) == len(scores) and all(map(choices.labels.find, moved)):
            answer = answer._replace(scores=moved)
    entry = _expressed(entry, said, answer)
    return entry._replace(row=entry.row | notes)
