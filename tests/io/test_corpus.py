import bz2
import csv
import gzip
import io
import json
import lzma
import pickle
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io import streams
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.output import write_rows

ROWS = [{"id": "007", "text": "Café, au lait"}, {"id": "8", "text": 'Say "go";\nnow'}]
TEXTS = [row["text"] for row in ROWS]
CSV = 'id,text\n007,"Café, au lait"\n8,"Say ""go"";\nnow"\n'
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def texts(source, column=None):
    return list(Corpus(source, text_column=column).texts())


def rows(source):
    return [row for batch in Corpus(source).batches() for row in batch.rows]


FILES = [
    ("a.csv", CSV),
    ("a.CSV", "\ufeff" + CSV),
    ("a.csv", "Export of 3 May\n\n" + CSV + ",\n\n"),
    ("a.csv", "Text\n" + CSV),
    ("a.csv", 'sep=;\r\nid;text;\r\n007;Café, au lait;\r\n;;\r\n8;"Say ""go"";\nnow";\r\n'),
    ("a.csv", 'id, text\r007, "Café, au lait"\r8, "Say ""go"";\nnow"'),
    ("a.tsv", 'id\ttext\n007\tCafé, au lait\n8\t"Say ""go"";\nnow"\n'),
    ("a.txt", 'id\ttext\n007\tCafé, au lait\n8\t"Say ""go"";\nnow"\n'.encode("utf-16")),
    ("a.csv", CSV.encode("cp1252")),
    ("a.csv", CSV.encode("utf-16-le")),
    ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)),
    ("a.jsonl.bz2", bz2.compress(JSONL.encode())),
    ("a.jsonl.xz", lzma.compress(JSONL.encode())),
    ("a.jsonl", "\n" + JSONL.replace("}\n", "}\r\n\r\n")),
    ("a.json", JSONL),
    ("a.json", json.dumps(ROWS)),
    ("a.jsonl", json.dumps(ROWS, indent=2).encode("utf-16")),
    ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
]


@pytest.mark.parametrize(("name", "content"), FILES)
def test_ordinary_variants_give_the_same_rows(saved, name, content):
    path = saved(name, content)
    assert rows(path) == ROWS
    assert texts(path) == TEXTS


