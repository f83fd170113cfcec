import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import spacy_dataless

pytest_plugins = ["tests.cluster_fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPACY_DATALESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def news(examples):
    return [json.loads(line) for line in (examples / "news.jsonl").read_text().splitlines()]


@pytest.fixture(scope="session")
def news_labels():
    return {
        "World": "world politics",
        "Sports": "sports",
        "Business": "business",
        "Sci/Tech": "science and technology",
    }


@pytest.fixture(scope="session")
def glossary_index(examples, tmp_path_factory):
    """The folder of an index of eight articles, on drinks, baking, vehicles and instruments."""
    folder = tmp_path_factory.mktemp("glossary") / "index"
    spacy_dataless.build_index(examples / "glossary.jsonl", folder)
    return folder


@pytest.fixture(scope="session")
def kitchen_texts():
    return [
        "An espresso with thick crema.",
        "Matcha and sencha leaves, steeped.",
        "Strong coffee from roasted beans.",
        "Too much caffeine in this tea.",
        "The dough went into the oven.",
        "Flaky pastry with butter.",
        "Bread with a dark crust.",
        "Flour, yeast and a starter.",
    ]


@pytest.fixture(scope="session")
def textcat():
    """Makes a blank pipeline with dataless_textcat."""

    def make(labels, lang="en", **config):
        nlp = spacy.blank(lang)
        if "index" in config:
            config["index"] = str(config["index"])
        nlp.add_pipe("dataless_textcat", config={"labels": labels, **config})
        return nlp

    return make


@pytest.fixture(scope="session")
def verdict():
    return lambda nlp, text: nlp(text)._.dataless[nlp.pipe_names[-1]]


@pytest.fixture(scope="session")
def dataless():
    """Runs a command in this process."""
    from spacy_dataless.cli import app

    return lambda *words, **options: CliRunner().invoke(app, list(map(str, words)), **options)


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, which has not imported the plugin, and returns its output."""

    def run(*words, cwd=None):
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=cwd,
            capture_output=True,
            text=True,
            env={**os.environ, "PYTHONWARNINGS": "ignore"},
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
