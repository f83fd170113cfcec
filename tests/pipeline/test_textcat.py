import math

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_dataless import DatalessError, DatalessWarning
from spacy_dataless.models import classifier

TOPICS = ["sports", "business", "space"]
PROBE = "The probe entered orbit around Mars."


@pytest.fixture(scope="module")
def nlp(textcat):
    return textcat(tuple(TOPICS))


def test_one_line_sets_it_up_in_a_new_process(python):
    script = f"""
import sys, spacy
nlp = spacy.blank("en")
assert "scipy.sparse" not in sys.modules
nlp.add_pipe("dataless_textcat", config={{"labels": {TOPICS}}})
cats = nlp({PROBE!r}).cats
print(max(cats, key=cats.get))"""
    assert python("-c", script) == "space\n"


def test_the_bundled_index_classifies_news(textcat, verdict, news, news_labels):
    nlp = textcat(news_labels)
    assert np.mean([verdict(nlp, row["text"])["label"] == row["label"] for row in news]) > 0.85


def test_word_scores_by_hand(textcat, verdict):
    nlp = textcat({"a": "red green", "b": "blue"}, representation="words")
    text = np.array([1 + math.log(2), 1])  # red twice, blue once
    cosines = text / np.linalg.norm(text) * [2**-0.5, 1]
    odds = np.exp(6 * 0.47 * cosines)
    found = verdict(nlp, "Red, reds and blue skies")
    assert list(found["scores"].values()) == pytest.approx(odds / odds.sum())


@pytest.mark.parametrize("text", ["", "   ", "?!", "xqzt blorfle", "the of and"])
def test_no_evidence_gives_no_label_and_leaves_neighbours_alone(nlp, text):
    alone = nlp(text)._.dataless["dataless_textcat"]
    assert alone == {
        "label": None,
        "margin": 0,
        "scores": pytest.approx(dict.fromkeys(TOPICS, 1 / 3)),
    }
    first, probe, last = nlp.pipe([text, PROBE, text])
    assert first.cats == last.cats == alone["scores"]
    assert probe.cats == nlp(PROBE).cats


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(["tea", "oven", "jazz", "IT", "é", "語"]) | st.text(), unique=True),
    st.lists(st.lists(st.sampled_from(["tea ", "dough ", "band."]) | st.text()).map("".join)),
    st.sampled_from([{}, {"exclusive_classes": False}, {"abstain": True}]),
)
@pytest.mark.filterwarnings("ignore::spacy_dataless.DatalessWarning")
def test_any_labels_and_texts(glossary_index, names, texts, mode):
    names = ["coffee", *(name for name in names if any(map(str.isalnum, name)))]
    nlp = spacy.blank("en")
    component = nlp.add_pipe("dataless_textcat", config={"index": str(glossary_index), **mode})
    component.set_labels(names)
    scores, order = component.predict_texts(texts), component.labels
    assert np.all((scores >= 0) & (scores <= 1))
    cats = [dict(zip(order, row, strict=True)) for row in scores.tolist()]
    assert [nlp(text).cats for text in texts] == cats
    component.set_labels(names[::-1])
    assert [doc.cats for doc in nlp.pipe(texts, batch_size=3)] == cats


def test_strings_docs_and_single_calls_agree_exactly(nlp, news):
    texts = [row["text"] for row in news] + [" ".join(row["text"] for row in news) * 2]
    rows = nlp.get_pipe("dataless_textcat").predict_texts(iter(texts)).tolist()
    assert [list(doc.cats.values()) for doc in nlp.pipe(texts)] == rows
    assert [list(nlp(text).cats.values()) for text in texts] == rows


