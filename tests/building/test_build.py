import json
import math
import pickle
import random
from collections import Counter

import numpy as np
import pytest

from spacy_dataless import DatalessError, build_index
from spacy_dataless.building import build, inverting
from spacy_dataless.building.pages import Article, Pages, Redirect
from spacy_dataless.features.analyzer import is_topical
from spacy_dataless.index import concepts as index_module
from spacy_dataless.storage import bundle
from spacy_dataless.storage.spill import SpilledArray


def write_articles(path, articles, **fields):
    rows = [json.dumps({"title": title, "text": text, **fields}) for title, text in articles]
    path.write_text("\n".join(rows))
    return path


def row_of(index, word):
    term = index.vocabulary.ids[index.policy.term(word)]
    weights = index.postings.rows(np.array([term])).toarray()[0]
    return {index.titles[concept]: weights[concept] for concept in weights.nonzero()[0]}


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """Six files, and so six shards, of random articles."""
    folder, rng = tmp_path_factory.mktemp("articles"), random.Random(0)
    for part in range(6):
        texts = [" ".join(f"w{int(rng.paretovariate(0.5))}" for _ in range(60)) for _ in range(40)]
        write_articles(folder / f"{part}.jsonl", [(f"t{part}x{n}", t) for n, t in enumerate(texts)])
    return folder


def test_weights_match_a_plain_reference(examples, glossary_index):
    index = index_module.ConceptIndex.open(glossary_index)
    bags = {}
    for row in map(json.loads, (examples / "glossary.jsonl").read_text().splitlines()):
        terms = index.policy.terms(row["text"]) + 3 * index.policy.terms(row["title"])
        bags[row["title"]] = Counter(filter(is_topical, terms))
    frequency = Counter(term for bag in bags.values() for term in bag)
    weights = {}
    for title, bag in bags.items():
        raw = {t: (1 + math.log(n)) * math.log(9 / frequency[t]) for t, n in bag.items()}
        weights[title] = {term: value / math.hypot(*raw.values()) for term, value in raw.items()}
    assert index.terms == sorted(frequency, key=lambda term: (-frequency[term], term))
    for term, word in zip(index.terms, index.words, strict=True):
        column = {title: row[term] for title, row in weights.items() if term in row}
        expected = {title: w / math.hypot(*column.values()) for title, w in column.items()}
        assert row_of(index, word) == pytest.approx(expected, rel=0.09)  # Half a stored step.


def test_a_term_keeps_only_its_strongest_concepts(tmp_path, monkeypatch):
    monkeypatch.setattr(inverting, "RULE", inverting.PruningRule(concepts_per_term=2))
    articles = [(f"t{n}", "moon " * n + "sun star") for n in (1, 9, 2, 5)] + [("u", "soup")]
    index = build_index(write_articles(tmp_path / "a.jsonl", articles), tmp_path / "index")
    assert row_of(index, "moon").keys() == {"t9", "t5"}


def test_the_budget_keeps_own_articles_and_then_the_fullest(tmp_path):
    wiki = [("Short", "moon"), ("Long", "moon sun star comet"), ("Middle", "moon sun")]
    sources = [
        write_articles(tmp_path / "wiki.jsonl", wiki, wiki="enwiki"),
        write_articles(tmp_path / "own.jsonl", [("Zorblax", "")]),
    ]
    assert build_index(sources, tmp_path / "index", max_concepts=2).titles == ["Long", "Zorblax"]


def test_redirects_count_toward_their_target_across_shards(tmp_path, monkeypatch):
    class Shard(Pages):
        def read(self):
            return self

    shards = [
        Shard(redirects=[Redirect("Luna", "Moon"), Redirect("Nowhere land", "Missing")]),
        Shard([Article("Moon", "rock"), Article("Sun", "plasma")]),
    ]
    monkeypatch.setattr(build, "article_shards", lambda _: shards)
    index = build_index([], tmp_path / "index", processes=1)
    assert row_of(index, "luna") == {"Moon": 1}
    assert "land" not in index.terms


def test_workers_and_block_sizes_change_nothing(shards, tmp_path, monkeypatch):
    alone = build_index(shards, tmp_path / "alone", processes=1).fingerprint
    monkeypatch.setattr(inverting, "_BLOCK_WEIGHTS", 500)
    assert build_index(shards, tmp_path / "pooled", processes=2).fingerprint == alone


def test_a_cluster_builds_the_same_index_though_a_worker_dies(
    shards, tmp_path, own_cluster, monkeypatch
):
    expected = build_index(shards, tmp_path / "local", processes=1).fingerprint
    read = build.article_shards

    def killing(paths):
        for number, shard in enumerate(read(paths)):
            if number == 3:
                own_cluster.kill_worker()
            yield shard

    monkeypatch.setattr(build, "article_shards", killing)
    built = build_index(shards, tmp_path / "remote", scheduler=own_cluster.address)
    assert built.fingerprint == expected


