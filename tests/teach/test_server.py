"""Who is let in, and what the command refuses."""

from queue import Queue

import pytest

pytest.importorskip("flask")
pytest.importorskip("waitress")
pytest.importorskip("filelock")

from spacy_dataless.teach.files import SessionFiles
from spacy_dataless.teach.routes import make_app
from spacy_dataless.teach.server import open_in_browser
from tests.teach.tickets import tickets, write_corpus

TOKEN = {"Authorization": "Bearer secret"}


@pytest.fixture
def app(start):
    teaching = start()
    return make_app(teaching.session, teaching.background, "secret")


def test_every_request_for_data_needs_the_token(app):
    routes = [rule.rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert len(app.view_functions) == len(routes) + 2  # The page and its files.
    for route in routes:
        for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": "Bearer sécret"}):
            assert app.test_client().post(route, headers=headers).status_code == 401
    assert app.test_client().post("/api/status", headers=TOKEN).json["documents"] == 300


def test_other_sites_are_given_no_access(app):
    client = app.test_client()
    assert client.post("/api/status", headers=TOKEN | {"Host": "example.org"}).status_code == 400
    asked = client.options("/api/answer", headers={"Origin": "https://example.org"})
    assert "Access-Control-Allow-Origin" not in asked.headers
    with client.get("/") as page:
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("answer", "{", "not one that the page makes"),
        ("answer", '{"id": "x", "labels": []}', "not one that the page makes"),
        ("answer", '{"id": "t0000000000000000", "labels": []}', "not among the questions"),
        ("change-labels", '{"change": {"type": "drop"}}', "not one that the page makes"),
    ],
)
def test_a_bad_request_is_named(app, route, body, message):
    reply = app.test_client().post(f"/api/{route}", data=body, headers=TOKEN)
    assert reply.status_code == 400
    assert message in reply.json["error"]


def test_the_token_is_kept_off_the_browsers_command_line(tmp_path, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    open_in_browser("http://127.0.0.1:1/#secret", tmp_path)
    assert opened.get(timeout=10) == (tmp_path / "open.html").resolve().as_uri()
    assert "#secret" in (tmp_path / "open.html").read_text()
    assert not (tmp_path / "open.html").stat().st_mode & 0o077


@pytest.fixture
def teach(dataless, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "tickets.jsonl", tickets(20))
    labels = ("--label", "billing", "--label", "delivery", "--no-browser")

    def refusal(*words):
        result = dataless("teach", *words, *labels)
        assert result.exit_code == 1
        return result.output

    return refusal


@pytest.mark.parametrize(
    "name", ["model/notes.txt", "model.report.html", "model.labels.yml", "model.answers.jsonl"]
)
def test_a_file_of_the_users_is_never_replaced(teach, tmp_path, name):
    (tmp_path / "model").mkdir()
    (tmp_path / name).write_text("mine")
    assert name in teach("tickets.jsonl", "model")
    assert (tmp_path / name).read_text() == "mine"


def test_the_command_names_mistakes(teach, tmp_path):
    assert "Save it to a file" in teach("-", "model")
    assert "Write elsewhere" in teach("tickets.jsonl", ".")
    assert "would change the corpus" in teach(".", "model")
    with SessionFiles(tmp_path / "model").locked():
        assert "already running" in teach("tickets.jsonl", "model")
    assert "representation must be" in teach("tickets.jsonl", "model", "--representation", "x")