def test_merged_tokens_change_no_score(nlp):
    doc = nlp.make_doc("New York's stock exchange cannot open, 10km from the e-mail firm.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:5])
    assert next(nlp.pipe([doc, nlp.make_doc("")])).cats == nlp(doc.text).cats


@pytest.mark.parametrize("representation", ["esa", "words"])
@pytest.mark.filterwarnings("ignore::spacy_dataless.DatalessWarning")
def test_odd_labels_match(textcat, verdict, representation):
    texts = {
        "IT": "ask IT",
        "US": "in the U.S.",
        "C++": "written in C++",
        "C#": "written in C#",
        ".NET": "runs on .NET",
        "e-mail": "an email",
        "COVID-19": "covid",
        "xqzt": "about xqzt",
        "against": "against",
        "LABEL_0": "label 0",
    }
    nlp = textcat(list(texts), representation=representation)
    assert [verdict(nlp, text)["label"] for text in texts.values()] == list(texts)


def test_an_unknown_label_is_reported_by_name(textcat):
    with pytest.warns(DatalessWarning, match="no word of 'xqzt', so"):
        textcat(["sports", "xqzt", "other"])("text")


def test_labels_that_differ_in_a_stop_word_stay_apart(textcat, verdict):
    nlp = textcat(["before lunch", "after lunch"])
    assert verdict(nlp, "after lunch")["label"] == "after lunch"


@pytest.mark.filterwarnings("ignore::spacy_dataless.DatalessWarning")
def test_labels_of_small_words_do_not_take_every_text(textcat, verdict):
    nlp = textcat(["M&A", "about us", "sports"])
    texts = ["Tell us about a football match", "an M&A deal", "about us"]
    assert [verdict(nlp, text)["label"] for text in texts] == ["sports", "M&A", "about us"]


def test_a_description_replaces_the_name(textcat, verdict):
    nlp = textcat({"sports": "cardiology", "C2": ["football", "tennis"]})
    assert verdict(nlp, "a heart attack")["label"] == "sports"
    assert verdict(nlp, "sports")["label"] == "C2"


def test_negative_keywords(textcat, verdict):
    text = "Apples from the orchard"
    assert verdict(textcat(["Apple", "farming"]), text)["label"] == "Apple"
    nlp = textcat({"Apple": ["Apple", "-fruit", "-orchard"], "farming": "farming"})
    assert verdict(nlp, text)["label"] == "farming"
    assert verdict(nlp, "Apple's new iPhone")["label"] == "Apple"


def test_multi_label(textcat):
    nlp = textcat(["weather", "sports", "politics", "cooking"], exclusive_classes=False)
    above = lambda text: {name for name, score in nlp(text).cats.items() if score >= 0.5}  # noqa: E731
    assert above("weather") == {"weather"}
    assert above("Storms, rain and snow stopped the football and tennis") == {"weather", "sports"}
    assert above("") == above("The violin sonata") == set()


def test_none_of_these(textcat, verdict):
    recipe = "Whisk the eggs and fold in the flour."
    assert verdict(textcat(TOPICS, abstain=True), recipe)["label"] is None
    nlp = textcat([*TOPICS, "other"], fallback="other")
    assert [verdict(nlp, text)["label"] for text in (recipe, PROBE, "")] == [
        "other",
        "space",
        "other",
    ]


def test_nested_labels(textcat, verdict):
    found = verdict(textcat(["science > space", "science > biology", "sports"]), PROBE)
    scores = found["scores"]
    assert found["label"] == "science > space"
    assert scores["science"] == pytest.approx(
        scores["science > space"] + scores["science > biology"]
    )
    assert scores["science"] + scores["sports"] == pytest.approx(1)


def test_sentences_are_scored(textcat):
    nlp = textcat(TOPICS, spans="sents")
    with pytest.raises(DatalessError, match="sentencizer"):
        nlp(PROBE)
    nlp.add_pipe("sentencizer", first=True)
    doc = nlp(PROBE + " The striker scored a goal.")
    assert [s._.dataless["dataless_textcat"]["label"] for s in doc.sents] == ["space", "sports"]


def test_labels_are_replaced_live_unless_refused(textcat, verdict):
    nlp = textcat(TOPICS)
    component = nlp.get_pipe("dataless_textcat")
    component.set_labels(["astronomy", "cooking"])
    with pytest.raises(DatalessError):
        component.set_labels([])
    assert list(nlp(PROBE).cats) == ["astronomy", "cooking"]


def test_words_need_no_index_in_any_language(textcat, verdict):
    nlp = textcat(["Haus", "Buch"], lang="de", representation="words", index="no such folder")
    assert verdict(nlp, "Die alten Bücher")["label"] == "Buch"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"labels": None}, "has no labels"),
        ({"index": "no/such/folder"}, "spacy dataless index"),
        ({"lang": "ta"}, "no bundled bridge for the language 'ta'"),
        ({"representation": "bow"}, '"esa" or "words"'),
        ({"threshold": 2}, "between 0 and 1"),
        ({"threshold": -0.5}, "between 0 and 1"),
        ({"keep_encoder": True}, "no encoder to keep"),
        ({"dense": "vectors"}, "no word vectors.*setting `dense`"),
        ({"text_prompt": "passage: "}, "no encoder to prompt"),
    ],
)
def test_bad_settings_name_the_fix(textcat, config, message):
    with pytest.raises(DatalessError, match=message):
        textcat(**{"labels": TOPICS, **config})(PROBE)


@pytest.mark.parametrize(
    ("texts", "message"), [(PROBE, "list of texts"), (["a", None], "number 1 is a NoneType")]
)
def test_predict_texts_refuses_what_is_not_texts(nlp, texts, message):
    with pytest.raises(DatalessError, match=message):
        nlp.get_pipe("dataless_textcat").predict_texts(texts)


def test_a_text_past_the_limit_is_refused(nlp):
    with pytest.raises(DatalessError, match="limit is 20,000,000"):
        nlp.get_pipe("dataless_textcat").predict_texts(["a" * (classifier.MAX_TEXT_LENGTH + 1)])
