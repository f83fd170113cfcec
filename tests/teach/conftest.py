import json
from contextlib import ExitStack

import pytest

from spacy_dataless.io.corpus import Corpus
from spacy_dataless.teach.answers import QuestionId
from spacy_dataless.teach.asking import next_question
from spacy_dataless.teach.background import Background
from spacy_dataless.teach.files import SessionFiles
from spacy_dataless.teach.session import Session
from spacy_dataless.teach.settings import Settings
from spacy_dataless.teach.texts import Texts
from tests.teach.tickets import LABELS, TICKETS, write_corpus


class Teaching:
    """A session whose model is fitted only when a test says so."""

    def __init__(self, folder, labels, truth, text_column=None, **options):
        self.corpus, self.truth = folder / "tickets.jsonl", truth
        if not self.corpus.exists():
            write_corpus(self.corpus, truth)
        source, self.files = (
            Corpus(self.corpus, text_column=text_column),
            SessionFiles(folder / "model"),
        )
        self.files.start_labels(labels, options.get("fallback"))
        self.session = Session(Settings(source, options, processes=1), self.files, Texts(source))
        self.background = Background(self.session)

    def fit(self):
        while self.background.step():
            pass
        return self

    def question(self, audit_only=False):
        return next_question(self.session, audit_only)["question"]

    def answer(self, count, audit_only=False, say=None):
        """By default truthfully. Returns the questions."""
        asked = []
        while len(asked) < count and (question := self.question(audit_only)):
            topic = self.truth.get(question["text"])
            said = (topic,) if topic in self.session.choices.names else ()
            self.session.answer(QuestionId.parse(question["id"]), say(said) if say else said)
            asked.append(question)
        return asked

    def rows(self):
        return [json.loads(line) for line in self.files.answers.read_bytes().splitlines()]


@pytest.fixture
def start(tmp_path):
    """Starts a session, or resumes it."""
    with ExitStack() as stack:

        def start(labels=LABELS, truth=TICKETS, **options):
            teaching = Teaching(tmp_path, labels, truth, **options)
            stack.enter_context(teaching.background)
            return teaching

        yield start
