import json

import pytest
import spacy
from spacy.util import load_config_from_str, load_model_from_config, registry

import spacy_dataless
from spacy_dataless import DatalessError, DatalessWarning
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.inquiry import with_answers
from spacy_dataless.answers.oracles import as_oracle
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.training.documents import Labelled, Question, labelled, unlabelled
from spacy_dataless.training.strategies import as_strategy
from spacy_dataless.training.trainer import TrainingRequest

LABELS = ["drinks", "baking"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.jsonl"


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def drinks(texts):
    return ["drinks"] * len(texts)


def request(corpus, examples=(), views=None):
    strategy = as_strategy(None, views)
    return TrainingRequest(LabelSet(LABELS), Mode(), None, strategy, corpus, examples)


def ask_about(request, positions):
    texts = list(unlabelled(request.corpus, request.strategy.fields))
    return request.inquiry.ask([Question(position, texts[position]) for position in positions])


def test_rows_of_a_corpus_that_is_read_once_keep_their_ids(path):
    corpus = ({"text": f"text {n}", "ID": f"r{n}" if n else None} for n in range(4500))
    answers = ask_about(with_answers(request(corpus), drinks, 5, path), [4499, 0, 2000])
    assert answers[0] == Labelled(("text 4499",), ("drinks",), "Document 4499")
    assert [row.get("id") or row["place"] for row in rows(path)] == ["r4499", "Document 0", "r2000"]


def test_the_file_is_read_with_the_corpus_own_text_columns(path, tmp_path):
    (tmp_path / "posts.csv").write_text('title,body\nTea,"hot\nand black"\n,Bread\nBuns,\n')
    columns = ["title", "body"]
    corpus = Corpus(tmp_path / "posts.csv", text_column=columns)
    ask_about(with_answers(request(corpus), drinks, 5, path), range(3))
    assert rows(path)[0]["place"].endswith("posts.csv, line 2")
    for source in (path, Corpus(path, text_column=columns)):
        assert [each.texts[0] for each in labelled(source, ["text"])] == list(corpus.texts())


def test_an_oracle_sees_all_views_as_one_text(path):
    seen = []
    views = request([{"title": "Tea", "body": "hot"}], views=["title", "body"])
    ask_about(with_answers(views, lambda texts: seen.extend(texts) or ["drinks"], 5, path), [0])
    assert seen == ["Tea\nhot"]
    assert [each.texts for each in with_answers(views, None, None, path).examples] == [
        ("Tea", "hot")
    ]


def test_earlier_rows_count_toward_the_budget_but_for_an_audits(path):
    answered = [
        {"text": "soft", "label": "drinks", "scores": {"drinks": 0.7, "baking": 0.3}},
        {"text": "overruled", "label": "drinks"},
        {"text": "passed", "label": None},
        {"text": "unread", "label": None, "error": "not a valid answer", "reply": "jam"},
        {"text": "held out \ud83d", "label": "baking", "purpose": "audit"},
    ]
    write(path, [{"oracle": "me", **row} for row in answered])
    own = [Labelled(("overruled",), ("baking",), "here")]
    again = with_answers(request(["new"], own), drinks, 10, path)
    assert [(each.texts[0], each.labels, each.scores) for each in again.examples] == [
        ("overruled", ("baking",), None),
        ("soft", ("drinks",), answered[0]["scores"]),
    ]
    assert again.inquiry.budget == 7
    assert again.inquiry.passed == {("soft",), ("overruled",), ("passed",), ("held out ?",)}
    assert with_answers(request(["new"]), drinks, 3, path).inquiry is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 5}, "A budget is for an oracle"),
        ({"oracle": drinks, "budget": -1}, "most texts to ask about"),
        ({"oracle": drinks, "budget": 0.5}, "most texts to ask about"),
        ({"answers": "missing.jsonl"}, "no answers file"),
        ({"oracle": ["drinks"]}, "The oracle is a list"),
        ({"oracle": "facebook/bart-large-mnli"}, "which kind of oracle"),
        ({"oracle": "python:os:getcwd"}, "which kind of oracle"),
        ({"oracle": "spacy:no/such/folder"}, "Cannot load the pipeline"),
        ({"oracle": spacy.blank("en")}, "blank pipeline"),
    ],
)
def test_mistakes_are_named(kitchen_texts, settings, message):
    with pytest.raises(DatalessError, match=message):
        spacy_dataless.train(kitchen_texts, LABELS, **settings)


