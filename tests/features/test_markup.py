"""HTML that a help desk or a mail program left in a text."""

from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_dataless.features.analyzer import TermPolicy

POLICY = TermPolicy.for_language("en")
PLAIN = replace(POLICY, skips_markup=False)


def words(text, policy=POLICY):
    return " ".join(word for _, word in policy.words(text))


@pytest.mark.parametrize(
    "text",
    [
        "<p>late parcel</p>",
        "late<BR>parcel<br/><br /><o:p></o:p>",
        '<div dir=ltr><span\nstyle="font-family: Arial">late</span>&nbsp;parcel&#x21;</div>',
        "<!DOCTYPE html><style>p { color: red }</style><!-- a note --><h1>late parcel</h1>",
        '<style type="text/css"><!-- p { margin: 0 } --></style><blockquote>late parcel',
        '<ticket-body id="7">late&#160;parcel</ticket-body>',
    ],
)
def test_markup_holds_no_words(text):
    assert words(text) == "late parcel"


@pytest.mark.parametrize(
    "text",
    [
        "<urgent> List<String> <your name here>",
        "if a<b and c>d, or x <y when z = 3 > 2",
        "R&D at Smith&Sons, fish & chips; I <3 you >_<",
        "Ann <ann@example.org> <https://example.org/?a=b>",
        '<a href="cut off',
    ],
)
def test_other_angle_brackets_keep_their_words(text):
    assert words(text) == words(text, PLAIN)


def test_a_style_that_never_ends_keeps_the_rest():
    assert words("my <style> rule is ignored") == "my rule is ignored"


@given(st.lists(st.text('<>/!&;="ap ', max_size=12), max_size=4))
def test_no_tag_reaches_into_the_next_text(texts):
    together = [[word.text for word in own] for own in POLICY.translate(texts)]
    assert together == [words(text).split() for text in texts]


def test_a_pipeline_scores_and_explains_the_text_within(textcat):
    nlp, text = textcat(["sports", "fonts and design"]), "a late goal"
    marked = f'<div style="font-family: Arial; color: red"><b>{text}</b>&nbsp;</div>'
    assert nlp(marked).cats == nlp(text).cats
    strongest = nlp.pipeline[0][1].explain(marked).words[0]
    assert "goal" in marked[strongest.start : strongest.end] in text


def test_concepts_come_from_the_text_within():
    nlp = spacy.blank("en")
    nlp.add_pipe("dataless_esa")
    marked = nlp('<table style="font-family: Arial"><tr><td>a late goal</td></tr></table>')
    assert marked._.esa.top(5) == nlp("a late goal")._.esa.top(5)
