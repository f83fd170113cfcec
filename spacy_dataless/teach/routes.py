"""The page's requests. Only the page's own files, which hold no data, are open to all."""

import secrets
from concurrent.futures import Future, wait
from functools import partial
from itertools import count
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

import flask
import msgspec

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.values import from_json, to_json
from spacy_dataless.teach import browsing
from spacy_dataless.teach.answers import QuestionId
from spacy_dataless.teach.asking import deciding_words, described, next_question
from spacy_dataless.teach.background import Background
from spacy_dataless.teach.finishing import finish
from spacy_dataless.teach.label_changes import Change
from spacy_dataless.teach.session import Conflict, Session
from spacy_dataless.teach.standing import standing

Body = TypeVar("Body")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST_BYTES = 4 << 20
_SECONDS_FOR_A_JOB = 1.0  # After which the page is told to ask again.
_DOUBTING, _GROUPING, _FINISHING = "Checking the answers", "Looking for groups", "Finishing"


class _About(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^[at][0-9a-f]{16}$")]

    @property
    def question(self) -> QuestionId:
        return QuestionId.parse(self.id)


class _Next(msgspec.Struct):
    audit_only: bool = False


class _Undo(_About):
    audit_only: bool = False


class _Answer(_About):
    labels: tuple[str, ...] | None
    correcting: bool = False
    audit_only: bool = False


class _LabelChange(msgspec.Struct):
    change: Change


class _Text(msgspec.Struct):
    text: str = ""


def make_app(session: Session, background: Background, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_url_path="")
    # A site that points its own name at this machine is turned away.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST_BYTES
    app.add_url_rule("/", "page", partial(app.send_static_file, "index.html"))
    app.register_blueprint(_api(session, background, token), url_prefix="/api")

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        if flask.request.path.endswith(".js"):  # Windows may have the type down as plain text.
            response.mimetype = "text/javascript"
        return response

    return app


def _api(session: Session, background: Background, token: str) -> flask.Blueprint:
    api, finishes = flask.Blueprint("api", __name__), count()

    @api.before_request
    def require_token() -> flask.Response | None:
        # Not a cookie, which browsers also send to other users' servers on this machine.
        given = flask.request.headers.get("Authorization", "")
        if secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            return None
        return _json({"error": "Open the whole address that the teach command printed."}, 401)

    @api.errorhandler(DatalessError)
    @api.errorhandler(OSError)
    def explain_error(error: Exception) -> flask.Response:
        return _json({"error": str(error)}, 409 if isinstance(error, Conflict) else 400)

    @api.post("/status")
    def status() -> flask.Response:
        with session.reading():
            finishing, name = background.latest(_FINISHING), session.settings.corpus.name
            found = {
                "corpus": PurePath(name).name or name,
                "documents": len(session.texts.texts),
                "version": session.version,
                "label_version": session.label_version,
                "revision": background.revision,
                "activity": background.activity,
                "notices": background.notices,
                "finished": None if finishing is None else _outcome(finishing),
            }
        return _json(found)

    @api.post("/next")
    def next_() -> flask.Response:
        return _json(next_question(session, _body(_Next).audit_only))

    @api.post("/answer")
    def answer() -> flask.Response:
        body = _body(_Answer)
        with session.lock:  # The model's thread then starts only when the next question is made.
            session.answer(body.question, body.labels, body.correcting)
            return _json(next_question(session, body.audit_only))

    @api.post("/undo")
    def undo() -> flask.Response:
        body = _body(_Undo)
        session.undo(body.question)
        return _json(next_question(session, body.audit_only))

    @api.post("/question")
    def question() -> flask.Response:
        with session.reading():
            return _json(described(session, _body(_About).question))

    @api.post("/words")
    def words() -> flask.Response:
        return _json(deciding_words(session, _body(_About).question))

    @api.post("/standing")
    def standing_() -> flask.Response:
        return _json(standing(session, background))

    @api.post("/labels")
    def labels() -> flask.Response:
        return _json(browsing.label_list(session))

    @api.post("/label-texts")
    def label_texts() -> flask.Response:
        return _json(browsing.label_texts(session, _body(_Text).text))

    @api.post("/change-labels")
    def change_labels() -> flask.Response:
        session.change_labels(_body(_LabelChange).change)
        return _json(browsing.label_list(session))

    @api.post("/answers")
    def answers() -> flask.Response:
        job = background.job(_DOUBTING, session.version, background.doubts)
        is_done = bool(wait([job], _SECONDS_FOR_A_JOB).done)
        found = browsing.answer_list(session, job.result() if is_done else {}, _body(_Text).text)
        return _json(found | {"pending": not is_done})

    @api.post("/groups")
    def groups() -> flask.Response:
        with session.reading():
            work = partial(browsing.missing_groups, session, session.labels)
            job = background.job(_GROUPING, session.label_version, work)
        wait([job], _SECONDS_FOR_A_JOB)
        return _json(_outcome(job))

    @api.post("/finish")
    def finish_() -> flask.Response:
        job = background.job(_FINISHING, next(finishes), partial(finish, session))
        return _json(_outcome(job))

    return api


def _outcome(job: Future[dict[str, Any]]) -> dict[str, Any]:
    if not job.done():
        return {"pending": True}
    return job.result() if job.exception() is None else {"failure": str(job.exception())}


def _body(kind: type[Body]) -> Body:
    try:
        return msgspec.convert(from_json(flask.request.get_data() or b"{}"), kind)
    except ValueError as error:
        raise DatalessError(f"The request is not one that the page makes: {error}") from error


def _json(value: Any, status: int = 200) -> flask.Response:
    return flask.Response(to_json(value), status, mimetype="application/json")