def test_answers_never_join_the_corpus(path, tmp_path):
    write(tmp_path / "texts.jsonl", [{"text": "tea"}])
    with pytest.raises(DatalessError, match="would change the corpus"):
        with_answers(request(tmp_path), drinks, 5, path)
    assert not path.exists()


def test_a_pipeline_gives_its_cats(textcat):
    nlp = textcat(LABELS)
    choices = Choices(LabelSet(LABELS), Mode())
    [cats] = as_oracle(nlp).replies(["An espresso."], choices)
    assert cats == nlp("An espresso.").cats
    silent = spacy.blank("en")
    silent.add_pipe("sentencizer")
    with pytest.warns(DatalessWarning, match="left doc.cats empty"):
        assert list(as_oracle(silent).replies(["Tea."], choices)) == [{}]


def test_training_resumes_within_the_budget(news, news_labels, path):
    truth, asked = {row["text"]: row["label"] for row in news}, []

    def expert(texts):
        asked.extend(texts)
        return [truth[text] if len(text) % 5 else None for text in texts]

    for budget in (12, 12, 20):
        nlp = spacy_dataless.train(
            iter(truth), news_labels, oracle=expert, budget=budget, answers=path
        )
        assert len(asked) == len(set(asked)) == budget
        assert [row["text"] for row in rows(path)] == asked
    answered = sum(row["label"] is not None for row in rows(path))
    assert nlp.get_pipe("dataless_nb").record["examples"] == answered


@registry.misc("tests.Constant.v1")
def constant(label: str):
    return lambda texts: [label] * len(texts)


def test_a_config_names_a_registered_function(examples, path):
    config = f"""
        [nlp]
        lang = "en"
        pipeline = ["topics"]
        [components]
        [components.topics]
        factory = "dataless_nb"
        [initialize]
        [initialize.components]
        [initialize.components.topics]
        labels = ["sports", "business"]
        corpus = {json.dumps(str(examples / "news.jsonl"))}
        budget = 4
        answers = {json.dumps(str(path))}
        [initialize.components.topics.oracle]
        @misc = "tests.Constant.v1"
        label = "Sports"
    """
    lines = "\n".join(line.strip() for line in config.splitlines())
    load_model_from_config(load_config_from_str(lines), auto_fill=True).initialize()
    assert [row["label"] for row in rows(path)] == ["sports"] * 4


@pytest.fixture
def train(dataless, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def ask(texts):\n    return ['sports'] * len(texts)\n")
    words = ("train", examples / "news.jsonl", "model", "--label", "sports", "--label", "business")
    return lambda *more: dataless(*words, *more)


def test_the_command_keeps_answers_beside_the_pipeline(train, textcat, tmp_path):
    textcat(["sports", "business"]).to_disk("other")
    for oracle, budget in (("python:mine.py:ask", 3), ("spacy:other", 5)):
        result = train("--oracle", oracle, "--budget", budget)
        assert result.exit_code == 0, result.output
        assert "The answers are in model.answers.jsonl" in result.output
        assert "earlier runs" not in result.output
    assert "earlier runs" in train("--oracle", "python:mine.py:ask", "--budget", 5).output
    kept = rows(tmp_path / "model.answers.jsonl")
    assert [row["oracle"] for row in kept] == ["python:mine.py:ask"] * 3 + ["spacy:other"] * 2
    saved = b"".join(file.read_bytes() for file in tmp_path.glob("model/**/*") if file.is_file())
    assert not any(row["text"].encode() in saved for row in kept)
    assert "--answers model.answers.jsonl" in train().output
    assert "5 examples" in train("--answers", "model.answers.jsonl").output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--oracle mine.py", "which kind of oracle"),
        ("--oracle python:mine.py", "names no function"),
        ("--oracle python:mine.py:other", "names no function"),
        ("--oracle python:yours.py:ask", "There is no file yours.py"),
        ("--oracle python:no_such_module:ask", "Cannot import"),
        ("--oracle python:mine.py:ask --answers model/answers.jsonl", "a file outside model"),
        ("--oracle python:mine.py:ask --oracle-prompt Hello", "--oracle-prompt is for"),
        ("--oracle-url somewhere", "--oracle-url is for"),
    ],
)
def test_the_command_names_mistakes(train, tmp_path, words, message):
    result = train(*words.split())
    assert result.exit_code == 1
    assert message in result.output
    assert not list(tmp_path.glob("model*"))


