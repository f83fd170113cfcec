import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("mwparserfromhell")

from spacy_dataless.building.wikipedia.wikitext import outline

HIDDEN = frozenset({"file", "category", "категория"})


def words(wikitext):
    return " ".join(outline(wikitext, HIDDEN).text.split())


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("'''Otters''' eat [[crab]]s and [[Fish (food)|''fish'']].", "Otters eat crabs and fish."),
        ("a {{Infobox|x={{y|[[z]]}}|<b>w</b>}} {{{1|p}}} {{{{q}}r}} {{#if:s|t}} b", "a b"),
        ("a<ref name=x>[[unclosed {{cite</ref> b<ref name=x /> c<REF>d</REF>", "a b c"),
        ('a\n{| class="x"\n|-\n! h\n|-\n| [[cell]] || 2\n|}\nb', "a b"),
        ("a\n:{| border=1\n|-\n| cell\n|}\nb", "a b"),
        ("a\n{{table start}}\n|-\n| align=left | cell\n{{end}}\nb", "a b"),
        ("a <table><tr><td>cell</td></tr></table> b", "a b"),
        ("a [[File:Otter.jpg|thumb|An [[otter]]]] [[Bild:Otter.PNG|mini|x]] b", "a b"),
        ("a [[Category:Otters|key]] [[ категория : Видри|x]] [[分类:水獭]] b", "a b"),
        ("a [[de:Otter]] [[zh-min-nan:Thoah]] [[fr: Loutre]] b", "a b"),
        ("[[Otters: A History]], [[wikt:holt|holt]]", "Otters: A History, holt"),
        ("[[:Category:Otters|all otters]] [[:File:Otter.jpg|a photo]]", "all otters a photo"),
        (
            "[https://example.org/a the site] [https://example.org] https://example.org/b",
            "the site",
        ),
        ('<span style="x">a</span><br/>b <div class="{{c}}">d</div> <small>e', "a b d e"),
        ("H<sub>2</sub>O &amp; caf&eacute;&nbsp;&#x41;&#66;", "H2O & café AB"),
        (r"a <math>\frac{1}{2}</math> <gallery>X.jpg|y</gallery> b", "a b"),
        ("__NOTOC__ a __БЕЗ_СЪДЪРЖАНИЕ__ {{DEFAULTSORT:b}} <!-- c --> d <!-- e\nf", "a d"),
        ("== Diet ==\n* one\n## two\n; three : four\n----", "Diet one two three four"),
        ("-{zh-hans:水獭;zh-hant:水獺}-", "水獭"),
        ("if a < b and c > d", "if a < b and c > d"),
        ("a\n{{Infobox otter\n| name = x\nb", "a b"),
    ],
)
def test_markup_is_removed(wikitext, expected):
    assert words(wikitext) == expected


def test_prose_and_entries_are_told_apart():
    page = outline("One.\n==H==\n* a\n# b\nTwo.{{Stub}}\n{|\n|-\n|x\n|-\n|y\n|}", HIDDEN)
    assert (page.prose, page.entries, page.templates) == ("One. Two.", 4, ["Stub"])


WRAPPERS = ["{{t|%s}}", "<ref>%s</ref>", "[[File:a.png|%s]]", "\n{|\n|\n%s\n|}\n"]
HIDDEN_TEXT = st.recursive(
    st.just("secret"), lambda inner: st.builds(str.__mod__, st.sampled_from(WRAPPERS), inner)
)
PIECES = ["{{", "}}", "[[", "]]", "[http://a ", "]", "<b", "<li>", ">", "</b>", "<ref>", "</ref>"]
PIECES += [
    "\n{|",
    "\n|}",
    "\n|-",
    "|",
    "\n*",
    "\n==",
    "=",
    "&",
    "'''",
    "<!--",
    "-->",
    "a",
    " ",
    "/>",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(WRAPPERS), HIDDEN_TEXT)
def test_nested_markup_leaves_nothing(wrapper, inner):
    assert words(f"a {wrapper % inner} b") == "a b"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_broken_markup_keeps_the_text_before_it(pieces):
    assert words("Otters swim.\n" + "".join(pieces)).startswith("Otters swim.")
