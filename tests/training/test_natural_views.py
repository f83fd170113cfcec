import random

import numpy as np
import pytest
import spacy
import srsly
from scipy.sparse import csr_array
from spacy.tokens import Doc, DocBin
from thinc.api import Config

from spacy_dataless import DatalessError, train
from spacy_dataless.training.ensemble import _RECORD, CorpusPredictions
from spacy_dataless.training.priors import EstimatedSizes, ExampleShares, KnownShares
from spacy_dataless.training.schedules import FixedCounts
from spacy_dataless.training.strategies import blum_mitchell, gradient, natural_views

# A class's name is in a few titles and in no text, so the texts can learn only from the titles.
WORDS = {
    "garden": ("garden roses tulips compost", "soil spade seedling mulch prune hedge"),
    "music": ("music violin opera choir", "melody chord tempo concert rhythm singer"),
    "space": ("space rocket comet nebula", "orbit launch probe telescope lunar galaxy"),
}
LABELS, VIEWS = list(WORDS), ["title", "text"]
STRATEGIES = ["co-training", "blum-mitchell", "gradient"]


def make_rows(count, seed):
    rng = random.Random(seed)
    return [
        {
            "title": " ".join(rng.sample(WORDS[label][0].split(), 2)),
            "text": " ".join([*rng.sample(WORDS[label][1].split(), 3), "weekly", "notes"]),
            "label": label,
        }
        for label in (LABELS * count)[:count]
    ]


CORPUS, UNSEEN = make_rows(120, 0), make_rows(30, 1)
GOLD = [row["label"] for row in UNSEEN]


def fit(corpus=CORPUS, labels=LABELS, **settings):
    return train(corpus, labels, **{"views": VIEWS, "representation": "words"} | settings)


def as_doc(nlp, row, views=VIEWS):
    doc = nlp.make_doc(row["text"] if "text" in views else "")
    doc.user_data.update({name: row[name] for name in views if name != "text"})
    return doc


def predictions(nlp, views=VIEWS, rows=UNSEEN):
    docs = nlp.pipe(as_doc(nlp, row, views) for row in rows)
    return [doc._.dataless["dataless_nb"]["label"] for doc in docs]


def record(nlp):
    return nlp.get_pipe("dataless_nb").record


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("start", ["names", "examples", "both"])
def test_either_view_alone_classifies_after_saving(strategy, start, tmp_path):
    examples = None if start == "names" else make_rows(3, 2)
    names = {"garden": "x", "music": "y", "space": "z"} if start == "examples" else LABELS
    fit(labels=names, examples=examples, strategy=strategy).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    for views in (VIEWS, ["title"], ["text"]):
        assert predictions(nlp, views) == GOLD
    assert predictions(nlp, []) == [None] * len(GOLD)
    assert record(nlp)["views"] == VIEWS and record(nlp)["strategy"] == strategy


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_training_documents_may_lack_a_view(strategy):
    gaps = [{"title": None}, {"text": ""}, {}, {"title": "", "text": ""}]
    corpus = [row | gaps[at % 4] for at, row in enumerate(make_rows(240, 0))]
    examples = [{"text": row["text"], "label": row["label"]} for row in make_rows(3, 2)]
    nlp = fit(corpus, examples=examples, strategy=strategy)
    assert predictions(nlp, ["title"]) == predictions(nlp, ["text"]) == GOLD


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_with_concepts_three_views_and_a_fallback(strategy):
    corpus = [row | {"tags": row["title"].split()[0]} for row in CORPUS]
    nlp = train(corpus, LABELS, views=[*VIEWS, "tags"], strategy=strategy, fallback="other")
    assert np.mean(np.array(predictions(nlp)) == GOLD) >= 0.9


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_gold_labels_in_the_corpus_change_nothing(strategy):
    wrong = [row | {"label": "music"} for row in CORPUS]
    first, second = (
        fit(rows, strategy=strategy).get_pipe("dataless_nb") for rows in (CORPUS, wrong)
    )
    assert first.to_bytes() == second.to_bytes()


