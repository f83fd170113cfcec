"""Corpora as other tools export them."""

import datetime
import gzip
import json
import logging
from email.message import EmailMessage

import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.io import streams
from spacy_dataless.io.corpus import Corpus

A, B = "The lift is stuck again", "Please refund my order"
URL = "https://help.example.org/api/tickets?page=2"


def texts(source, column=None):
    return list(Corpus(source, text_column=column).texts())


def rows(source, column=None):
    return [row for batch in Corpus(source, text_column=column).batches() for row in batch.rows]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def rich(text):
    runs = [{"type": "text", "text": text[:6]}, {"type": "text", "text": text[6:]}]
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": runs}]}


def tasks(field):
    return [{"id": 1, "file_upload": "my file.csv", "data": {field: text}} for text in (A, B)]


def listing(*titles):
    children = [{"kind": "t3", "data": {"title": own, "author": "someone"}} for own in titles]
    return {"kind": "Listing", "data": {"after": None, "children": children}}


TICKETS = {"tickets": [{"description": A}, {"description": B}], "next_page": URL}
JIRA = {
    "expand": "schema,names",
    "startAt": 0,
    "issues": [
        {"key": "OPS-1", "self": URL, "fields": {"summary": text, "description": rich(text)}}
        for text in (A, B)
    ],
}


