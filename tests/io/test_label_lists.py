"""Label lists as their publishers ship them."""

import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.label_files import read_label_file, write_label_file
from spacy_dataless.labels import LabelSet

FLAT = {"Tea": ["id=7"], "Bread": ["id=9"]}
TREE = {"Drinks": ["id=1"], "Drinks > Tea": ["id=7"], "Bread": ["id=9"]}
CODES = {"Baker": ["Baker", "Makes bread, and cakes.", "id=51-30.00"]}
DESCRIBED = {"Billing": "invoices and refunds", "Shipping": "late parcels"}
BODY = "Billing,invoices and refunds\nShipping,late parcels\n"
TIERS = [
    ["Relations", "", "", "Our list, tiered", ""],
    ["Unique ID", "Parent", "Name", "Tier 1", "Tier 2"],
    [1, "", "Drinks", "Drinks", ""],
    [7, 1, "Tea", "Drinks", "Tea"],
    [9, "", "Bread", "Bread", ""],
]
GLOBAL_IDS = {"Tea": ["id=gid://a/t"], "Tea > Green": ["id=gid://a/t-1"]}
JOBS = [["Our-Own Code", "Title", "Description"], ["51-30.00", "Baker", "Makes bread, and cakes."]]


def tabbed(rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "id,name\n7,Tea\n9,Bread\n", FLAT),
        ("a.txt", "id,name\n7,Tea\n9,Bread\n", FLAT),
        (
            "a.csv",
            "Our list\n\nNr;Bezeichnung\n7;Tea\n9;Bread\n;\nSource: the office, May 2024;\n",
            FLAT,
        ),
        ("a.csv", "Seq. No.,2024 Trade Code,2024 Trade Title\n1,7,Tea\n2,9,Bread\n", FLAT),
        ("a.csv", "#,Name\n7,Tea\n9,Bread\n", FLAT),
        ("a.csv", "Department,What it covers\n" + BODY, DESCRIBED),
        ("a.csv", "Team,Notes\n" + BODY, DESCRIBED),
        ("a.csv", "# Made in May, by us\n" + BODY, DESCRIBED),
        ("a.csv", BODY, DESCRIBED),
        ("a.csv", "sep=,\nOur desks\n\n" + BODY, DESCRIBED),
        ("a.csv", "topic,about\n" + BODY, DESCRIBED),
        ("a.csv", "id,passport or licence\n" + BODY, {"id": "passport or licence"} | DESCRIBED),
        ("a.csv", "no\nyes\n", ["no", "yes"]),
        ("a.txt", "area code, phone number\nname\n", ["area code, phone number", "name"]),
        ("a.csv", "id,name,parent\n1,Drinks,\n7,Tea,1.0\n9,Bread,\n", TREE),
        ("a.csv", "code,description\nC17,the heart\n", {"C17": "the heart"}),
        ("a.tsv", tabbed(TIERS), TREE),
        ("a.tsv", tabbed([row[0], *row[3:]] for row in TIERS[1:]), TREE),
        ("a.csv", "id,name,parent_id\n1,Drinks,0\n7,Tea,1\n9,Bread,9\n", TREE),
        ("a.csv", "1,Drinks,\n7,Drinks,Tea\n9,Bread,\n", TREE),
        ("a.txt", "# Our_Version: 2024\n1 - Drinks\n7 - Drinks > Tea\n9 - Bread\n", TREE),
        ("a.txt", "# Our_Version: 2024\nDrinks\nDrinks > Tea\nBread\n", list(TREE)),
        ("a.txt", "Categories:\n- Drinks\n  - Tea\n- Bread\n", list(TREE)),
        ("a.csv", "name,parent\nDrinks,\nTea,Drinks\nBread,\n", list(TREE)),
        ("a.csv", "Category,Subcategory\nDrinks,\n,Tea\nBread,\n", list(TREE)),
        ("a.txt", "18 - 25 years\n26 - 40 years\n", ["18 - 25 years", "26 - 40 years"]),
        ("a.txt", tabbed(JOBS), CODES),
        ("a.json", {"51-30.00": {"title": "Baker", "description": JOBS[1][2], "zone": 2}}, CODES),
        (
            "a.json",
            {"version": "2", "categories": [{"id": 7, "name": "Tea"}, {"id": 9, "name": "Bread"}]},
            FLAT,
        ),
        ("a.jsonl", '{"id": 7, "text": "Tea"}\n{"id": 9, "text": "Bread"}\n', FLAT),
        (
            "a.json",
            [
                {"id": 1, "name": "Drinks", "children": [{"id": 7, "name": "Tea"}]},
                {"id": 9, "name": "Bread"},
            ],
            TREE,
        ),
        (
            "a.json",
            [{"text": own, "suffix_key": own[0], "text_color": "#ffffff"} for own in FLAT],
            {"Tea": "Tea", "Bread": "Bread"},
        ),
        (
            "a.json",
            {name: {"description": DESCRIBED[name], "color": "red"} for name in DESCRIBED},
            DESCRIBED,
        ),
        ("a.yml", "person: {name: x, address: y}", {"person > name": "x", "person > address": "y"}),
        (
            "a.csv",
            "code,title\n11,Tea\n111,Tea\n",
            {"Tea (11)": ["Tea", "id=11"], "Tea (111)": ["Tea", "id=111"]},
        ),
        ("a.csv", "name,count,color,on\nTea,12,#ff0000,TRUE\nBread,7,#00ff00,FALSE\n", list(FLAT)),
        ("a.csv", "name,state\na,seen\nb,seen\nc,seen\n", ["a", "b", "c"]),
        ("a.csv", "Label,Count\nTea,12\nBread,7\nGrand Total,19\n", list(FLAT)),
        ("a.csv", ",label\n0,Tea\n1,Bread\n", list(FLAT)),
        ("a.csv", "label\nTea, hot\nBread\nJam\n", ["Tea, hot", "Bread", "Jam"]),
        ("a.csv", BODY + "Other\n", DESCRIBED | {"Other": "Other"}),
        ("a.md", "# Ours\n\n| id | name |\n|---|---|\n| 7 | Tea |\n| 9 | Bread |\n", FLAT),
        ("a.txt", "Topics\n======\nTea\nBread\n", list(FLAT)),
        ("a.txt", "What we sell\n- Tea\n- Bread\n", list(FLAT)),
        ("a.txt", "Arsenal\n1. FC Köln\n", ["Arsenal", "1. FC Köln"]),
        ("a.txt", "Drinks\n- Tea\nBread\n", list(TREE)),
        ("a.txt", "Drinks\n- Tea,\nBread\n", list(TREE)),
        ("a.yml", "Shop categories:\n- Tea\n- Bread\n", list(FLAT)),
        ("a.txt", "gid://a/t   : Tea\ngid://a/t-1 : Tea > Green\n", GLOBAL_IDS),
        ("a.csv", "part,hscode,title\nI,7,Tea\nI,9,Bread\n", FLAT),
        ("a.txt", '"Tea",\n"Bread"\n', list(FLAT)),
        ("a.json", {"id2label": {"7": "Tea", "9": "Bread"}, "model_type": "bert"}, FLAT),
        ("a.json", {"Tea": 0, "Bread": 1}, {"Tea": ["id=0"], "Bread": ["id=1"]}),
        (
            "a.json",
            {"options": [{"id": 7, "name": "Tea"}, {"id": 9, "name": "Bread"}], "next_page": None},
            FLAT,
        ),
        ("a.csv", "id,category,phrase\n1,a,x\n2,a,y\n", {"a": ["x", "y"]}),
    ],
)
def test_reading(saved, name, content, expected):
    assert read_label_file(saved(name, content)) == expected


