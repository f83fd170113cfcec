import json
import random

import numpy as np
import pytest
import spacy
import srsly
from scipy.sparse import csr_array

import spacy_dataless
from spacy_dataless import DatalessError, discover, review_labels
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.insight.corpus_words import CorpusWords
from spacy_dataless.insight.discovery import Group, clustering
from spacy_dataless.insight.discovery.hierarchy import Hierarchy
from spacy_dataless.insight.discovery.measures import Fit, Measures
from spacy_dataless.insight.discovery.naming import group_name
from spacy_dataless.insight.discovery.selection import first_list
from spacy_dataless.io.label_files import read_label_file
from spacy_dataless.models.label_table import Knowledge

WORDS = {
    "astronomy": "orbit astronaut planet telescope satellite moon galaxy comet nebula asteroid "
    "eclipse meteor spacecraft constellation supernova observatory lunar solar",
    "cooking": "oven recipe flour butter sauce garlic baking soup onions pepper dough roast stew "
    "vinegar pastry noodles broth spices",
    "football": "goalkeeper league striker penalty stadium referee coach midfielder goals club "
    "offside defender tournament championship kick playoff winger halftime",
}
TWO = ["astronomy", "cooking"]
ENGLISH = TermPolicy.for_language("en")


def make_corpus(counts, seed=0):
    """The texts, and each one's topic."""
    chance = random.Random(seed)
    topics = [name for name, count in zip(WORDS, counts, strict=True) for _ in range(count)]
    chance.shuffle(topics)
    texts = [f"The {' and '.join(chance.sample(WORDS[name].split(), 5))}." for name in topics]
    return texts, np.array(topics)


TEXTS, TOPICS = make_corpus([100, 100, 100])


def assert_finds_football(found, topics=TOPICS):
    assert [group.confident for group in found] == [True] + [False] * (len(found) - 1)
    assert set(topics[found[0].documents]) == {"football"}
    assert len(found[0].documents) > 0.8 * np.sum(topics == "football")
    assert set(found[0].keywords) <= set(WORDS["football"].split())


@pytest.fixture(scope="module")
def found():
    return discover(TEXTS, TWO)


def test_a_withheld_label_comes_first_and_one_step_adds_it(found, textcat):
    assert_finds_football(found)
    assert len(found[0].concepts) == 5
    positions = [position for group in found for position in group.documents]
    assert len(set(positions)) == len(positions)
    labels = found[0].add_to(TWO, "ball games")
    assert labels == {**{name: [name] for name in TWO}, "ball games": found[0].keywords}
    assert list(found.suggested) == [*TWO, found[0].name]
    given = textcat(labels).predict_texts(TEXTS).argmax(axis=1)
    assert np.mean((given == 2) == (TOPICS == "football")) > 0.95
    assert not any(group.confident for group in discover(TEXTS, labels))


@pytest.mark.parametrize("counts", [(100, 100, 100), (280, 10, 10)])
def test_nothing_is_confident_when_nothing_is_missing(counts):
    found = discover(make_corpus(counts)[0], list(WORDS))
    assert not any(group.confident for group in found)
    assert list(found.suggested) == list(WORDS)


def test_a_negated_label_leaves_nothing_missing():
    assert not any(group.confident for group in discover(TEXTS, ["cooking", "not cooking"]))


@pytest.mark.parametrize("settings", [{"fallback": "other"}, {"exclusive_classes": False}])
def test_other_modes(textcat, settings):
    assert_finds_football(discover(TEXTS, textcat(TWO, **settings)))


def test_training_does_not_hide_what_is_missing():
    nlp = spacy_dataless.train(TEXTS, TWO, processes=1, progress=False)
    assert_finds_football(discover(TEXTS, nlp))