def test_a_large_index_pickles_as_its_path(shards, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "MAPPED_BYTES", 100)
    monkeypatch.setattr(index_module, "MAPPED_BYTES", 100)
    index = build_index(shards, tmp_path / "index", processes=1, max_concepts=200)
    pickled = pickle.dumps(index)
    assert len(pickled) < 500
    assert pickle.loads(pickled).titles == index.titles


def test_a_full_disk_leaves_the_earlier_index(examples, shards, tmp_path, monkeypatch, dataless):
    output = tmp_path / "index"
    earlier = build_index(examples / "glossary.jsonl", output).fingerprint

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(SpilledArray, "append", full)
    result = dataless("index", shards, output, "--processes", 1)
    assert (result.exit_code, "No space left" in result.stderr) == (1, True)
    assert index_module.ConceptIndex.open(output).fingerprint == earlier
    assert list(tmp_path.iterdir()) == [output]


def test_a_folder_of_other_files_is_not_replaced(examples, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DatalessError, match=r"notes\.txt"):
        build_index(examples / "glossary.jsonl", tmp_path)


def test_articles_without_words_are_refused(tmp_path):
    with pytest.raises(DatalessError, match="no articles with words"):
        build_index(write_articles(tmp_path / "a.jsonl", [("1", "?")]), tmp_path / "index")
    assert not (tmp_path / "index").exists()


def test_another_language_end_to_end(tmp_path, dataless):
    articles = [
        ("足球", "足球是用脚踢球的运动，球员射门得分"),
        ("米饭", "米饭是煮熟的大米，用碗吃"),
    ]
    source = write_articles(tmp_path / "a.jsonl", articles)
    assert dataless("index", source, tmp_path / "zh", "--lang", "zh").exit_code == 0
    options = ["--index", tmp_path / "zh", "--label", "运动", "--label", "米饭"]
    result = dataless("classify", "-", *options, input="他射门得分\n一碗煮熟的\n")
    assert [json.loads(row)["prediction"] for row in result.stdout.splitlines()] == ["运动", "米饭"]


CANTONESE = {
    "足球": "我哋今晚一齊去球場睇足球比賽，佢入咗三個波之後全場都好開心。",
    "點心": "朝早去茶樓飲茶食蝦餃同燒賣，啲叉燒包啱啱蒸好真係好好食。",
}


@pytest.mark.parametrize("segmenter", ["char", "jieba"])
def test_cantonese_is_segmented(dataless, tmp_path, segmenter):
    if segmenter == "jieba":
        pytest.importorskip("jieba")
    source = write_articles(tmp_path / "articles.jsonl", CANTONESE.items())
    index = build_index(source, tmp_path / "yue", lang="yue", segmenter=segmenter)
    assert max(map(len, index.terms)) <= 4
    options = ["--index", tmp_path / "yue", "--label", "足球", "--label", "點心"]
    done = dataless("classify", "-", *options, "--output", tmp_path / "o.jsonl", input="去茶樓飲茶")
    assert done.exit_code == 0, done.output
    assert json.loads((tmp_path / "o.jsonl").read_text("utf-8"))["prediction"] == "點心"


@pytest.mark.parametrize("lang", ["en", "xx"])
@pytest.mark.parametrize("articles", [CANTONESE, {"បាយ": "ខ្ញុំចូលចិត្តញ៉ាំបាយជាមួយគ្រួសារនៅផ្ទះ"}])
def test_clauses_are_never_indexed_as_words(tmp_path, lang, articles):
    source = write_articles(tmp_path / "articles.jsonl", articles.items())
    with pytest.raises(DatalessError, match="without spaces"):
        build_index(source, tmp_path / "index", lang=lang)


def test_words_that_the_user_has_spaced_are_indexed(tmp_path):
    source = write_articles(tmp_path / "articles.jsonl", [("បាយ", "ខ្ញុំ ចូលចិត្ត ញ៉ាំ បាយ នៅ ផ្ទះ")])
    assert "ផ្ទះ" in build_index(source, tmp_path / "index", lang="xx").terms


def test_articles_in_another_language_are_not_taken_for_english(tmp_path):
    row = {"title": "Hund", "text": "Der Hund ist ein Tier, das mit dem Menschen lebt."}
    (tmp_path / "de.jsonl").write_text(json.dumps(row))
    with pytest.raises(DatalessError, match="--lang de"):
        build_index(tmp_path / "de.jsonl", tmp_path / "index")
    assert build_index(tmp_path / "de.jsonl", tmp_path / "index", lang="de").policy.lang == "de"
