import pickle
import unicodedata

import pytest

from spacy_dataless import DatalessError
from spacy_dataless.features.analyzer import TermPolicy, is_identifier

ENGLISH = TermPolicy.for_language("en")


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Running dogs", ["run", "dog"]),
        ("cities churches glasses", ["city", "church", "glass"]),
        (
            "animal animation electronics electron",
            ["animal", "animation", "electronic", "electron"],
        ),
        ("C C++ C# .NET", ["c", "c++", "c#", ".net"]),
        ("ASP.NET example.net", ["asp", ".net", "exampl", "net"]),
        ("e-mail email COVID-19", ["email", "email", "covid", "19"]),
        ("IT it US U.S. us", ["IT", "_it", "US", "US", "_us"]),
        ("card_arrival rec.autos Sci/Tech", ["card", "arrival", "rec", "auto", "sci", "tech"]),
        ("isn't cannot", ["not", "_t", "not"]),
        ("AT&T R&D rock&roll", ["at&t", "r&d", "rock", "roll"]),
        ("10km", ["10km"]),
        ("ｓｐｏｒｔｓ foot\u00adball", ["sport", "footbal"]),
        ("?! … 🙂", []),
    ],
)
def test_english_terms(text, terms):
    assert ENGLISH.terms(text) == terms


def test_offsets_point_into_the_original_text():
    assert list(ENGLISH.words("  (e\u0301te\u0301), C++!")) == [(3, "e\u0301te\u0301"), (11, "C++")]


@pytest.mark.parametrize(
    ("lang", "one", "other"),
    [
        ("de", "Häuser", "Haus"),
        ("de", "STRASSE", "Straße"),
        ("fr", "Économie", unicodedata.normalize("NFD", "économies")),
        ("tr", "IŞIK", "ışık"),
        ("tr", "İSTANBUL", "istanbul"),
        ("tr", unicodedata.normalize("NFD", "İzmir"), "izmir"),
        ("tr", "ILIK", "ılık"),
        ("el", "ΚΟΣΜΟΣ", "κοσμος"),
        ("ru", "Книги", "книга"),
        ("hi", "लड़कों", "लड़का"),
    ],
)
def test_forms_of_one_word_share_a_term(lang, one, other):
    policy = TermPolicy.for_language(lang)
    assert policy.terms(one) == policy.terms(other)
    assert len(policy.terms(one)) == 1


def test_turkish_keeps_its_two_letters_i_apart():
    policy = TermPolicy.for_language("tr")
    assert policy.terms("KIR") != policy.terms("KİR")


def test_combining_marks_stay_inside_hindi_words():
    words = [word for _, word in TermPolicy.for_language("hi").words("हिन्दी भाषा।")]
    assert words == ["हिन्दी", "भाषा"]


def test_stop_words_follow_the_language():
    assert TermPolicy.for_language("de").terms("die") == ["_die"]
    assert ENGLISH.terms("die") == ["die"]


def test_chinese_is_split_into_characters():
    assert list(TermPolicy.for_language("zh").words("足球 GPU")) == [
        (0, "足"),
        (1, "球"),
        (3, "GPU"),
    ]


@pytest.mark.parametrize("lang", ["zh", "yue", "lzh", "wuu", "nan"])
def test_a_name_among_chinese_characters_stays_whole(lang):
    terms = TermPolicy.for_language(lang).terms("買iPhone殼 Tâi")
    assert terms == ["買", "iphone", "殼", "tâi"]


def test_the_segmenter_that_format_1_saved_splits_as_it_did():
    saved = TermPolicy.for_language("zh").to_json() | {"segmenter": "char"}
    assert TermPolicy.from_json(saved).terms("買TV") == ["買", "t", "v"]


def test_chinese_words_with_jieba():
    pytest.importorskip("jieba")
    assert TermPolicy.for_language("zh", "jieba").terms("足球比赛很精彩")[-1] == "精彩"


def test_a_language_that_spacy_lacks_is_only_folded():
    assert TermPolicy.for_language("haw").terms("Aloha KAKOU") == ["aloha", "kakou"]


@pytest.mark.parametrize("arguments", [("english",), ("",), ("en", "jieba"), ("km",), ("my",)])
def test_bad_choices_are_refused(arguments):
    with pytest.raises(DatalessError, match=r"language code|segmenter"):
        TermPolicy.for_language(*arguments)


def test_a_used_policy_pickles():
    ENGLISH.terms("words")
    assert pickle.loads(pickle.dumps(ENGLISH)) == ENGLISH


def test_what_looks_like_an_identifier():
    words = "4111 ab1234 a1b2c3defghijk AKIAIOSFODNN7EXAMPLE 404 x86 mp3 win32api hunter2"
    assert [is_identifier(ENGLISH.term(word)) for word in words.split()] == [True] * 4 + [False] * 5
