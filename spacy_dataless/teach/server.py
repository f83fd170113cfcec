"""Serving the page to this machine's own user."""

import html
import logging
import secrets
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.teach.background import Background
from spacy_dataless.teach.session import Session

_HOST = "127.0.0.1"
_SECONDS_TO_CLOSE = 2
# A request gives up the interpreter lock dozens of times, and would wait 5 ms for it each time.
_SWITCH_SECONDS = 0.0002
_THREADS = 8  # Some requests wait a second for a job, and an answer must not queue behind them.


def require_libraries() -> None:
    for module in ("flask", "waitress", "filelock"):
        import_extra(module, extra="teach", purpose="teach")


@contextmanager
def serving(session: Session, background: Background, port: int = 0) -> Iterator[str]:
    """Yield the page's address. The token is in its fragment, which browsers send nowhere."""
    from waitress import wasyncore
    from waitress.server import BaseWSGIServer, create_server

    from spacy_dataless.teach.routes import make_app

    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = make_app(session, background, token)
    sockets: dict[int, Any] = {}
    try:
        server = create_server(app, sockets, host=_HOST, port=port, threads=_THREADS)
    except OSError as error:
        raise DatalessError(
            f"Cannot listen on port {port}: {error.strerror}. Name another, or leave --port out."
        ) from error
    assert isinstance(server, BaseWSGIServer)
    thread = threading.Thread(target=server.run, name="teach-server", daemon=True)
    thread.start()
    usual_switch = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield f"http://{_HOST}:{server.getsockname()[1]}/#{token}"
    finally:
        sys.setswitchinterval(usual_switch)
        server.task_dispatcher.shutdown()  # An answer that is being saved is saved whole.
        trigger: Any = server.trigger  # It has the server's own thread close them.
        trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join(_SECONDS_TO_CLOSE)


def open_in_browser(address: str, private_folder: Path) -> None:
    """By way of a private file, since other users can see a browser's command line."""
    page = private_folder / "open.html"
    page.unlink(missing_ok=True)
    page.touch(0o600)
    link = html.escape(address)
    page.write_text(
        f'<!DOCTYPE html><meta http-equiv="refresh" content="0; url={link}">'
        f'<a href="{link}">Open the page</a>'
    )
    threading.Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()
