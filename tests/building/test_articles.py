import gzip
import json
import lzma
import pickle

import pytest

from spacy_dataless.building.articles import article_shards, declared_language
from spacy_dataless.building.pages import Article
from spacy_dataless.errors import DatalessError, DatalessWarning

ARTICLES = [Article("Café", "Coffee, and crème brûlée."), Article("1984", "A year.")]
LINES = (
    '{"title": "Café", "text": "Coffee, and crème brûlée."}\n\n{"text": "A year.", "title": 1984}'
)
CSV = 'Title;Text\r\nCafé;"Coffee, and crème brûlée."\r\n;\r\n1984;A year.\r\n'


def read(*sources):
    shards = [pickle.loads(pickle.dumps(shard)) for shard in article_shards(sources)]
    return [article for shard in shards for article in shard.read().articles]


def write(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("a.jsonl.xz", lzma.compress(LINES.encode("utf-16"))),
        ("a.jsonl", LINES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.jsonl", LINES.replace('"title"', '"Title"').replace('"text"', '"TEXT"')),
        ("wiki_00", LINES),
        ("a.txt", LINES),
        ("a.json", "[" + LINES.replace("\n\n", ",\n") + "]"),
        ("a.csv", CSV),
        ("a.txt", CSV.replace(";", "\t").encode("utf-16")),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_spelling_of_a_file_gives_the_same_articles(tmp_path, name, data):
    assert read(write(tmp_path / name, data)) == ARTICLES


def test_a_compressed_shard_needs_no_file(tmp_path):
    path = write(tmp_path / "a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0))
    (shard,) = article_shards([path])
    path.unlink()
    assert shard.read().articles == ARTICLES


def test_a_folder_is_read_in_order_and_each_file_once(tmp_path):
    first, second = LINES.split("\n\n")
    write(tmp_path / "b/part.jsonl", second)
    write(tmp_path / "README.md", "About")
    assert read(tmp_path, write(tmp_path / "a.jsonl", first)) == ARTICLES


def test_text_files_are_named_by_their_titles(tmp_path):
    write(tmp_path / "Cafe\u0301_St._Paul.txt", "Coffee.\n")
    write(tmp_path / "tea/Green tea.md.gz", gzip.compress(b"Leaves.", mtime=0))
    write(tmp_path / "photo.png", b"\x89PNG")
    with pytest.warns(DatalessWarning, match="photo.png"):
        assert read(tmp_path) == [
            Article("Café St. Paul", "Coffee."),
            Article("Green tea", "Leaves."),
        ]


def test_rows_are_the_users_own_unless_they_say_otherwise(tmp_path):
    extras = [{}, {"url": "https://example.org/"}, {"url": "https://de.wikipedia.org/wiki/A"}]
    rows = [json.dumps({"title": "A", "text": "b"} | extra) for extra in [*extras, {"wiki": "en"}]]
    articles = read(write(tmp_path / "a.jsonl", "\n".join(rows)))
    assert [article.own for article in articles] == [True, True, False, False]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"title": "A", "text": "b', "not a valid JSON"),
        ("[1]", "neither an object"),
        ('{"name": "A", "text": "b"}', "no title"),
        ('{"title": "A", "body": "b"}', "no text"),
        ('{"title": " ", "text": "b"}', "Give each article a title"),
        ('{"title": "A", "text": ["b"]}', "not a text"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, monkeypatch, row, cause):
    monkeypatch.setattr("spacy_dataless.building.pages.SHARD_BYTES", 20)
    with pytest.raises(DatalessError, match=rf"a\.jsonl, line 4: .*{cause}"):
        read(write(tmp_path / "a.jsonl", f"{LINES}\n{row}"))


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "missing", "no file or folder"),
        ({}, "", "holds no texts"),
        ({"a.pdf": "%PDF"}, "a.pdf", "plain text"),
        ({"a.html": "<p>"}, "a.html", "Cannot tell"),
        ({"a.txt": "a", "b.jsonl": LINES}, "", "holds both"),
        ({"a.jsonl.gz": gzip.compress(LINES.encode(), mtime=0)[:-9]}, "", "damaged"),
        ({"a.csv": "name,text\nA,b\n"}, "", "no column named 'title'"),
        ({"a.csv": "title,body\nA,b\n"}, "", "'body'. Name two of them title and text"),
    ],
)
def test_unusable_sources_are_refused(tmp_path, files, source, message):
    for name, data in files.items():
        write(tmp_path / name, data)
    with pytest.raises(DatalessError, match=message):
        read(tmp_path / source)


def write_parquet(path, **columns):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table(columns), path)
    return path


def test_parquet_drops_stubs_and_lists_only_of_wikipedia(tmp_path):
    prose = "Saukko ui joessa ja syö kalaa. " * 12
    pages = {
        "title": ["Saukko", "Tynkä", "Joet"],
        "text": [prose, "Majava on eläin.", prose + "\n Joki" * 40 + "\n\nLuokka"],
    }
    urls = ["https://fi.wikipedia.org/wiki/X"] * 3
    wikipedia = write_parquet(tmp_path / "a.parquet", id=["1", "2", "3"], url=urls, **pages)
    own = write_parquet(tmp_path / "b.parquet", **pages)
    assert read(wikipedia) == [Article("Saukko", prose, own=False)]
    assert read(own) == list(map(Article, *pages.values()))
    assert (declared_language([wikipedia]), declared_language([own])) == ("fi", None)


def test_bad_parquet_is_refused(tmp_path):
    path = write_parquet(tmp_path / "a.parquet", name=["A"], text=["b"])
    with pytest.raises(DatalessError, match="Name two of them title and text"):
        read(path)
    with pytest.raises(DatalessError, match="is damaged"):
        read(write(path, path.read_bytes()[:-20]))
