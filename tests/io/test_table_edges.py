"""What stands above and below the data: titles, headers or their lack, units, totals and notes."""

import logging

import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.gold import gold_labels
from spacy_dataless.io.label_files import read_label_file

A, B = "The lift is stuck again", "Please refund my order"
DESKS = ["Billing", "Late parcels", "Tea, hot", "Returns"]


def texts(source, column=None):
    return list(Corpus(source, text_column=column).texts())


@pytest.fixture(params=["csv", "xlsx"])
def table(request, saved):
    """Saves the same rows in either format."""

    def save(rows):
        if request.param == "xlsx":
            return request.getfixturevalue("workbook")(rows)
        lines = (",".join(f'"{c}"' if "," in str(c) else str(c) for c in row) for row in rows)
        return saved("a.csv", "\n".join(lines))

    return save


@pytest.mark.parametrize(
    "heading", ["review", "Kommentar", "Kundenbewertung", "Customer feedback", "msg_2", "отзыв"]
)
def test_a_lone_column_is_headed_by_a_word_for_texts(table, heading):
    assert texts(table([[heading], [A], ["Good"]])) == [A, "Good"]
    assert texts(table([["Export of May"], [], [heading], [A], [B]])) == [A, B]


def test_a_heading_is_known_without_the_ending(saved):
    assert texts(saved("export", f"review\n{A}\n{B}\n")) == [A, B]
    assert texts(saved("a.txt", "email\nphone\npost\n")) == ["email", "phone", "post"]
    assert texts(saved("a.csv", f"sep=,\nreview\n{A}, sadly\n")) == [f"{A}, sadly"]


@pytest.mark.parametrize("first", ["Terrible", "No comment", "很好", "Zgłoszenie"])
def test_any_other_first_row_is_settled_by_its_name_or_a_number(table, first):
    path = table([[first], [A], [B]])
    with pytest.raises(DatalessError, match=f"'{first}' to --text-column.*number, 1"):
        texts(path)
    assert texts(path, first) == [A, B]
    assert texts(path, "1") == [first, A, B]


def test_columns_without_a_header_have_numbers(table, saved):
    path = table([[2, "Lift", A], [1, "Money", B]])
    assert texts(path, ["2", "3"]) == [f"Lift\n{A}", f"Money\n{B}"]
    [batch] = Corpus(path, text_column="3", label_column="1").batches()
    assert gold_labels(batch) == [("2",), ("1",)]
    assert texts(table([[0, 1], [7, A], [8, B]]), "1") == [A, B]  # As pandas heads them.
    assert texts(saved("b.csv", "Well, no\nYes, do\n"), "1") == ["Well, no", "Yes, do"]
    assert texts(saved("b.txt", f"spam\t{A}, yes\nham\t{B}, no\n"), "2")[1] == f"{B}, no"
    with pytest.raises(DatalessError, match="header row or a text"):
        texts(table([["Terrible", "ann@example.org"], [A, "bo@example.org"]]))


@pytest.mark.parametrize(
    "footer",
    [
        [["Total", "", 12]],
        [["", "Grand Total", "1,200.50 €"]],
        [[], ["Summe:", "", 12]],
        [["Grand Totals (2 records)"], [], ["Confidential"], ["Copyright 2024 The Firm"]],
        [["Total", "", 12], [], ["", "Made on a Monday"]],
        [[], ["All rights reserved"]],
    ],
)
def test_totals_and_notes_are_left_out_and_reported(table, caplog, footer):
    with caplog.at_level(logging.INFO):
        assert texts(table([["id", "text", "cost"], [1, A, 5], [2, B, 7], *footer])) == [A, B]
    assert "without the totals or notes" in caplog.text


def test_rows_that_only_resemble_totals_are_kept(table):
    rows = [["text", "cost"], ["TOTAL", 45], [A, 5], ["Total waste of 2 days", 1]]
    assert texts(table(rows)) == [row[0] for row in rows[1:]]
    assert texts(table([["id", "text", "cost"], [1, A, 5], [2, "Total", 7]])) == [A, "Total"]
    assert texts(table([["id", "text"], [1, A], [], [2, ""]])) == [A, ""]
    assert texts(table([["text"], [A], ["Total 5"]])) == [A, "Total 5"]
    with pytest.raises(DatalessError, match="a text or a note"):
        texts(table([["text", "id"], [A, 1], [], ["Confidential", ""]]))


