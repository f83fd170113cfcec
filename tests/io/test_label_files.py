import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.label_files import read_label_file, write_label_file

NAMES = ["no", "on", "1.0", "007", "null"]
NESTED = {"science > space": ["mars", "-film"], "science > life": "science > life"}
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def read(folder, ending, content):
    path = folder / f"labels.{ending}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_label_file(path)


@pytest.mark.parametrize(
    ("ending", "content", "expected"),
    [
        ("yml", "[no, on, 1.0, 007, null]", NAMES),
        ("txt", "\ufeffno\r\n on \r\n\r\n1.0\r\n007\r\nnull", NAMES),
        ("txt", "#help\nÉconomie".encode("cp1252"), ["#help", "Économie"]),
        ("json", '{"labels": ["a", 1.10]}'.encode("utf-16"), ["a", "1.10"]),
        ("toml", 'labels = ["a", 1.10, true]', ["a", "1.10", "true"]),
        ("yml", "no: on\nb:\nc: ~", {"no": "on", "b": "b", "c": "c"}),
        ("yml", "science:\n  space: [mars, -film]\n  life:", NESTED),
        ("toml", '[labels.science]\nspace = ["mars", "-film"]\nlife = ""', NESTED),
        ("toml", 'a.b = "x"\nc = "y"\na.d.e = "z"', {"a.b": "x", "c": "y", "a.d.e": "z"}),
        ("toml", '[a.b]\nc.d = "x"\n[e]\n[a.f]', {"a > b > c.d": "x", "a > f": "a > f", "e": "e"}),
        ("yml", "a: &k [x]\nb: *k", {"a": ["x"], "b": ["x"]}),
        ("yml", "- a\n- b: c", {"a": "a", "b": "c"}),
        ("yml", "a: {description: x y, keywords: [z]}", {"a": ["x y", "z"]}),
        ("json", '[{"id": 1, "name": "a", "description": "x"}]', {"a": ["a", "x", "id=1"]}),
        ("json", '{"name": "x", "description": "y"}', {"name": "x", "description": "y"}),
        ("csv", "Topics\nDescription;Label;Notes\nx, y;a;ok\n;b", {"a": "x, y", "b": "b"}),
        ("tsv", "a\tx, y\nb\tz", {"a": "x, y", "b": "z"}),
        ("csv", "a,x; y\nb,z; w", {"a": "x; y", "b": "z; w"}),
        ("csv", "label\na\nb", ["a", "b"]),
        ("csv", "category,phrase\na,x\nb,z\na,y", {"a": ["x", "y"], "b": "z"}),
        ("csv", "Seed;Label\nx;a\ny; a ", {"a": ["x", "y"]}),
        ("yml", "```yaml\na: x\n```\n", {"a": "x"}),
    ],
)
def test_reading(tmp_path, ending, content, expected):
    assert read(tmp_path, ending, content) == expected


@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        ("json", '{"a": "x", "a": "y"}', "twice"),
        ("yml", "a: x\na: y", "twice"),
        ("yml", "a > b: x\na: {b: y}", "twice"),
        ("txt", "a\na", "twice"),
        ("csv", "a\na", "twice"),
        ("toml", 'a = "x"\na = "y"', "already exists"),
        ("yml", BOMB, "aliases"),
        ("yml", "&a [*a]", "nested"),
        ("yml", "[" * 100_000, "nest"),
        ("json", "[" * 100_000, "nested"),
        ("toml", "a = " + "[" * 100_000, "nested"),
        ("yml", "- a\n- #help", "no name"),
        ("yml", "a\nb", "one text"),
        ("json", '["a",\n]', "not valid JSON"),
        ("yml", "# nothing", "is empty"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(tmp_path, ending, content, message):
    with pytest.raises(DatalessError, match=f"labels.{ending}.*{message}"):
        read(tmp_path, ending, content)


WORDS = st.sampled_from([*NAMES, "labels", "<<", "~", "-x", "a.b", "description"]) | st.text(
    st.characters(exclude_categories=["Cs"]), min_size=1
).filter(lambda word: word == word.strip())


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    st.dictionaries(WORDS, WORDS | st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=4)
    | st.lists(WORDS, min_size=1, max_size=4, unique=True)
)
def test_round_trip(tmp_path_factory, labels):
    for ending in ("json", "yml", "toml"):
        path = tmp_path_factory.getbasetemp() / f"labels.{ending}"
        write_label_file(path, labels)
        found = read_label_file(path)
        assert (found, list(found)) == (labels, list(labels))


def test_a_format_that_would_lose_keywords_is_refused(tmp_path):
    with pytest.raises(DatalessError, match="cannot hold"):
        write_label_file(tmp_path / "labels.txt", {"a": ["x"]})
    assert not list(tmp_path.iterdir())
