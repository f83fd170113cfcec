import pytest
import spacy

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.lexicon import bootstrap_lexicon

SEEDS = {
    "place": ["Germany", "Japan", "Mexico"],
    "person": ["Maria Lopez", "Tom Baker"],
    "disease": ["malaria", "measles"],
}
LEARNED = {
    "place": {"Chile", "Kenya", "New Zealand", "Norway", "Portugal", "South Korea"},
    "person": {"Aiko Tanaka", "Grace Okafor", "Peter van Dam"},
    "disease": {"cholera", "polio", "tuberculosis", "yellow fever"},
}
both_strategies = pytest.mark.parametrize("strategy", ["mutual", "rote"])


def fill(templates, phrases):
    return [template.format(phrase) for phrase in phrases.split(",") for template in templates]


@both_strategies
@pytest.mark.parametrize("categories", [list(SEEDS), *([name] for name in SEEDS)])
def test_categories_are_learned_together_and_alone(news, english, strategy, categories):
    seeds = {name: SEEDS[name] for name in categories}
    lexicon = bootstrap_lexicon(news, seeds, strategy=strategy, nlp=english)
    assert {name: set(lexicon.learned(name)) for name in seeds} == {
        name: LEARNED[name] for name in seeds
    }
    assert (lexicon.error_bound is None) == (strategy == "mutual")


def test_a_path_strings_and_docs_give_one_result(example, news, english):
    expected = bootstrap_lexicon(example / "news.txt", example / "seeds.yml")
    assert bootstrap_lexicon(iter(news), SEEDS, nlp=english) == expected
    assert bootstrap_lexicon(english.pipe(news), SEEDS) == expected


def test_the_order_of_texts_and_categories_changes_no_ranking(news, english):
    one = bootstrap_lexicon(news, SEEDS, nlp=english)
    other = bootstrap_lexicon(news[::-1], dict(reversed(SEEDS.items())), nlp=english)
    assert one.phrases == other.phrases


def test_a_context_counts_its_distinct_phrases(news, english):
    contexts = bootstrap_lexicon(news, SEEDS, nlp=english).contexts["place"]
    offices = next(context for context in contexts if context.pattern == "offices in ?x")
    assert (offices.known, offices.phrases) == (5, 5)
    assert [c.score for c in contexts] == sorted((c.score for c in contexts), reverse=True)


@both_strategies
def test_a_smaller_size_keeps_the_best(news, english, strategy):
    few, many = (
        bootstrap_lexicon(news, SEEDS, size=size, strategy=strategy, nlp=english).learned("place")
        for size in (2, 100)
    )
    assert few == many[:2]


@both_strategies
def test_a_rival_category_stops_drift(english, strategy):
    shared = ["We travelled to {} last year.", "They settled in {} long ago."]
    corpus = fill([*shared, "The president of {} resigned."], "Peru,Chad,Mali,Cuba")
    corpus += fill([*shared, "The mayor of {} spoke."], "Lima,Oslo,Rome,Kyiv")
    seeds = {"country": ["Peru", "Chad"]}
    assert "Rome" in bootstrap_lexicon(corpus, seeds, strategy=strategy).learned("country")
    seeds["city"] = ["Lima", "Oslo"]
    lexicon = bootstrap_lexicon(corpus, seeds, strategy=strategy, nlp=english)
    assert set(lexicon.learned("country")) == {"Mali", "Cuba"}
    assert set(lexicon.learned("city")) == {"Rome", "Kyiv"}


