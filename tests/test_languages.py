"""The bundled bridges, as users meet them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
import yaml

import spacy_dataless
from spacy_dataless import DatalessError
from spacy_dataless.api import labels_only
from spacy_dataless.features.languages import bridged_languages
from spacy_dataless.features.noticing import notice_language

TEXTS = yaml.safe_load((Path(__file__).parent / "languages.yml").read_bytes())
LABELS = ["sports", "health", "food"]
OPTIONS = [word for label in LABELS for word in ("--label", label)]
TAMIL = "அணி கால்பந்து போட்டியில் இரண்டு கோல்களால் வெற்றி பெற்றது"


@pytest.fixture(scope="module")
def mixed(textcat):
    return textcat(LABELS, "xx")


@pytest.fixture(scope="module")
def german(textcat):
    return textcat(LABELS, "de")


def scores(nlp, texts):
    return nlp.pipeline[-1][1].predict_texts(texts)


def test_every_language_is_told_and_read(mixed):
    assert set(TEXTS) == {"en", *bridged_languages()}
    for lang, texts in TEXTS.items():
        assert spacy_dataless.classify(texts, mixed) == LABELS, lang
        assert notice_language([". ".join(texts)]).lang == lang


def test_a_text_scores_as_in_its_own_language_in_any_company(mixed, german, textcat):
    together = scores(mixed, [*TEXTS["ja"], *TEXTS["de"], "", *TEXTS["en"]])
    assert together[3:6] == pytest.approx(scores(german, TEXTS["de"]))
    assert together[7:] == pytest.approx(scores(textcat(LABELS), TEXTS["en"]))
    assert spacy_dataless.classify(TEXTS["en"], german) == LABELS
    assert list(german(TEXTS["de"][0]).cats.values()) == pytest.approx(together[3])


def test_the_verdict_names_the_language(mixed, german, verdict):
    texts = [TEXTS["pl"][0], TAMIL, "1234"]
    assert [verdict(mixed, text)["language"] for text in texts] == ["pl", "ta", None]
    assert "language" not in verdict(german, TEXTS["de"][0])


def test_a_named_index_wins_over_the_bridges(textcat, glossary_index):
    nlp = textcat(["tea", "bread"], "xx", index=glossary_index)
    assert spacy_dataless.classify(["matcha", "Brötchen"], nlp) == ["tea", None]
    with pytest.raises(DatalessError, match='Leave "index" out'):
        textcat(LABELS, "de", index=glossary_index)("Tee")


def test_a_text_in_another_language_gets_no_label(german, mixed):
    assert spacy_dataless.classify([TEXTS["fr"][1], TEXTS["ru"][0]], german) == [None, None]
    assert spacy_dataless.classify([TAMIL], mixed) == [None]


@pytest.mark.parametrize(
    ("lang", "labels"),
    [
        ("ja", ["スポーツ", "健康", "料理"]),
        ("ko", ["스포츠", "건강", "음식"]),
        ("xx", ["deportes", "Gesundheit", "food"]),
    ],
)
def test_labels_in_other_languages_and_no_segmenting_library(lang, labels):
    nlp, _ = labels_only(labels, lang=lang)
    docs = nlp.pipe(TEXTS[lang.replace("xx", "ru")])
    assert [max(doc.cats, key=doc.cats.get) for doc in docs] == labels


def test_compounds_and_names(mixed):
    texts = {
        "Das ist die Zwiebelsuppenzubereitung": "food",
        "Das ist der Krankenhausapothekenleiter": "health",
        "Tämä on jalkapallovalmentajakoulutuksessa": "sports",
        "Это был наш Wimbledon": "sports",
    }
    assert spacy_dataless.classify(list(texts), mixed) == list(texts.values())


def test_tone_and_negation_carry_over():
    texts = ["La comida es muy buena", "La comida no es buena", "Un servicio horrible"]
    found = spacy_dataless.classify(texts, ["positivo", "negativo"], lang="es")
    assert found == ["positivo", "negativo", "negativo"]


def test_explanations_have_own_words_and_english_concepts(german):
    why = german.get_pipe("dataless_textcat").explain(TEXTS["de"][0])
    assert why.top_words(1)[0][0] in ("Fußballspiel", "Mannschaft")
    assert sum(why.parts().values()) == pytest.approx(why.score, abs=1e-4)
    assert any("ball" in concept.title.lower() for concept in why.concepts)


def test_concept_vectors_compare_across_languages():
    vectors = {}
    for lang in ("en", "ru"):
        embed = spacy.blank(lang).add_pipe("dataless_esa").embed
        vectors[lang] = list(map(embed, TEXTS[lang]))
    similarities = [[one.similarity(other) for other in vectors["en"]] for one in vectors["ru"]]
    assert np.argmax(similarities, axis=1).tolist() == [0, 1, 2]


def test_examples_in_some_languages_serve_the_others_after_saving(tmp_path):
    examples = [
        pair for lang in ("de", "es", "ru") for pair in zip(TEXTS[lang], "abc", strict=True)
    ]
    nlp = spacy_dataless.train(None, examples=examples, lang="xx", progress=False)
    unseen = TEXTS["fr"] + TEXTS["zh"]
    assert spacy_dataless.classify(unseen, nlp) == list("abcabc")
    nlp.to_disk(tmp_path)
    assert np.array_equal(scores(spacy.load(tmp_path), unseen), scores(nlp, unseen))


def test_a_pickle_scores_alike(german):
    assert np.array_equal(
        scores(pickle.loads(pickle.dumps(german)), TEXTS["de"]), scores(german, TEXTS["de"])
    )


def test_groups_are_named_in_the_texts_words():
    extras = "heute gestern morgen endlich wieder leider vielleicht offenbar zuletzt bald".split()  # noqa: SIM905
    subjects = ["Fußball Mannschaft", "Arzt Krankenhaus"]
    texts = [
        f"{subject} {extra}"
        for subject in (f"dass {subjects[0]}", f"nicht {subjects[1]}")
        for extra in extras
    ]
    nlp = spacy.blank("de")
    nlp.add_pipe("dataless_textcat")
    groups = spacy_dataless.discover(texts, nlp, groups=2)
    assert sorted(sorted(group.keywords) for group in groups) == sorted(map(str.split, subjects))


def test_a_bridge_from_ones_own_corpus(dataless, tmp_path):
    from tests.index.test_dense_views import save_encoder

    swahili = {"mpira": "football", "daktari": "doctor", "chakula": "food"}
    vectors = {word: np.eye(4)[n] for n, pair in enumerate(swahili.items()) for word in pair}
    encoder = save_encoder(tmp_path / "encoder", vectors, np.eye(4)[3])
    corpus, index = tmp_path / "corpus.txt", tmp_path / "index"
    corpus.write_text("tunacheza mpira\nhuyu ni daktari\nnapenda chakula\n")
    assert dataless("bridge", corpus, index, "--lang", "sw", "--encoder", encoder).exit_code == 0
    assert spacy_dataless.classify(corpus, LABELS, index=index) == LABELS
    own = ["mpira", "daktari"]
    assert spacy_dataless.classify(["A nurse"], own, index=index) == ["daktari"]
    refused = dataless("bridge", corpus, tmp_path / "other", "--lang", "en", "--encoder", encoder)
    assert "English needs no bridge" in refused.stderr


def test_english_loads_no_bridge(python):
    code = (
        "import sys, spacy_dataless; spacy_dataless.classify(['a goal'], ['sport', 'food']);"
        "from spacy_dataless.features.noticing import notice_language;"
        f"notice_language({TEXTS['en']}); print([name for name in sys.modules if 'bridg' in name])"
    )
    assert python("-c", code).strip() == "[]"


def test_a_language_without_a_bridge_is_told_the_ways_forward(textcat):
    with pytest.raises(DatalessError, match=r"(?s)bridge CORPUS.*--wikipedia ta.*keep_encoder"):
        textcat(LABELS, "ta")("text")
    with pytest.raises(DatalessError, match="no bundled bridge for the texts' language, 'ta'"):
        notice_language([TAMIL])
    with pytest.raises(DatalessError, match="no bundled bridge for the texts' language"):
        notice_language(["ทีม ชนะ การแข่งขัน ฟุตบอล"])


@pytest.mark.parametrize(
    ("languages", "said"),
    [(["ja"], "in the language 'ja'"), (["de", "en"], "several languages"), (["en"], None)],
)
def test_commands_notice_the_language(dataless, languages, said):
    lines = "".join(f"{text}\n" for lang in languages for text in TEXTS[lang])
    result = dataless("classify", "-", *OPTIONS, input=lines.encode())
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [row["prediction"] for row in rows] == LABELS * len(languages)
    assert said in result.stderr if said else "language" not in result.stderr
    told = [lang if len(languages) > 1 else None for lang in languages for _ in LABELS]
    assert [row.get("prediction_language") for row in rows] == told


def test_a_noticed_language_is_trained_again_in_place(dataless, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join([*TEXTS["ja"], "野球の選手"]), "utf-8")
    for _ in range(2):
        result = dataless("train", corpus, tmp_path / "model", *OPTIONS, "--processes", 1)
        assert result.exit_code == 0, result.stderr
    assert spacy.load(tmp_path / "model").lang == "ja"
