"""Large label sets: the table in factors, from labels alone and trained."""

import pickle
from itertools import product

import numpy as np
import pytest
import spacy
from scipy.sparse import csr_array

import spacy_dataless
from spacy_dataless.api import as_categorizer
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.insight import survey
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.label_factors import _breadths
from spacy_dataless.training import trainer
from spacy_dataless.training.centroids import _cosines_without

ANIMALS = "dog cat horse rabbit fish bird hamster snake sheep goat pig cow duck turtle frog bee"
WARES = (
    "food toys beds cages medicine brushes collars books bowls blankets shampoo insurance "
    "transport photographs costumes traps heaters fences statues lamps"
)
LABELS = {f"{a} > {w}": f"{a} {w}" for a, w in product(ANIMALS.split(), WARES.split())}
LABELS |= {"other wares > xqzt": "xqzt", "other wares > apple": "Apple, iPhone, -fruit"}
TEXTS = ["A bowl for my puppy", "xqzt xqzt and a horse", "?!", "kitten toy", "apple fruit"]
CORPUS = [
    f"{w} for a {a}, size {n}" for n, (a, w) in enumerate(product(("dog", "cat"), WARES.split()))
]
MODES = [{}, {"fallback": "rest"}, {"exclusive_classes": False}]


@pytest.fixture(scope="module")
def component():
    with pytest.warns(DatalessWarning, match="xqzt"):
        return as_categorizer(
            {name.removeprefix("other wares > "): own for name, own in LABELS.items()}
        )


def train(corpus=CORPUS, **settings):
    labels = dict(list(LABELS.items())[:-2])
    return spacy_dataless.train(corpus, labels, progress=False, processes=1, **settings)


def test_scores_are_those_of_the_table_that_is_never_built(component):
    table = component.classifier.tables[TEXT]
    assert isinstance(table, FactoredTable)
    counts = table.vocabulary.count(TEXTS)
    terms = np.unique(counts.indices)
    tf = counts[:, terms].toarray().astype(float)
    weights = np.where(tf > 0, 1 + np.log(tf.clip(1)), 0) * table.weights[terms]
    vectors = np.array(
        [table.vectors[t] if t < len(table.vectors) else 0 * table.vectors[0] for t in terms]
    )
    vectors = vectors * table.unit
    rows = vectors @ table.directions + table.cells[terms].toarray()
    lengths = np.sqrt(np.square(weights @ vectors).sum(1) + 0.3 * np.square(weights).sum(1))
    raw, evidence = table.score(counts)
    assert evidence.tolist() == [True, True, False, True, True]
    assert raw[evidence] - table.bias == pytest.approx(
        (weights @ rows)[evidence] / lengths[evidence, None], abs=1e-4
    )
    assert table.rows(terms) == pytest.approx(rows, abs=1e-4)
    assert table.rows(slice(5, 9), np.array([7, 2])) == pytest.approx(
        table.rows(np.arange(5, 9))[:, [7, 2]], abs=1e-5
    )
    assert table.row_means(terms) == pytest.approx(rows.mean(axis=1), abs=1e-4)


def test_meanings_unknown_words_and_negative_keywords_count(component):
    assert spacy_dataless.classify(TEXTS[:4], component) == [
        "dog > bowls",
        "xqzt",
        None,
        "cat > toys",
    ]
    assert dict(
        component.explain("apple fruit", "apple", "dog > beds").opposing_words()
    ).keys() == {"fruit"}
    verdict = component(spacy.blank("en")("horses"))._.dataless[component.name]
    assert verdict["sure_parent"] == "horse"


def test_an_explanation_adds_up_to_the_log_odds(component):
    found = component.explain(TEXTS[0])
    cats = dict(zip(component.labels, component.predict_texts(TEXTS[:1])[0], strict=True))
    assert found.score == pytest.approx(np.log(cats[found.label] / cats[found.against]), abs=1e-4)
    assert sum(found.parts().values()) == pytest.approx(found.score, abs=1e-4)


@pytest.mark.filterwarnings("ignore:The index knows")
@pytest.mark.parametrize("kind", ["words", "index without vectors"])
def test_it_needs_no_vectors(kind, glossary_index):
    settings = {"representation": "words"} if kind == "words" else {"index": glossary_index}
    model = as_categorizer({**LABELS, "coffee": "coffee"}, **settings)
    expected = ["dog > beds", None if kind == "words" else "coffee"]
    assert spacy_dataless.classify(["beds for dogs", "crema"], model) == expected


def test_a_text_can_fit_no_label():
    model = as_categorizer(dict(list(LABELS.items())[:-2]), abstain=True)
    texts = ["dog food", "The senate passed the budget"]
    assert spacy_dataless.classify(texts, model) == ["dog > food", None]


@pytest.mark.parametrize("mode", MODES)
def test_examples_teach_what_the_names_do_not_say(mode):
    taught = [(f"A {word} number {n}", "dog > toys") for n, word in enumerate(["frisbee"] * 3)]
    taught += [(f"{w} of {a}s", f"{a} > {w}") for a, w in product(("pig", "cow"), WARES.split())]
    taught += [("The senate voted", [])] * bool(mode)
    nlp = train(examples=taught, top_k=2, **mode)
    assert isinstance(as_categorizer(nlp).classifier.tables[TEXT], FactoredTable)
    found = [next(iter(nlp(text).cats)) for text in ("a frisbee", "cat blankets")]
    assert found == ["dog > toys", "cat > blankets"]
    if mode:
        assert spacy_dataless.classify(["The budget was passed"], nlp)[0] in ("rest", [])


def test_an_oracle_is_asked_and_the_model_is_saved_whole(tmp_path):
    asked = []
    nlp = train(oracle=lambda texts: asked.extend(texts) or ["bee > traps"] * len(texts), budget=12)
    assert len(set(asked)) == 12
    assert spacy_dataless.classify(asked, nlp) == ["bee > traps"] * 12
    nlp.to_disk(tmp_path)
    trained = as_categorizer(nlp)
    for again in (
        as_categorizer(spacy.load(tmp_path)).classifier,
        pickle.loads(pickle.dumps(trained.classifier)),
    ):
        assert np.array_equal(again.predict({TEXT: TEXTS}).scores, trained.predict_texts(TEXTS))
    assert "bee &gt; traps" in spacy_dataless.make_report(CORPUS, nlp).to_html()


def test_leaving_a_text_out_of_its_centroid():
    text, others = np.array([1.0, 2.0]), np.array([3.0, 4.0])
    whole = text + others
    assert _cosines_without(text @ whole, whole @ whole, text @ text, 1) == pytest.approx(11 / 5)


def test_what_needs_a_score_for_every_label_has_a_limit(component, monkeypatch):
    monkeypatch.setattr(trainer, "MOST_CLASSES_IN_ROUNDS", 310)
    monkeypatch.setattr(survey, "MOST_CLASSES", 310)
    with pytest.raises(DatalessError, match="only the default training"):
        train(strategy="gradient")
    with pytest.raises(DatalessError, match="upper levels"):
        spacy_dataless.review_labels(component)


def test_a_labels_breadth_is_what_its_words_lose_in_their_sum():
    vectors = np.array([[3, 0], [0, 4], [6, 0]], np.int8)
    bags = csr_array([[1.0, 0, 0, 0], [1, 1, 0, 1], [1, 0, 1, 0]])  # The last term has no vector.
    sums = bags[:, :3] @ vectors
    assert _breadths(bags, sums, vectors) == pytest.approx([1, 7 / 5, 1])
