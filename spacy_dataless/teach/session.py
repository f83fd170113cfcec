"""A session's labels and answers, and what a person can do to them.

Requests come on several threads, and the model is fitted on another. All hold `lock` while they
read or change the session, and none fits a model while it does.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.log import Item
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.sheet import AUDIT_ID, audit_id
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.teach.answers import EditableAnswers, QuestionId, said_in
from spacy_dataless.teach.evaluation import Evaluation
from spacy_dataless.teach.files import SessionFiles
from spacy_dataless.teach.label_changes import Change, changed
from spacy_dataless.teach.question_order import QuestionOrder
from spacy_dataless.teach.settings import Settings
from spacy_dataless.teach.texts import AUDIT_SEED, Texts


class Conflict(DatalessError):
    """Another tab was there first."""


@dataclass(frozen=True)
class Model:
    """The latest fit. Until a change of labels is trained, it is of the earlier labels."""

    classifier: Classifier
    renamed: Mapping[str, str] = field(default_factory=dict)  # Its labels that have new names.
    evaluation: Evaluation | None = None  # Of this fit, or of the one before.

    def current_name(self, name: str) -> str:
        return self.renamed.get(name, name)


class Session:
    def __init__(self, settings: Settings, files: SessionFiles, texts: Texts) -> None:
        self.settings, self.files, self.texts = settings, files, texts
        self.lock = threading.Condition()  # Notified of each change.
        self.order = QuestionOrder(texts)
        self.labels: LabelSet | None = None
        self.model: Model | None = None
        self.before_change: Model | None = None  # The last one of the labels before these.
        self.version = self.label_version = 0
        self.finished_version = 0  # If `version` is later, the pipeline lacks a change.
        self._load()

    @property
    def choices(self) -> Choices:
        if self.labels is None:
            raise DatalessError("There are no labels yet. Add some first.")
        return Choices(self.labels, self.settings.mode)

    @property
    def audit_size(self) -> int:
        """Rows enough for any audit answer, be it from the page or from the command `audit`."""
        return max(self.texts.reserved_rows, len(self.answers.audited()))

    @property
    def evaluation(self) -> Evaluation | None:
        """The latest one, if it is of today's labels."""
        found = None if self.model is None else self.model.evaluation
        return found if found and found.draw.classifier.labels is self.labels else None

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.lock:
            if self.files.versions() != self._file_versions:  # Saved by an editor, perhaps.
                self._load()
                self._announce()
            yield

    def item(self, question: QuestionId) -> Item:
        """Of a question that has an answer, or that may be asked."""
        entry = self.answers.entries.get(question)
        is_safe = question.is_audit or not self.order.is_held_out(question.key, self.answers)
        if entry is not None and (is_safe or entry.answer is not None):
            return Item(entry.texts, entry.row.get("place") or entry.place, entry.row.get("id"))
        if (position := self.order.position(question, self.answers)) is None:
            raise DatalessError("That text is not among the questions. Reload the page.")
        item = self.texts.item(position)
        if question.is_audit:
            marked = {AUDIT_ID: audit_id(AUDIT_SEED, self.texts.reserved_rows, question.key)}
            item = item._replace(extra={**item.extra, **marked})
        return item

    def answer(self, question: QuestionId, said: Names | None, correcting: bool = False) -> None:
        """None skips. A request that is sent twice counts once."""
        with self._changing():
            if self.answers.is_settled(question):
                earlier = said_in(self.answers.entries[question])
                if earlier == said or (earlier and said and set(earlier) == set(said)):
                    return
                if not correcting:
                    raise Conflict(
                        "That text was answered in another tab, and that answer stands. "
                        "You can correct it under Answers."
                    )
            elif said is None and not correcting and question in self.answers.entries:
                entry = self.answers.entries[question]
                said = None if entry.failed else said_in(entry)  # Only its recheck is skipped.
            self.answers.put(question, self.item(question), said, self.choices)

    def undo(self, question: QuestionId) -> None:
        with self._changing():
            if question != self.answers.last:
                raise Conflict("Another tab has changed the answers since, so none was undone.")
            self.answers.undo()
            self.order.current = question

    def change_labels(self, change: Change) -> None:
        with self._changing():
            fallback = self.settings.mode.fallback
            descriptions, renamed = changed(self.labels, change, fallback)
            labels = LabelSet(descriptions, fallback)
            # With both the old names and the new on disk, a crash finds no answer without a label.
            earlier = {} if self.labels is None else self.labels.to_mapping()
            self.files.write_labels(earlier | descriptions)
            self._take_labels(labels, renamed)
            self.files.write_labels(descriptions)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.reading():
            yield
            self._announce()

    def _announce(self) -> None:
        self._file_versions = self.files.versions()
        self.version += 1
        self.lock.notify_all()

    def _load(self) -> None:
        labels = self.files.read_labels(self.settings.mode.fallback) or self.labels
        self.answers = EditableAnswers(self.files.answers)
        self.order.current = None
        if labels is not None:
            self._take_labels(labels, {})
        self._file_versions = self.files.versions()

    def _take_labels(self, labels: LabelSet, renamed: Mapping[str, str]) -> None:
        choices = Choices(labels, self.settings.mode)
        offered = {renamed.get(name, name) for name in self.files.offered}
        has_new = bool(offered) and not offered.issuperset(labels.class_names)
        self.answers.refit(choices, renamed, recheck=has_new)
        self.files.offered = list(choices.names)
        if self.labels is not None and self.labels.to_mapping() == labels.to_mapping():
            return
        self.labels, self.label_version = labels, self.label_version + 1
        if self.model is not None:
            self.model = _renamed(self.model, renamed)
        if self.model is not None and self.model.evaluation is not None:
            self.before_change = self.model
        elif self.before_change is not None:
            self.before_change = _renamed(self.before_change, renamed)


def _renamed(model: Model, renamed: Mapping[str, str]) -> Model:
    earlier = {name: renamed.get(now, now) for name, now in model.renamed.items()}
    return replace(model, renamed={**renamed, **earlier})