def test_a_first_list_has_each_topic_largest_first():
    texts, topics = make_corpus([60, 140, 100])
    found = discover(iter(texts), groups=3)
    expected = [{"cooking"}, {"football"}, {"astronomy"}]
    assert [set(topics[group.documents]) for group in found] == expected
    assert found.suggested == {group.name: group.keywords for group in found}
    assert sum(group.share for group in found) == pytest.approx(1)


def test_documents_beyond_the_sample_join_their_groups(monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLED_DOCUMENTS", 200)
    texts, topics = make_corpus([200, 200, 200])
    assert_finds_football(discover(texts, TWO), topics)


def test_form_letters_footers_and_another_language_make_no_group():
    footer = "\nVisit our garden centre for roses, tulips, compost, seeds and watering cans."
    away = "I am away on holiday at the beach until day {}, and will reply after my vacation."
    nouns = ["Haus", "Zug", "Wald", "Kind", "Buch", "Hund", "Tisch", "Berg", "Stadt", "Fluss"]
    chance = random.Random(0)
    german = "Der {} und die {} sind nicht auf dem {}, aber wir haben auch ein {} für sie."
    dirt = [away.format(day) for day in range(150)]
    dirt += [german.format(*chance.sample(nouns, 4)) for _ in range(150)]
    corpus = ["", *dirt, *(text + footer * (n % 2) for n, text in enumerate(TEXTS))]
    topics = np.r_[["dirt"] * 301, TOPICS]
    assert not any(group.confident for group in discover(corpus, list(WORDS)))
    found = discover(corpus, groups=3)
    assert found.set_aside["another_language"] == 150
    assert {word for group in found for word in group.keywords} <= {
        word for words in WORDS.values() for word in words.split()
    }
    assert sum(np.sum(topics[group.documents] == "dirt") for group in found) <= 1
    assert "roses" not in str(review_labels(list(WORDS), corpus).suggested)


@pytest.mark.parametrize("representation", ["esa", "words"])
def test_no_secret_is_shown(representation):
    corpus, rows = list(TEXTS), np.flatnonzero(TOPICS == "football")
    chance = random.Random(0)
    for row in rows[:60]:
        words = [*corpus[row].split(), "sk9f3ab77c0de1", "j@qwexmail.example", "zorbleball"]
        corpus[row] = " ".join(chance.sample(words, len(words)))
    for row in rows[60:64]:
        corpus[row] += " hunterzwei"
    corpus += [f"{corpus[rows[60]]} {number}" for number in range(40)]
    nlp = spacy.blank("en")
    nlp.add_pipe("dataless_textcat", config={"representation": representation})
    shown = json.dumps(discover(corpus, nlp, groups=20).to_json())
    assert [word for word in ("sk9f", "qwexmail", "hunterzwei") if word in shown] == []
    assert "zorbleball" in shown


@pytest.mark.parametrize("corpus", [["", "the"], ["soup"] * 30, ["soup", "comet"]])
def test_too_few_texts_give_no_group(corpus, tmp_path):
    assert discover(corpus, TWO) == []
    with pytest.raises(DatalessError, match="No group"):
        discover(corpus).write(tmp_path / "labels.yml")


def test_mistakes_are_named():
    with pytest.raises(DatalessError, match="corpus is empty"):
        discover([])
    with pytest.raises(DatalessError, match="1 or more"):
        discover(TEXTS, groups=0)
    with pytest.raises(DatalessError, match="already a label 'Soup'"):
        Group("soup", ["broth"], [], True, 0.5, [0]).add_to(["Soup"])


def test_the_review_notices_and_gives_its_words_to_no_label():
    review = review_labels(TWO, make_corpus([75, 75, 150])[0])
    (missing,) = review.missing
    assert missing.share > 0.4
    assert missing.name in str(review)
    assert review.to_json()["missing"] == [missing._asdict()]
    assert list(review.suggested) == TWO
    for name in TWO:
        assert set(review.labels[name].corpus_keywords) <= set(WORDS[name].split())
    assert review_labels(list(WORDS), TEXTS).missing == []


def test_names():
    texts = ["My credit report is wrong", "A report on credit", "credit reports"]
    keywords = ["report", "credit", "wrong"]
    names = []
    for _ in range(4):
        names.append(group_name(keywords, texts, ENGLISH, names))
    longest = "report & credit & wrong"
    assert names == ["credit report", "report & credit", longest, f"{longest} 2"]


def test_a_word_s_strength_is_its_recall_times_its_precision_beyond_chance():
    texts = ["plum fig"] * 5 + ["fig"] + ["pear fig"] * 6
    words = CorpusWords(texts, Knowledge(ENGLISH))
    strengths = words.strengths(csr_array(np.repeat(np.eye(2), 6, axis=0)))
    assert strengths.data == pytest.approx([5 / 6 * (5 / 8 - 1 / 2), 6 / 9 - 1 / 2])
    assert words.strongest(strengths, 5) == [["plum"], ["pear"]]


def test_measures_by_hand():
    """Two pairs of texts, which are each other's neighbours. The only anchor is the first text."""
    points = np.repeat(np.eye(2), 2, axis=0)
    clusters = np.array([[1, 0], [0, 1], [1, 1]], bool)
    tree = Hierarchy(csr_array(points @ points.T / 2), np.array([0, 0, 1, 1]), np.eye(2), clusters)
    best, score, margin = np.array([[0, 0, 0, 1], [4, 2, 1, 3], [4, 3, 1, 2]])
    fit = Fit(best, score, margin, np.arange(4) == 0)
    measures = Measures.of(tree, points, csr_array([[0.5, 0.25], [0, 1], [0, 0]]), fit)
    expected = Measures(
        share=[0.5, 0.5, 1],
        cohesion=[1, 1, 0],
        keywords=[0.15, 0.2, 0],
        density=[2, 0, 1],
        margin=[5 / 8, 1 / 8, 3 / 8],
        nearness=[1, 0, 0.5**0.5],
        claim=[6 / 8, 1 / 8, 7 / 16],
    )
    assert np.array(measures) == pytest.approx(np.array(expected))
    assert tree.modularity == pytest.approx([0.25, 0.25, 0])


def test_a_first_list_stops_at_the_groups_that_are_there():
    points = np.repeat(np.eye(3, dtype=np.float32), [30, 20, 10], axis=0)
    tree = Hierarchy.of(points)
    assert [tree.sizes[choice.cluster] for choice in first_list(tree, 10)] == [30, 20, 10]


def test_the_command_writes_labels(run, tmp_path, found):
    srsly.write_jsonl(tmp_path / "texts.jsonl", [{"text": text} for text in TEXTS])
    given = "astronomy:\ncooking:\n"
    (tmp_path / "labels.yml").write_text(given)
    arguments = ("discover", "texts.jsonl", "--labels", "labels.yml")
    result = run(*arguments, "--output", "sure.yml")
    assert f"missing labels:\n\n1. {found[0].name} (" in result.stdout
    assert read_label_file(tmp_path / "sure.yml") == found.suggested
    result = run(*arguments, "--add", "1 = ball games", "--output", "named.json", "--json")
    assert json.loads(result.stdout)["groups"] == found.to_json()["groups"]
    assert read_label_file(tmp_path / "named.json") == found[0].add_to(TWO, "ball games")
    run("discover", "texts.jsonl", "--groups", 3, "--output", "first.toml")
    assert len(read_label_file(tmp_path / "first.toml")) == 3
    for mistake, message in {
        "--add 1": "needs a file",
        "--add first --output new.yml": "number once",
        "--add 11 --output new.yml": "no group 11",
        "--add 1=Cooking --output new.yml": "already a label",
        "--output labels.yml": "would change the input",
    }.items():
        result = run(*arguments, *mistake.split())
        assert (result.exit_code, message in result.stderr) == (1, True)
    assert not (tmp_path / "new.yml").exists()
    assert (tmp_path / "labels.yml").read_text() == given