@pytest.mark.parametrize(
    ("content", "column"),
    [
        *[(tasks("text"), column) for column in (None, "data.text", "Data.Text", "text")],
        (tasks("review"), None),
        *[(TICKETS, column) for column in (None, "description", "tickets.description")],
        (json.dumps(TICKETS, indent=2), None),
        (lines(*({"tickets": [{"body": own}], "next_page": URL} for own in (A, B))), None),
        (lines({"tickets": [{"body": A}, {"body": B}], "next": URL}, {"tickets": []}), None),
        *[(JIRA, column) for column in ("summary", "fields.summary", "issues.fields.description")],
        (listing(A, B), "title"),
        ([listing(A), listing(B)], "data.title"),
        ({"status": "ok", "texts": [A, B]}, None),
        ({"id": {"0": 1, "1": 2}, "text": {"0": A, "1": B}}, None),
        ({"id": [1, 2], "text": [A, B]}, None),
        ({"columns": ["id", "text"], "index": [0, 1], "data": [[1, A], [2, B]]}, None),
        ({"t1": {"text": A}, "t2": {"text": B}}, None),
        (
            "window.YTD.posts.part0 = "
            + json.dumps([{"post": {"words": A}}, {"post": {"words": B}}], indent=1),
            None,
        ),
        (f"receive({json.dumps(TICKETS)});", None),
        (lines(*({"link": URL, "at": "2024-05-03T10:00", "review": own} for own in (A, B))), None),
        (lines(*({"review": own, "user": {"text": "a bio"}} for own in (A, B))), None),
        (lines(*({"turns": [{"says": own}, {"says": "ok"}]} for own in (A, B))), "turns.0.says"),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.js"])
def test_nested_json(saved, name, content, column):
    assert texts(saved(name, content), column) == [A, B]


def test_a_conversation_is_one_row_and_a_page_is_many(saved):
    talk = {"id": 1, "turns": [{"says": A}, {"says": B}]}
    assert texts(saved("a.jsonl", lines(talk, talk)), "turns.says") == [f"{A}\n{B}"] * 2
    assert rows(saved("a.json", TICKETS)) == TICKETS["tickets"]
    assert texts(saved("b.json", JIRA), ["summary", "issues.key"])[0] == f"{A}\nOPS-1"
    assert texts(saved("c.json", {"tickets": [], "next_page": None})) == []
    [batch] = Corpus(saved("d.json", '{"items": [{"text": "a", "price": 1.10}]}')).batches()
    assert batch.json_objects() == [b'{"text":"a","price":1.10}']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", JIRA, "--text-column"),
        ("a.json", listing(A, B), "'data.title', 'data.author'"),
        ("a.json", TICKETS | {"users": [{"name": "Ann"}]}, "'tickets.description', 'users.name'"),
        ("a.json", TICKETS | {"note": "Made on a Monday"}, "tickets.description"),
        ("a.jsonl", lines({"status": "open", "notes": [{"body": A}]}) * 2, "notes.body"),
        ("a.json", [{"id": 1, "file": "notes.pdf", "link": URL}], "--text-column"),
        ("a.jsonl", lines(TICKETS, {"error": "slow down"}), "line 2.*lacks the list"),
        ("a.xml", "<?xml version='1.0'?>\n<posts>\n<post>a</post>\n</posts>", "is XML"),
        ("export", "<!DOCTYPE html>\n<p>a</p>", "HTML"),
        ("a.js", "const posts = [\n{text: 'a'}\n]", "is JS"),
        ("a.json", {"about": "broken", "notes": [{"body": A}]}, "'notes.body', 'about'"),
        ("a.json", {"message": "It all went well", "hits": [{"body": "ok"}]}, "'hits.body'"),
        ("a.jsonl", lines({"link": URL, "status": "open"}) * 2, "'link', 'status'"),
        ("a.md", "| id | text |\n|---|---|\n| 1 | a |", "Markdown table"),
        ("a.txt", " id | body\n----+-----\n  1 | a\n(1 row)\n", "drawn with bars"),
        ("a.xls", "<table><tr><td>text</td></tr></table>", "HTML"),
        ("export", "<posts>\n<post>a</post>\n</posts>", "XML"),
        ("a.txt", "{\\rtf1\\ansi Hello}", "formatted document"),
        ("a.txt", str([A, B]), "Python's lists"),
        ("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{A}\n", "is SRT"),
        ("a.csv", f"T-1,Printer broken\nT-20,{A}\n", "header row"),
        ("a.csv", f"2024-05-03,Great product\n2024-05-04,{A}\n", "header row"),
        ("a.csv", f"text,id\n{A},1\n\n\nConfidential\n", "'Confidential'.*a text or a note"),
        ("a.yml", "- a\n- b", "is YML"),
        ("a.msg", "x", "Export it as .eml"),
        ("a.txt", f"spam\t{A}\nham\t{B}\n", "--text-column text.*header row"),
    ],
)
def test_doubt_is_refused_with_what_was_found(saved, name, content, message):
    with pytest.raises(DatalessError, match=message):
        texts(saved(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"id\tcomment\n1\t{A}\n2\t{B}\n"),
        ("export", f"id,comment\n1,{A}\n2,{B}\n"),
        ("a.csv", f"# Made in May\ntext,id\n{A},1\n# Page 2\n{B},2\n# The end\n"),
        ("a.txt", f"text\n{A}\n{B}\n"),
        ("a.txt", f"My export\n\nid,text\n1,{A}\n2,{B}\n"),
        ("a.txt", f"id, text\n1, {A}\n2, {B}\n"),
        ("a.dat", f"id|comment\n1|{A}\n2|{B}\n"),
        ("a.xls", f"id\ttext\n1\t{A}\n2\t{B}\n"),
        ("a.csv", f"id,text\n--,----\n1,{A}\n2,{B}\n\n(2 rows affected)\n"),
        ("a.csv", f"text\n----\n{A}\n{B}\n(2 rows)\n"),
        ("a.csv", f'"","body"\n"1","{A}"\n"2","{B}"\n'),
        ("a.csv", f"Time,What could we do better?\n3 May 2024,{A}\n4 May 2024,{B}\n"),
        ("a.csv", f"id,text\n1,{A}\n\ufeffid,text\n2,{B}\n"),
        ("a.txt", f"__label__lift {A}\n{B} __label__money __label__shop\n"),
        ("a.train", f"__label__1 , {A}\n__label__2\t{B}\n"),
    ],
)
def test_no_header_or_label_becomes_a_text(saved, name, content):
    assert texts(saved(name, content)) == [A, B]


