"""Where the model stands: the audit's figures, the learning curve and the advice."""

from collections.abc import Mapping
from typing import Any

import scipy.stats  # noqa: F401 (or the first audit answer would wait for it)

from spacy_dataless.insight.agreement import Agreement, Names
from spacy_dataless.insight.audit.acceptance import DEFAULT_PRECISION
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.insight.audit.result import Audit
from spacy_dataless.teach.answers import said_in
from spacy_dataless.teach.background import Background
from spacy_dataless.teach.learning_curve import STOPPING
from spacy_dataless.teach.session import Session

_SHARES_SHOWN, _PAIRS_SHOWN = 12, 5


def audit_of(draw: Draw, audited: Mapping[int, Names | None]) -> Audit | None:
    """None until the sample has an answer."""
    answers = draw.answered(audited)
    has_any = any(names is not None for names in answers)
    return Audit(draw, answers, DEFAULT_PRECISION) if has_any else None


def standing(session: Session, background: Background) -> dict[str, Any]:
    with session.reading():
        evaluation, curve, audited = session.evaluation, background.curve, session.answers.audited()
        entries = session.answers.entries.items()
        found: dict[str, Any] = {
            "rechecking": session.answers.audits_to_recheck(),
            # Training cannot learn from these, since every text must have a label.
            "fit_none": sum(said_in(e) == () and e.answer is None for _, e in entries),
            "answers_to_judge_by": STOPPING.window,
            "counts": session.answers.counts(),
            "pending": evaluation is None and session.model is not None,
            "accuracy": None,
            "trend": None,
        }
    if evaluation is None:
        return found
    if trend := curve.trend(evaluation):
        found["trend"] = trend._asdict()
    draw = evaluation.draw
    if (audit := audit_of(draw, audited)) is None:
        return found
    answers = draw.answered(audited)
    rows = draw.rows[: len(answers)]
    points = [
        (count, *audit.accuracy_of(predicted[row.key] for row in rows))
        for count, predicted in curve.before(evaluation.answer_count).items()
        if all(row.key in predicted for row in rows)
    ]
    agreement = Agreement(draw.classifier.labels)
    agreement.add(answers, (row.predicted for row in rows))
    offered = set(draw.classifier.labels.leaf_names)
    largest = [name for name in audit.largest_first() if name in offered]
    shares: list[tuple[Any, ...]] = [
        (name, *audit.shares[name]) for name in largest[:_SHARES_SHOWN]
    ]
    if () in answers and draw.classifier.labels.fallback is None:
        # Their share is what a model that never gives a label would get right.
        shares.append((None, *audit.accuracy_of(() for _ in rows)))
    return found | {
        "accuracy": audit.accuracy,
        "curve": [*points, (evaluation.answer_count, *audit.accuracy)],
        "shares": shares,
        "more_shares": len(largest[_SHARES_SHOWN:]),
        "confused": agreement.mistakes()[:_PAIRS_SHOWN],
    }
