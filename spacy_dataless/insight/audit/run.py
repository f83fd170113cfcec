"""An audit from start to end: draw a sample, and get its answers from an oracle or a file."""

from pathlib import Path

from spacy_dataless.answers.asking import DEFAULT_BUDGET, ask
from spacy_dataless.answers.base import Oracle
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.log import AnswerLog
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.insight.audit.result import Audit
from spacy_dataless.insight.audit.sheet import AUDIT_ID, Recorded, audit_id, sheet_rows, valid_names
from spacy_dataless.io.documents import Source
from spacy_dataless.io.gold import AUDIT
from spacy_dataless.io.output import write_rows
from spacy_dataless.models.classifier import Classifier


def ask_oracle(
    classifier: Classifier,
    corpus: Source,
    oracle: Oracle,
    answers: str | Path | None,
    budget: int | None,
    seed: int | None,
    precision: float,
) -> Audit:
    log, choices = AnswerLog(answers, list(classifier.tables)), _choices(classifier)
    draw = _draw(classifier, corpus, DEFAULT_BUDGET if budget is None else budget, seed or 0)
    rows = draw.distinct()
    items = [
        row.item._replace(extra={AUDIT_ID: audit_id(draw.seed, draw.size, key)})
        for key, row in rows.items()
    ]
    found = {
        key: valid_names(entry.answer.labels if entry.answer else None, choices, entry.place)
        for key, entry in zip(rows, ask(oracle, items, choices, log, AUDIT), strict=True)
    }
    return Audit(draw, draw.answered(found), precision)


def read_answers(
    classifier: Classifier, corpus: Source, answers: str | Path, precision: float
) -> Audit:
    recorded = Recorded.read(answers, classifier.labels)
    draw = _draw(classifier, corpus, recorded.size, recorded.seed)
    return Audit(draw, recorded.answers(draw, _choices(classifier)), precision)


def write_sheet(
    classifier: Classifier,
    corpus: Source,
    path: Path,
    answers: str | Path | None,
    budget: int | None,
    seed: int | None,
    force: bool,
) -> int:
    """The number of rows to fill in."""
    earlier = None if answers is None else Recorded.read(answers, classifier.labels)
    if budget is None:
        budget = DEFAULT_BUDGET if earlier is None else earlier.size
    if seed is None:
        seed = 0 if earlier is None else earlier.seed
    rows = sheet_rows(_draw(classifier, corpus, budget, seed), earlier)
    write_rows(path, rows, force)
    return sum(not (row.get("label") or row.get("labels")) for row in rows)


def _draw(classifier: Classifier, corpus: Source, size: int, seed: int) -> Draw:
    draw = Draw(classifier, corpus, size, seed)
    if not draw.rows:
        raise DatalessError(
            "The model learned from every document of the corpus, so none can test it. "
            "Audit it on texts that were not among its examples."
        )
    return draw


def _choices(classifier: Classifier) -> Choices:
    return Choices(classifier.labels, classifier.decision.mode)