def test_a_dirty_corpus_is_asked_about_as_it_was_written(news, news_labels, path):
    footer = "\nSent from the newsroom. Please do not print this message unless you really need to."
    texts = [f"{row['text']} É{footer}" for row in news for _ in range(2)]
    texts = ["", *texts, "football", "football", "stocks " * 30_000]
    corpus = [{"id": number, "text": text} for number, text in enumerate(texts)]
    own = [(texts[1], "World"), ("football", "Sports")]
    for budget in (15, 500):
        spacy_dataless.train(
            corpus,
            news_labels,
            examples=own,
            oracle=lambda texts: ["Sports"] * len(texts),
            budget=budget,
            answers=path,
        )
    asked = [row["text"] for row in rows(path)]
    assert asked == [texts[row["id"]] for row in rows(path)]
    assert len(set(asked) - set(dict(own))) == len(asked) >= len(news) - 1


@pytest.mark.parametrize("mode", [{"abstain": True}, {"exclusive_classes": False}, {}])
def test_soft_answers_about_nested_labels_are_learned(textcat, examples, path, mode):
    labels = ["sports", "work > business", "work > science", *([] if mode else ["other"])]
    settings = {"oracle": textcat(labels, **mode), "budget": 20, "answers": path, **mode}
    for _ in range(2):  # The second time, from the file.
        nlp = spacy_dataless.train(examples / "news.jsonl", labels, **settings)
        assert nlp("The striker scored a goal.")._.dataless["dataless_nb"]["label"] == "sports"
    assert [each.scores is not None for each in labelled(path, ["text"])] == [True] * 20


@pytest.mark.parametrize("mode", [{}, {"abstain": True}, {"exclusive_classes": False}])
def test_the_answers_file_gives_the_oracles_model_again(news, news_labels, path, mode):
    truth = {row["text"]: row["label"] for row in news}
    corpus = [*truth, *list(truth)[:20]]
    own = [("The goalkeeper saved a penalty.", "Sports")]

    def scores(**settings):
        nlp = spacy_dataless.train(corpus, news_labels, **settings, **mode)
        return nlp.get_pipe("dataless_nb").predict_texts(corpus)

    asked = scores(
        examples=own, oracle=lambda texts: map(truth.get, texts), budget=25, answers=path
    )
    assert (scores(examples=[*rows(path)[::-1], *own]) == asked).all()
    assert (scores(examples=own, answers=path) == asked).all()
    assert (scores(examples=own) != asked).any()


def test_an_example_that_the_corpus_would_set_aside_is_learned_from(news, news_labels):
    texts = [row["text"] for row in news]
    near_copy = f"{max(texts, key=len)} Updated."
    trained = spacy_dataless.train([*texts, near_copy], news_labels).get_pipe("dataless_nb")
    assert trained.record["set_aside"]["near_copies"] == 1
    own = [(near_copy, "World"), (texts[0], "Sports"), (texts[0], "World")]
    for count in (1, 2, 3):
        nlp = spacy_dataless.train([*texts, near_copy], news_labels, examples=own[:count])
        assert nlp.get_pipe("dataless_nb").record["examples"] == count