@pytest.mark.parametrize(
    ("lang", "templates", "phrases"),
    [
        ("de", ["Wir reisen nach {} im Mai."], "Italien,Polen,Peru,Sri Lanka"),
        ("fr", ["Il aime l'{} en hiver."], "Italie,Inde,Iran,Égypte"),
        ("ru", ["Он любит {} и чай."], "хлеб,сыр,рис,мёд"),
        ("he", ["סניפים של {} נפתחו היום"], "גרמניה,צרפת,יפן,ברזיל"),
        ("zh", ["我们在{}有办事处。", "他去了{}旅行。"], "德国,法国,巴西,加拿大"),
        ("xx", ["Tunaenda {} kesho."], "Kenya,Mali,Peru,Guinea-Bissau"),
        ("en", ["Doctors treat {} patients.", "{} spreads fast."], "flu,mumps,polio,yellow fever"),
    ],
)
def test_any_language_on_a_blank_pipeline(lang, templates, phrases):
    seeds, rest = phrases.split(",")[:2], phrases.split(",")[2:]
    nlp, corpus = spacy.blank(lang), fill(templates, phrases)
    lexicon = bootstrap_lexicon(corpus, {"X": seeds}, nlp=nlp)
    assert set(lexicon.learned("X")) == set(rest)
    nlp.add_pipe("entity_ruler").add_patterns(lexicon.ruler_patterns())
    assert {ent.text for doc in nlp.pipe(corpus) for ent in doc.ents} == {*seeds, *rest}


def test_a_seed_of_any_form_counts(english):
    corpus = fill(["We fly to {} daily."], "Trinidad and Tobago,the Gambia,Peru")
    lexicon = bootstrap_lexicon(corpus, {"place": ["Trinidad and Tobago"]}, nlp=english)
    assert lexicon.phrases["place"][0].mentions == 1
    assert lexicon.learned("place")[0] == "Peru"


def test_seeds_typed_in_another_case_take_the_spelling_of_the_corpus(news, english):
    typed = {
        "place": "germany, japan,  MEXICO",
        "person": ["maria  lopez", "Tom Baker", ""],
        "disease": ["Malaria", "Measles"],
    }
    assert bootstrap_lexicon(news, typed, nlp=english) == bootstrap_lexicon(
        news, SEEDS, nlp=english
    )


def test_some_missing_seeds_are_named_and_kept(news, english):
    seeds = {"place": ["Germany", "Atlantis", "Japan", "Mexico", "Coffee"]}
    with pytest.warns(DatalessWarning, match="never mentions.*'Atlantis', 'Coffee'"):
        lexicon = bootstrap_lexicon(news, seeds, nlp=english)
    assert set(lexicon.learned("place")) == LEARNED["place"]
    assert {"label": "place", "pattern": "Atlantis"} in lexicon.ruler_patterns()


@both_strategies
def test_learning_nothing_is_said(english, strategy):
    with pytest.warns(DatalessWarning, match="Nothing was learned for 'place'"):
        lexicon = bootstrap_lexicon(["Peru"], {"place": ["Peru"]}, strategy=strategy, nlp=english)
    assert lexicon.ruler_patterns() == [{"label": "place", "pattern": "Peru"}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": {**SEEDS, "realm": ["Narnia", "Oz"]}}, "'Narnia', 'Oz'.*learn 'realm'"),
        ({"seeds": {"a": ["Japan"], "b": ["Japan"]}}, "'Japan' is a seed of both"),
        ({"seeds": {"a": ["Japan"], "b": ["japan"]}}, "'Japan' is a seed of both"),
        ({"seeds": {"a": [" "]}}, "'a' has no seeds"),
        ({"seeds": {"a": [1]}}, "phrases that are text"),
        ({"seeds": ["Japan"]}, "map each category"),
        ({"corpus": []}, "no text"),
        ({"corpus": ["", " \n"]}, "no text"),
        ({"corpus": [7]}, "is a int"),
        ({"size": 0}, "from 1 up"),
        ({"strategy": "fast"}, "mutual or rote"),
    ],
)
def test_mistakes_are_named(news, english, change, message):
    with pytest.raises(DatalessError, match=message):
        bootstrap_lexicon(**{"corpus": news, "seeds": SEEDS, "nlp": english, **change})