def test_rows_that_only_resemble_notes_are_kept(saved):
    assert texts(saved("a.csv", f"text\n--\n{A}\n")) == ["--", A]
    assert texts(saved("a.csv", f"text,label\n{A},x\n{B}\n\n{A}\n")) == [A, B, A]
    assert texts(saved("a.txt", f"id,text\n1,{A}\n"), "text") == [A]


def test_columns_under_one_heading_are_joined(saved):
    path = saved("a.csv", f"Summary,Comment,Comment\nLift,{A},{B}\n")
    assert texts(path, "comment") == [f"{A}\n{B}"]
    assert texts(path, ["Summary", "Comment"]) == [f"Lift\n{A}\n{B}"]


def test_lines_that_look_like_a_table_can_be_read_whole(saved):
    assert texts(saved("a.txt", "red,shoes\nblue,hats\n"), "text") == ["red,shoes", "blue,hats"]
    prose = ["Well, no", "Yes, do", "1,000 came"]
    assert texts(saved("a.txt", "\n".join(prose))) == prose
    assert texts(saved("a.txt", "Yes,please\nWell, no")) == ["Yes,please", "Well, no"]


SURVEY = [["StartDate", "Progress", "Q1"], ["Start Date", "Progress", "What went wrong?"]]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in ("startDate", "progress", "QID1_TEXT")]
REPLIES = [["2024-05-03 10:00:00", "100", own] for own in (A, B)]


@pytest.mark.parametrize(
    "head",
    [
        [*SURVEY, IMPORT_IDS],
        SURVEY,
        [SURVEY[0], IMPORT_IDS],
        [*SURVEY, [""], IMPORT_IDS],
        [SURVEY[0], ["", "", "Open-Ended Response"]],
    ],
)
@pytest.mark.parametrize("column", [None, "Q1"])
def test_a_surveys_further_header_rows_are_skipped(saved, workbook, head, column):
    table = "\n".join("\t".join(row) for row in head + REPLIES)
    assert texts(saved("a.tsv", table.encode("utf-16")), column) == [A, B]
    assert texts(workbook(head + REPLIES), column) == [A, B]


def test_a_far_cell_costs_no_memory_and_changes_no_row(workbook, monkeypatch):
    table = [["Title"], [], ["id", "text", "on"], [7, A, datetime.date(2024, 5, 3)], [1.5, B, True]]
    expected = rows(workbook(table))
    assert expected[0] == {"id": 7, "text": A, "on": datetime.date(2024, 5, 3)}
    monkeypatch.delattr("python_calamine.CalamineWorkbook")  # It would allocate every cell.
    assert rows(workbook(table, far="XFD1048576")) == expected


def test_no_sheet_of_texts_is_dropped(workbook):
    first, codes = [["id", "comment"], [1, A]], [["id", "name"], [1, "Ann"]]
    assert texts(workbook([["Cover page"]], first, codes, [["id", "comment"], [2, B]])) == [A, B]
    with pytest.raises(DatalessError, match=r"'comment'.*'S1'.*'remark' in 'S2'"):
        texts(workbook(first, [["id", "remark"], [2, B]]))


def mail(subject="Grüße", body="Café au lait", **options):
    message = EmailMessage()
    message["Received"] = "from relay.example.org by mx.example.org; Fri, 3 May 2024 10:00 +0000"
    message["From"], message["Subject"] = "ann@example.org", subject
    message["Message-ID"] = "<1@example.org>"
    message.set_content(body, **options)
    return message


def with_attachment():
    message = mail()
    message.add_alternative("<p>Another wording</p>", subtype="html")
    message.add_attachment("Not the body", filename="notes.txt")
    return message.as_bytes()


