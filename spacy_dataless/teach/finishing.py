"""Writing the pipeline and its report. The labels and the answers are on disk all along."""

from typing import Any

from spacy_dataless.api import train
from spacy_dataless.insight.api import make_report
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.insight.subject import component_of
from spacy_dataless.teach.session import Session
from spacy_dataless.teach.standing import audit_of
from spacy_dataless.teach.texts import AUDIT_SEED


def finish(session: Session) -> dict[str, Any]:
    """Train as `train --examples` does, so that the files always give this very model."""
    settings, files = session.settings, session.files
    with session.reading():
        labels, version = session.choices.labels, session.version
        rows = [entry.row for entry in session.answers.rows()]
        has_examples, audited = bool(session.answers.examples()), session.answers.audited()
        audit_size, rechecking = session.audit_size, session.answers.audits_to_recheck()
    folder = files.pipeline_folder()
    folder.check()
    nlp = train(
        settings.corpus,
        labels.to_mapping(),
        examples=rows if has_examples else None,
        lang=settings.lang,
        processes=settings.processes,
        progress=False,
        **settings.options,
    )
    with folder.draft() as draft:
        nlp.to_disk(draft)
    draw = Draw(component_of(nlp).classifier, settings.corpus, audit_size, AUDIT_SEED)
    audit = audit_of(draw, audited)
    make_report(settings.corpus, nlp, audit=audit).write(files.report, force=files.force)
    session.finished_version = version
    written = {
        "pipeline": files.pipeline,
        "labels": files.labels,
        "answers": files.answers,
        "report": files.report,
    }
    return {
        "files": {kind: str(path.absolute()) for kind, path in written.items()},
        "accuracy": None if audit is None else audit.accuracy,
        "rechecking": rechecking,
        "acceptance": None if audit is None or audit.accepted.score is None else audit.advice(),
    }