def test_workbooks(workbook):
    assert read_label_file(workbook(TIERS)) == TREE
    assert read_label_file(workbook([["# Made in May"], *DESCRIBED.items()])) == DESCRIBED
    assert read_label_file(workbook([["A cover page"]], JOBS)) == CODES
    with pytest.raises(DatalessError, match="'S1', 'S2'"):
        read_label_file(workbook(TIERS, JOBS))
    assert read_label_file(workbook(TIERS, JOBS), name="Title") == CODES


def test_columns_can_be_named(saved):
    path = saved("a.csv", "w,x,y,z\n1,Drinks,,\n7,Tea,1,leaves\n")
    assert read_label_file(path, id="w", name="X", parent="y", description="z") == {
        "Drinks": ["id=1"],
        "Drinks > Tea": ["Tea", "leaves", "id=7"],
    }
    path = saved("a.csv", "code,title\n7,Tea\n9,Bread\n")
    assert read_label_file(path, name="code") == {"7": "Tea", "9": "Bread"}
    assert read_label_file(path, id="") == ["Tea", "Bread"]
    assert read_label_file(saved("a.csv", "7,Tea\n9,Bread\n"), id="1", name="2") == FLAT
    assert (
        read_label_file(
            saved("a.json", [{"k": 7, "v": "Tea"}, {"k": 9, "v": "Bread"}]), id="k", name="v"
        )
        == FLAT
    )
    with pytest.raises(DatalessError, match=r"'nom'.*'k', 'v'"):
        read_label_file(saved("a.csv", "k,v\n7,Tea\n"), name="nom")


