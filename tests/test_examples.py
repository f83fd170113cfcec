import json
import shutil
from importlib.metadata import version

import pytest
import spacy


@pytest.fixture
def copy(examples, tmp_path):
    return shutil.copytree(examples, tmp_path / "examples")


def test_the_project_runs_offline(copy, python):
    project = copy / "project"
    options = ["--vars.corpus", "../news.jsonl", "--vars.build", "none"]
    python("-m", "spacy", "project", "run", "all", ".", *options, cwd=project)
    assert json.loads((project / "metrics" / "scores.json").read_text())["cats_micro_f"] > 0.85
    package = project / "packages" / "en_topics-0.1.0"
    requirements = json.loads((package / "meta.json").read_text())["requirements"]
    own = [line for line in requirements if line.startswith("spacy-dataless")]
    assert own == [f"spacy-dataless>={version('spacy-dataless')}"]
    assert spacy.load(package / "en_topics" / package.name)("a football match").cats["Sports"] > 0.5

    # `spacy train` trains in the same step, on the whole corpus; it only adds an idle loop.
    config = project / "configs" / "topics.cfg"
    python("-m", "spacy", "init", "fill-config", config, "full.cfg", cwd=project)
    paths = [f"--paths.{name}=corpus/unlabelled.spacy" for name in ("unlabelled", "train", "dev")]
    python(
        "-m",
        "spacy",
        "train",
        "full.cfg",
        "-o",
        "out",
        *paths,
        "--training.max_steps=1",
        cwd=project,
    )
    trained, assembled = (
        spacy.load(project / path) for path in ("out/model-last", "training/model")
    )
    assert trained("a football match").cats == assembled("a football match").cats


def test_the_tickets_project_walks_the_whole_path(copy, python):
    project = copy / "tickets"
    python("-m", "spacy", "project", "run", "all", ".", "--vars.build", "none", cwd=project)
    answers = (project / "tickets.csv.answers.jsonl").read_text("utf-8").splitlines()
    purposes = [json.loads(line).get("purpose") for line in answers]
    assert (purposes.count(None), purposes.count("audit")) == (100, 60)
    assert "Audit" in (project / "metrics" / "report.html").read_text("utf-8")
    package = project / "packages" / "en_tickets-0.1.0"
    nlp = spacy.load(package / "en_tickets" / package.name)
    assert nlp("I have forgotten my password").cats["login"] > 0.5


def test_label_sets_are_swapped_by_config(copy, python):
    folder = copy / "swap_labels"
    for labels, expected in (("topics.yml", "space"), ("places.yml", "observatory")):
        python(
            "-m", "spacy", "assemble", "pipeline.cfg", "out", "--paths.labels", labels, cwd=folder
        )
        (folder / labels).unlink()
        doc = spacy.load(folder / "out")("A telescope found a comet.")
        assert doc._.dataless["topics"]["label"] == expected