@pytest.mark.parametrize("content", [CSV, JSONL, json.dumps(ROWS, indent=1)])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_recognised_and_read_once(monkeypatch, content, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(content.encode()))))
    corpus = Corpus("-")
    assert list(corpus.texts()) == TEXTS
    with pytest.raises(DatalessError, match="only once"):
        list(corpus.texts())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[
            (text, "cp1252")
            for text in ("café", "naïve résumé", "price €5", "El niño", "It’s “ok” – £5", "Öl")
        ],
        ("a", "utf-16"),
        ("Привет, как дела у вас сегодня", "cp1251"),
        ("今日は天気がいいですね", "cp932"),
        ("Wczoraj wieczorem poszliśmy do kina, żeby obejrzeć świetną komedię", "cp1250"),
        ("lost \ufffd", "utf-8"),
    ],
)
def test_short_files_in_any_usual_encoding(saved, text, encoding):
    assert texts(saved("a.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_may_come_late(saved, encoding):
    content = ("plain words " * 20 + "\n") * 10_000 + "café"
    assert texts(saved("a.txt", content.encode(encoding)))[-1] == "café"


@pytest.mark.parametrize("header", ["text", "Text ", "review", "# My export\n# 3 May\ntext"])
def test_one_column_is_never_split(saved, header):
    lines = ["a, b", "call, text, or write", "c; d; e", '"Hi" she said', "text", "f,g"]
    assert texts(saved("a.csv", "\n".join([header, *lines]))) == lines


def test_stray_quotes_in_tsv_are_text(saved):
    path = saved("a.tsv", 'id\ttext\n1\t"open\n2\tplain\n3\t12"\n4\t"never closed\n')
    assert texts(path) == ['"open', "plain", '12"', '"never closed']


def test_lines_end_only_at_line_ends(saved):
    assert texts(saved("a.txt", "[a]\u2028b\x0cc\r\n\n{d}")) == ["[a]\u2028b\x0cc", "{d}"]


def test_missing_and_odd_texts(saved):
    lines = '{"text":null}\n{}\n{"Text":"a"}\n{"text":5}\n{"text":NaN}\n"b"\n{"text":"\\ud83d"}'
    assert texts(saved("a.jsonl", lines)) == ["", "", "a", "5", "", "b", "\ud83d"]


def test_text_column_is_named_or_the_only_one_with_words(saved):
    assert texts(saved("a.csv", "id,Review,label\n1,good food,yes\n")) == ["good food"]
    both = saved("b.csv", "kind,Main Body\ntext,two words\n")
    assert texts(both, "main_body") == ["two words"]
    with pytest.raises(DatalessError, match="'kind', 'Main Body'"):
        texts(both)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + "\n{oops\n", "a.jsonl, line 4"),
        ("a.jsonl", JSONL + "[1]\n", "line 3"),
        ("a.jsonl", JSONL + '{"text": ["a"]}\n', "line 3.*list"),
        ("a.jsonl", JSONL + '{"a":' * 5000, "line 3"),
        ("a.json", '[\n{"text": "a"},\n{"text": oops}]', "line 3"),
        ("a.json", '[{"text": "a"}', "closing"),
        ("a.csv", CSV + "9,a,b\n", "a.csv, line 5"),
        ("a.csv", CSV + '9,"open\n10,b\n', "line 5"),
        ("a.csv", "text,text\na,b\n", "several columns"),
        ("a.csv", "Great product\nBad service\n", "header row"),
        ("a.csv", "1,Great product\n2,Bad service\n", "header row"),
        ("a.txt", "é ü ß\n".encode() + b"\xff\n", "line 2"),
        ("a.bin", bytes(range(256)) + bytes(999), "not text"),
        ("a.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:-9], "damaged"),
        ("a.spacy", "nonsense", "damaged"),
        ("a.zip", "PK", "Unpack"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_names_its_cause(saved, name, content, message):
    with pytest.raises(DatalessError, match=message):
        texts(saved(name, content))


def test_batches_are_bounded_picklable_and_know_their_places(saved):
    path = saved("a.csv", "id,text\n" + '1,"a\nb"\n' * 5000 + "2," + "c" * 3_000_000 + "\n3,d\n")
    batches = pickle.loads(pickle.dumps(list(Corpus(path).batches())))
    assert max(map(len, batches)) <= 2000
    assert batches[0].place(1) == f"{path}, line 4"
    assert batches[-1].place(-1) == f"{path}, line 10003"
    assert batches[-1].column(" ID")[-1] == "3"
    assert batches[-1].column("other")[-1] is None
    assert [len(text) for batch in batches for text in batch.texts][-3:] == [3, 3_000_000, 1]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('aé,;"\r\n\t 😀]'), min_size=1), st.integers(40, 90))
def test_block_boundaries_change_nothing(tmp_path_factory, cells, block):
    folder = tmp_path_factory.mktemp("blocks")
    expected = [{"id": "1", "text": cell} for cell in cells]
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", "text"], *(row.values() for row in expected)])
    (folder / "a.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", block)
        assert rows(folder / "a.csv") == rows(folder / "a.json") == expected


def test_folders(saved, tmp_path):
    for name in ("t/b.txt", "t/a/1001", "t/.hidden", "t/README.md"):
        saved(name, "one\r\ntwo")
    assert rows(tmp_path / "t") == [{"file": n, "text": "one\ntwo"} for n in ("a/1001", "b.txt")]
    saved("t/c.png", "")
    with pytest.warns(DatalessWarning, match="c.png"):
        Corpus(tmp_path / "t")
    saved("c/1.csv", CSV)
    saved("c/2.jsonl", JSONL)
    assert rows(tmp_path / "c") == ROWS * 2
    (tmp_path / "empty").mkdir()
    for name, message in [("", "both"), ("empty", "no texts"), ("gone", "no file or folder")]:
        with pytest.raises(DatalessError, match=message):
            Corpus(tmp_path / name)


def test_a_folders_files_may_each_be_saved_in_another_way(saved, tmp_path):
    text = "Café au lait\r\nto go"
    contents = [text.encode(own) for own in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")]
    for number, content in enumerate([*contents, gzip.compress(text.encode())]):
        saved(f"{number}.txt", content)
    saved("long.txt", "a" * 100_000)
    assert texts(tmp_path) == ["Café au lait\nto go"] * 6 + ["a" * 100_000]


def test_workbook(tmp_path, saved):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet("Posts")
    for row in (["Title"], [], [None, "id", "Text"], [None, "007", "a"], [], [None, 8, None]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    [batch] = Corpus(tmp_path / "a.xlsx").batches()
    assert json.dumps(batch.rows) == '[{"id": "007", "Text": "a"}, {"id": 8, "Text": ""}]'
    assert batch.place(1).endswith("sheet Posts, row 6")
    with pytest.raises(DatalessError, match="damaged"):
        texts(saved("b.xlsx", (tmp_path / "a.xlsx").read_bytes()[:900]))


def test_parquet(tmp_path, saved):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    packed = saved("b.parquet.gz", gzip.compress((tmp_path / "a.parquet").read_bytes()))
    assert rows(tmp_path / "a.parquet") == rows(packed) == ROWS
    with pytest.raises(DatalessError, match="damaged"):
        texts(saved("c.parquet", "PAR1"))


@pytest.mark.parametrize(
    ("content", "texts"), [(CSV, TEXTS), ("text\nMars\nVenus\n", ["Mars", "Venus"])]
)
def test_a_table_copied_with_its_markdown_fence(saved, content, texts):
    assert list(Corpus(saved("a.csv", f"```csv\n{content}```\n")).texts()) == texts


def save_table(path, sheets):
    """Rows in the format that the ending names. Only a workbook takes more than one sheet."""
    if path.suffix == ".xlsx":
        pytest.importorskip("python_calamine")
        book = pytest.importorskip("openpyxl").Workbook()
        for table in sheets:
            sheet = book.create_sheet()
            for row in [list(table[0]), *(list(row.values()) for row in table)]:
                sheet.append(row)
        book.save(path)
    elif path.suffix == ".parquet":
        arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
        parquet.write_table(arrow.Table.from_pylist(sheets[0]), path)
    elif path.suffix == ".spacy":
        docs = [Doc(Vocab(), words=["x"], user_data=row) for row in sheets[0]]
        DocBin(docs=docs, store_user_data=True).to_disk(path)
    else:
        write_rows(path, sheets[0])
    return path


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx", "parquet", "spacy"])
def test_several_text_columns_are_joined(tmp_path, ending):
    table = [{"Body": "-b", "title": "a"}, {"Body": "d", "title": None}]
    path = save_table(tmp_path / f"a.{ending}", [table])
    assert texts(path, ["title", "body"]) == ["a\n-b", "d"]
    with pytest.raises(DatalessError, match="no column named 'summary'"):
        texts(path, ["title", "summary"])


def test_a_config_takes_several_text_columns(saved):
    config = {"path": str(saved("a.csv", "a,b\nx,y\n")), "text_column": ["b", "a"]}
    resolved = spacy.registry.resolve({"c": {"@readers": "spacy_dataless.Corpus.v1", **config}})
    assert [example.text for example in resolved["c"](spacy.blank("en"))] == ["y\nx"]


def test_every_sheet_with_the_first_ones_text_column_is_read(tmp_path):
    sheets = [[{"id": 1, "comment": "one"}], [{"sum": 2}], [{"comment": "two", "id": 2}]]
    assert texts(save_table(tmp_path / "a.xlsx", sheets)) == ["one", "two"]


def test_a_dot_in_a_name_does_not_hide_a_text_file(saved, tmp_path):
    for name in ("00001.7c53336b37003a9286aba55d", "St. Paul", "a.txt"):
        saved(name, name)
    assert len(texts(tmp_path)) == 3


def test_parquet_times_that_python_cannot_hold_are_carried_through(tmp_path, python):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    instant = arrow.timestamp("ns")
    columns = {
        "text": (["a", "b"], "string"),
        "at": ([1, None], instant),
        "zoned": ([0, None], arrow.timestamp("ns", "Europe/Oslo")),
        "clock": ([1, None], arrow.time64("ns")),
        "took": ([1, None], arrow.duration("ns")),
        "day": ([3_000_000, None], "date32"),
        "usual": ([0, None], arrow.timestamp("ms")),
        "log": ([[{"at": 1}], None], arrow.list_(arrow.struct({"at": instant}))),
        "map": ([[("k", 1)], None], arrow.map_(arrow.string(), instant)),
    }
    table = arrow.table({name: arrow.array(*column) for name, column in columns.items()})
    parquet.write_table(table, tmp_path / "a.parquet")
    script = f"""
import sys

class NoPandas:
    def find_spec(self, name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoPandas())
from spacy_dataless.io.corpus import Corpus
[batch] = Corpus({str(tmp_path / "a.parquet")!r}).batches()
print(b"\\n".join(batch.json_objects()).decode())
"""
    first, second = map(json.loads, python("-c", script).splitlines())
    tick = "1970-01-01T00:00:00.000000001"
    assert first == {
        "text": "a",
        "at": tick,
        "zoned": "1970-01-01T00:00:00Z",
        "clock": "00:00:00.000000001",
        "took": "1 nanoseconds",
        "day": "10183-09-21",
        "usual": "1970-01-01T00:00:00",
        "log": [{"at": tick}],
        "map": [{"key": "k", "value": tick}],
    }
    assert second == dict.fromkeys(columns) | {"text": "b"}


@pytest.mark.parametrize("around", ["{}", "Here it is:\n```csv\n{}```\n"])
def test_a_code_block_in_a_cell_is_not_the_tables_fence(saved, around):
    text = "It fails:\n```\nboom\n```\nalways"
    assert texts(saved("a.csv", around.format(f'id,text\n1,"{text}"\n'))) == [text]