def test_totals_after_a_full_batch(saved):
    assert texts(saved("a.csv", "text,n\n" + f"{A},1\n" * 2000 + "Total,2000")) == [A] * 2000


def test_units_and_the_names_of_groups_belong_to_the_header(table):
    assert texts(table([["text", "cost"], ["", "$"], [A, 5], [B, 7]])) == [A, B]
    assert texts(table([["What", "Figures"], ["text", "cost"], [A, 5], [B, 7]])) == [A, B]
    assert texts(table([["text", "cost"], ["", "NA"], [A, 5], [B, 7]])) == ["", A, B]
    assert texts(table([["text", "cost"], ["Bad", "none"], [A, 5], [B, 7]])) == ["Bad", A, B]


def test_a_status_is_no_rival_for_sentences(table):
    rows = [[f"{A} on floor {n}", ["open", "on hold"][n % 2]] for n in range(4)]
    assert texts(table([["Issue", "Status"], *rows])) == [row[0] for row in rows]
    with pytest.raises(DatalessError, match="'What', 'Answer'"):
        texts(table([["What", "Answer"], *rows]))
    with pytest.raises(DatalessError, match="header row or a text"):
        texts(table([["Lift broken", "solved"], *rows]))


def test_a_line_break_without_quotes_is_refused(saved):
    with pytest.raises(DatalessError, match=r"line 3.*put quotes"):
        texts(saved("a.csv", f"id,text,score\n1,{A}\n{B},4\n2,{A},5\n"))
    assert texts(saved("a.csv", f"who,text\nAnn,{A}\nBo\nCy,{B}\n")) == [A, "", B]


@pytest.mark.parametrize(
    "title",
    [
        "Support ticket categories",
        "Labels for the helpdesk",
        "My topics",
        "Kategorien",
        "Topics (2024)",
        "Helpdesk taxonomy\nUpdated 3 May 2024",
        "Ticket types\n",
        "Our shop\n========",
        "Monthly report\n",
        "Sort them into:",
    ],
)
def test_a_title_above_a_list_is_no_label(saved, table, title):
    assert read_label_file(saved("a.txt", "\n".join([title, *DESKS]))) == DESKS
    if "=" not in title:
        assert read_label_file(table([[own] for own in title.split("\n") + DESKS])) == DESKS


@pytest.mark.parametrize(
    "first",
    [
        "Ticket types",
        "Helpdesk 2024",
        "Codes of conduct",
        "WHAT WE SELL",
        "What people write to us about",
    ],
)
def test_a_doubtful_first_line_is_settled_by_an_option(saved, table, first):
    lines = [first, *DESKS]
    for path in (saved("a.txt", "\n".join(lines)), table([[own] for own in lines])):
        with pytest.raises(DatalessError, match=r"title or a label.*--labels-name 1"):
            read_label_file(path)
        assert read_label_file(path, name=first) == DESKS
        assert read_label_file(path, name="1") == lines


@pytest.mark.parametrize(
    "names",
    [
        ["Science and technology news", "Sports", "Art", "Money"],
        ["US politics", "sports", "art", "money"],
        ["Yoga classes", "Swimming", "Dance classes"],
        ["Other topics", "Sports", "Art"],
        ["Euro 2024", "World Cup 2022", "Tennis"],
        ["HR", "Sales", "Legal", "Finance"],
        ["Bug report", "Question", "Praise", "Idea"],
        ["Text", "Image", "Video"],
        ["code", "prose"],
        ["Under 18", "18 - 25 years", "26 - 40 years"],
        ["Version 1", "Version 2", "Version 3"],
        ["Type: bug", "Source: mail", "Note: urgent"],
        ["Wish list", "Basket", "Checkout", "Returns"],
    ],
)
def test_plain_lists_are_whole(saved, names):
    assert read_label_file(saved("a.txt", "\n".join(names))) == names


def test_a_title_above_ids(saved):
    expected = {"Tea": ["id=7"], "Bread": ["id=9"]}
    assert read_label_file(saved("a.txt", "Our shop\n\n7 - Tea\n9\xa0-\xa0Bread")) == expected
    with pytest.raises(DatalessError, match="title or a label"):
        read_label_file(saved("a.txt", "Other\n7 - Tea\n9 - Bread"))
    assert read_label_file(saved("a.txt", "Our shop\nid,name\n7,Tea\n9,Bread")) == expected


def test_a_closing_note_is_no_label(saved):
    assert read_label_file(saved("a.txt", "\n".join([*DESKS, "", "Updated in May 2024"]))) == DESKS