@pytest.mark.parametrize(
    "first", ["Desk,Handles", "Queue,Who goes here", "desk,what is it for?", "Our desks", "Values,"]
)
def test_a_doubtful_first_row_is_settled_by_an_option(saved, first):
    path = saved("a.csv", f"{first}\n{BODY}")
    with pytest.raises(DatalessError, match=r"header or a label.*--labels-name"):
        read_label_file(path)
    assert read_label_file(path, name=first.split(",")[0]) == DESCRIBED
    assert len(read_label_file(path, name="1")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name,parent\n1,a,2\n2,b,1\n", "own parents"),
        ("id,name,parent\n1,a,77\n", "'77', which is no label's id"),
        ("id,name\n1,a\n2,\n3,c\n", "'2' has no name"),
        ("Sector title,Trade title\na,b\n", "any of 'Sector title', 'Trade title'"),
        ("id,name\n", "empty"),
        ("Class,Class Name,Ware Name\n1,a,b\n", "any of 'Class Name', 'Ware Name'"),
        ("id,name,parent\n1,a,\n2,b,1\n3,c,inf\n", "'inf', which is no label's id"),
        ("Our desks\nMay 2024\n" + BODY, "'May 2024' could be a header"),
        ("value,default\nTea,false\nBread,true\n", "header or a label"),
        (BODY + "Tea,leaves\n\nSource: the office in May\n", "note or a label"),
        ("late parcels,Shipping\nunpaid invoices,Billing\n", "either cell.*--labels-name"),
        ("Tea,Bread,Jam\n", "several labels or one"),
        ("label,owner\nTea,Ann Lee\nBread,Bo\n", "'owner'.*--labels-description"),
        ("area code,phone number\n" + BODY, "header or a label"),
        ("Department\nBilling\n", "title or a label"),
        ("Our shop\n\nTea\nBread\nJam\n", "title or a label"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(DatalessError, match=message):
        read_label_file(saved("a.csv", content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Our shop\n\nTea\nBread\nJam\n", "title or a label"),
        ("Tea, Bread, Jam\n", "several labels or one"),
        ("['Tea', 'Bread']", "double quotes"),
    ],
)
def test_refusals_of_typed_lists(saved, content, message):
    with pytest.raises(DatalessError, match=message):
        read_label_file(saved("a.txt", content))


def test_numbers_after_the_names_are_ids(saved):
    assert read_label_file(saved("a.csv", "Tea,7\nBread,9\n")) == FLAT
    assert read_label_file(saved("a.csv", "Tea,7\nBread,9\n"), id="") == ["Tea", "Bread"]


def test_ids_are_no_words_and_survive_saving(tmp_path):
    labels = LabelSet(TREE)
    assert [label.keywords for label in labels.classes] == [("Bread",), ("Tea",)]
    assert [labels.find(name) for name in ("7", "tea", "8")] == ["Drinks > Tea"] * 2 + [None]
    write_label_file(tmp_path / "a.yml", labels.to_mapping())
    again = LabelSet(read_label_file(tmp_path / "a.yml"))
    assert again.ids == labels.ids == {"Drinks": "1", "Drinks > Tea": "7", "Bread": "9"}
