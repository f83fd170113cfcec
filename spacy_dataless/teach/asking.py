"""A question as the page shows it."""

from pathlib import PurePath
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.explanation import explain
from spacy_dataless.insight.rendering import excerpt
from spacy_dataless.io.values import to_cell
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.models.example_hashes import CELL_CHARACTERS
from spacy_dataless.teach.answers import QuestionId, said_in
from spacy_dataless.teach.session import Model, Session

_GUESSES = 9  # One for each digit.
_EXCERPT_CHARACTERS = 70


def next_question(session: Session, audit_only: bool = False) -> dict[str, Any]:
    """With the answer that can be undone. There is no question before the first model."""
    with session.reading():
        answers, model = session.answers, session.model
        question = None if model is None else session.order.next(answers, audit_only)
        found: dict[str, Any] = {
            "question": None if question is None else described(session, question),
            "last": None,
            "counts": answers.counts(),
            "ready": model is not None,
            "label_version": session.label_version,
            "version": session.version,
        }
        if (last := answers.last) is not None:
            entry = answers.entries[last]
            text = excerpt(entry.texts[0], _EXCERPT_CHARACTERS)
            found["last"] = {"id": str(last), "text": text, "labels": said_in(entry)}
        return found


def described(session: Session, question: QuestionId) -> dict[str, Any]:
    """An audit's question carries nothing of the model's, since a guess sways the answer."""
    item, entry = session.item(question), session.answers.entries.get(question)
    text, model = item.texts[0], None if question.is_audit else session.model
    return {
        "id": str(question),
        "audit": question.is_audit,
        "text": text[:CELL_CHARACTERS],
        "length": len(text),
        "cut": len(text) > CELL_CHARACTERS,
        "place": PurePath(item.place).name if item.id is None else to_cell(item.id),
        "guesses": [] if model is None else _guesses(session, model, text),
        "earlier": None if entry is None else {"labels": said_in(entry), "unfit": entry.failed},
    }


def deciding_words(session: Session, question: QuestionId) -> dict[str, Any]:
    """The text in runs, each with a strength from -1, for the runner-up, to 1."""
    with session.reading():
        text, model = session.item(question).texts[0][:CELL_CHARACTERS], session.model
    if question.is_audit or model is None:
        raise DatalessError("An audit question shows no guess, so that its answer is fair.")
    found = explain(model.classifier, None, {TEXT: [text]})
    runs = [
        [run, round(strength if share > 0 else -strength, 2)]
        for run, share, strength in found.pieces(TEXT)
    ]
    label, against = (name and model.current_name(name) for name in (found.label, found.against))
    return {"runs": runs, "label": label, "against": against}


def _guesses(session: Session, model: Model, text: str) -> list[tuple[str, float]]:
    predictions = model.classifier.predict({TEXT: [text[:CELL_CHARACTERS]]})
    offered, scores = set(session.choices.names), predictions.scores[0]
    guesses: dict[str, float] = {}
    for column in (-scores).argsort(kind="stable").tolist():
        if (name := model.current_name(predictions.labels[column])) in offered:
            guesses.setdefault(name, round(float(scores[column]), 3))
        if len(guesses) == _GUESSES:
            break
    return list(guesses.items())