HTML = "<html><style>p {color: red}</style><body><p>Ca<b>f&eacute;</b> au  lait</p></body></html>"
HEAD = "From: <broken@@\nSubject: =?iso-8859-1?q?Gr=FC=DFe?=\n"


@pytest.mark.parametrize(
    "content",
    [
        mail(cte="base64").as_bytes(),
        mail(cte="quoted-printable", charset="latin-1").as_bytes().replace(b"\n", b"\r\n"),
        mail(body=HTML, subtype="html").as_bytes(),
        with_attachment(),
        f"{HEAD}\nCafé au lait".encode("cp1252"),
        "From: ann@example.org\nSubject: Grüße\n\nCafé au lait".encode("cp1252"),
        f"{HEAD}Content-Type: multipart/mixed; boundary=lost\n\nCafé au lait".encode(),
        f"{HEAD}Content-Type: text/plain; format=flowed; delsp=yes\n\nCa \nfé au  \nlait".encode(),
        f"{HEAD}Content-Type: text/plain; charset=unheard-of\n\nCafé au lait".encode(),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("name", ["a.eml", "1714730400.M1P2.host"])
def test_a_mail_is_its_subject_and_decoded_body(saved, content, name):
    path = saved(f"box/{name}", content)
    assert texts(path) == ["Grüße\nCafé au lait"]
    assert texts(path.parent) == texts(path.parent, ["subject", "body"]) == texts(path)


@pytest.mark.parametrize("block", [120, 1 << 20])
def test_an_mbox_has_a_row_a_message(saved, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    envelope = b"From ann@example.org Fri May  3 10:00:00 2024\n"
    messages = [mail(A, "Hello\n>From here on\nFrom now"), mail(B, charset="latin-1", cte="8bit")]
    box = b"".join(envelope + own.as_bytes() + b"\n" for own in messages)
    expected = [f"{A}\nHello\nFrom here on\nFrom now", f"{B}\nCafé au lait"]
    for name, content in [
        ("a.mbox", box),
        ("in/Inbox", box),
        ("a.mbox.gz", gzip.compress(box, mtime=0)),
    ]:
        assert texts(saved(name, content)) == expected
    assert texts(saved("in/Inbox", box).parent) == expected
    assert rows(saved("a.mbox", box))[0]["id"] == "<1@example.org>"


def test_a_body_goes_on_after_a_picture(saved):
    parts = [
        "Content-Type: text/plain; charset=iso-8859-1\n\nIt’s here",
        "Content-Type: image/png\n\nxx",
        f"Content-Type: text/plain\n\n{A}",
        "Content-Type: text/plain; name=log.txt\n\nNot the body",
    ]
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--\n"
    content = f"{HEAD}Content-Type: multipart/mixed; boundary=b\n\n{body}".encode("cp1252")
    assert texts(saved("a.eml", content)) == [f"Grüße\nIt’s here\n{A}"]


@pytest.mark.parametrize("envelope", ["From ", "From - ", "From - Fri May 03 10:00:00 2024"])
def test_only_an_envelope_starts_a_message(saved, envelope):
    body = "Hello\nFrom next Mon, we close\nFrom \nAnn"
    box = f"{envelope}\n{HEAD}\n{body}\n\n" * 2
    assert texts(saved("Inbox", box)) == [f"Grüße\n{body}"] * 2


def test_what_was_read_is_logged_once(saved, caplog):
    caplog.set_level(logging.INFO)
    path = saved("a.json", {"tickets": [{"body": A}, {"body": None}]})
    corpus = Corpus(path)
    assert list(corpus.texts()) == list(corpus.texts())
    assert caplog.messages == [
        f"Read 2 texts from {path} (JSON, the list 'tickets', text in 'body', 1 empty)."
    ]


def test_a_mapping_from_ids_to_texts(saved):
    found = rows(saved("a.json", {"T-1": A, "T-2": B}))
    assert found == [{"id": "T-1", "text": A}, {"id": "T-2", "text": B}]