def test_spans_and_extensions_give_the_same_model_as_fields(tmp_path):
    nlp, docs = spacy.blank("en"), []
    Doc.set_extension("body", default=None)
    try:
        for row in CORPUS:
            doc = nlp(f"{row['title']} and more")
            doc.spans["title"], doc._.body = [doc[:2]], row["text"]
            docs.append(doc)
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "docs.spacy")
        rows = [{"title": row["title"], "body": row["text"]} for row in CORPUS]
        srsly.write_jsonl(tmp_path / "rows.jsonl", rows)
        sources = (rows, docs, tmp_path / "docs.spacy", tmp_path / "rows.jsonl")
        models = [fit(source, views=["title", "body"]) for source in sources]
        assert len({model.get_pipe("dataless_nb").to_bytes() for model in models}) == 1
        assert models[0](docs[2])._.dataless["dataless_nb"]["label"] == "space"
    finally:
        Doc.remove_extension("body")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_commands(dataless, strategy, tmp_path):
    corpus, model, output = tmp_path / "in.jsonl", tmp_path / "model", tmp_path / "out.jsonl"
    srsly.write_jsonl(corpus, CORPUS)
    options = [f"--label={name}" for name in LABELS] + [f"--view={name}" for name in VIEWS]
    result = dataless(
        "train", corpus, model, *options, "--strategy", strategy, "--representation=words"
    )
    assert result.exit_code == 0, result.output
    halves = [
        row | {"text": ""} if at % 2 else {"text": row["text"]} for at, row in enumerate(UNSEEN)
    ]
    srsly.write_jsonl(corpus, halves)
    assert dataless("classify", corpus, "--model", model, "--output", output).exit_code == 0
    assert [row["prediction"] for row in srsly.read_jsonl(output)] == GOLD


@pytest.mark.parametrize("name", ["NaturalViews", "BlumMitchell", "Gradient"])
def test_a_config(name, tmp_path):
    srsly.write_jsonl(tmp_path / "in.jsonl", CORPUS)
    config = Config().from_str(f"""
[nlp]
lang = "en"
pipeline = ["dataless_nb"]
[components]
[components.dataless_nb]
factory = "dataless_nb"
[initialize]
[initialize.components]
[initialize.components.dataless_nb]
labels = ["garden", "music", "space"]
representation = "words"
corpus = "{(tmp_path / "in.jsonl").as_posix()}"
[initialize.components.dataless_nb.strategy]
@misc = "spacy_dataless.{name}.v1"
views = ["title", "text"]
""")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.initialize()
    assert predictions(nlp, ["text"]) == GOLD


def test_each_view_adds_its_own_counts():
    added = {"Space": 3, "garden": 1, "music": 2}
    nlp = fit(strategy=blum_mitchell(added=added, rounds=3), examples=make_rows(9, 2))
    assert [each["taken"] for each in record(nlp)["rounds"]] == [
        {"garden": 2 * n, "music": 4 * n, "space": 6 * n} for n in (1, 2, 3)
    ]


def test_a_view_takes_its_surest_among_the_documents_that_are_left():
    def claims(*records):
        return np.array([(*each, 1) for each in records], _RECORD)

    first = claims((0, 0, 9), (1, 0, 5), (2, 0, 1), (3, 1, 2), (4, 1, 3))
    second = claims((0, 0, 1), (1, 1, 9), (2, 0, 2), (3, 1, 1), (4, 0, 8))
    before = csr_array(([1.0], ([0], [0])), shape=(5, 2))
    reading = CorpusPredictions(first, {"a": first, "b": second}, (5, 2))
    taken = FixedCounts({"x": 1, "y": 1}).select(reading, before, 0)
    assert taken.toarray().tolist() == [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]


def test_it_stops_when_the_corpus_is_used_up():
    found = record(fit(strategy=blum_mitchell(rounds=500)))
    assert found["stopped"] == "no document was added"
    assert sum(found["rounds"][-1]["taken"].values()) == 120 - found["set_aside"]["near_copies"]


@pytest.mark.parametrize(
    ("counts", "same"),
    [((3, 9), KnownShares(np.array([0.25, 0.75]))), ((6, 6), EstimatedSizes())],
)
def test_only_clearly_uneven_examples_set_the_class_shares(counts, same):
    logits = np.random.default_rng(0).normal(size=(50, 2))
    bias = ExampleShares(np.array(counts)).bias(logits, None, 0)
    assert bias == pytest.approx(same.bias(logits, None, 0))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    "views", [["headline", "text"], ["title", "headline"], ["headline", "title"]]
)
def test_a_view_that_no_document_has_is_named(strategy, views, tmp_path):
    srsly.write_jsonl(tmp_path / "in.jsonl", CORPUS)
    for source in (CORPUS, tmp_path / "in.jsonl"):
        with pytest.raises(DatalessError, match="'headline'"):
            fit(source, views=views, strategy=strategy)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: natural_views("title"), "two or more different views"),
        (lambda: fit(views=["title"]), "two or more different views"),
        (lambda: fit(views=["text", "text"]), "two or more different views"),
        (lambda: blum_mitchell(added={"music": 0}), "1 or more"),
        (lambda: fit(strategy=blum_mitchell(added={"music": 1})), "no count for 'garden'"),
        (lambda: fit(strategy=blum_mitchell(added={"jazz": 1})), "'jazz' is not in the label"),
        (lambda: gradient(c3=-1), "c3 must be"),
    ],
)
def test_bad_settings(attempt, message):
    with pytest.raises(DatalessError, match=message):
        attempt()
