import pytest
import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_dataless.cli.lexicon import lexicon
from spacy_dataless.lexicon import bootstrap_lexicon

app = typer.Typer()
app.command()(lexicon)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "patterns.jsonl"


@pytest.fixture
def run(example, output):
    def invoke(*options, corpus=example / "news.txt", seeds=example / "seeds.yml", to=output):
        arguments = [corpus, "--seeds", seeds, "--output", to, *options]
        return CliRunner().invoke(app, list(map(str, arguments)))

    return invoke


@pytest.mark.parametrize("factory", ["entity_ruler", "span_ruler"])
def test_both_rulers_load_the_output_and_every_pattern_matches(run, output, news, factory):
    assert run().exit_code == 0
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"validate": True})
    nlp.config["initialize"]["components"][factory] = {"patterns": list(srsly.read_jsonl(output))}
    nlp.initialize()
    found = {
        (span.text, span.label_)
        for doc in nlp.pipe(news)
        for span in doc.spans.get("ruler", doc.ents)
    }
    assert {("New Zealand", "place"), ("yellow fever", "disease"), ("Cholera", "disease")} <= found
    assert len({text.lower() for text, _ in found}) == len(list(srsly.read_jsonl(output))) == 20


def test_seeds_come_first_and_contexts_are_shown_and_written(run, output, tmp_path):
    result = run("--contexts", tmp_path / "contexts.jsonl", "--strategy", "rote")
    assert "flew to ?x  (6 of 6)" in result.output
    assert "Error bound" in result.output
    patterns = [row["pattern"] for row in srsly.read_jsonl(output)]
    assert patterns[:3] == ["Germany", "Maria Lopez", [{"LOWER": "malaria"}]]
    assert patterns[6] == "Mexico"
    contexts = srsly.read_jsonl(tmp_path / "contexts.jsonl")
    assert ("place", "offices in ?x") in {(row["label"], row["pattern"]) for row in contexts}


def test_a_name_and_a_word_with_the_same_letters_keep_their_labels():
    corpus = [f"We fly to {place} daily." for place in ("Peru", "Turkey")]
    corpus += [f"A slice of {food} is enough." for food in ("ham", "turkey")]
    nlp = spacy.blank("en")
    learned = bootstrap_lexicon(corpus, {"place": ["Peru"], "food": ["ham"]}, nlp=nlp)
    nlp.add_pipe("span_ruler").add_patterns(learned.ruler_patterns())
    doc = nlp("Turkey eats turkey")
    assert [span.label_ for span in doc.spans["ruler"]] == ["place", "food"]


@Language.component("verb_object_parser", assigns=["token.dep", "token.head"])
def verb_object_parser(doc):
    """Parses "SUBJECT VERB OBJECT... ." and nothing else."""
    verb, noun = doc[1], doc[-2]
    for token in doc:
        token.pos_, token.dep_ = "X", "dep"
        token.head = noun if verb.i < token.i < noun.i else verb
    verb.dep_, noun.dep_, noun.pos_ = "ROOT", "dobj", "NOUN"
    return doc


@pytest.mark.parametrize("route", ["docbin", "model", "neither"])
def test_noun_chunks_are_used_where_a_parser_sets_them(run, output, tmp_path, route):
    texts = [f"We serve the {dish}." for dish in ("rice", "soup", "fish and chips")]
    parser = spacy.blank("en")
    parser.add_pipe("verb_object_parser")
    parser.to_disk(tmp_path / "model")
    docs = parser.pipe(texts) if route == "docbin" else map(parser.make_doc, texts)
    DocBin(docs=docs).to_disk(tmp_path / "menu.spacy")
    srsly.write_json(tmp_path / "seeds.json", {"dish": ["rice", "soup"]})
    options = ["--model", tmp_path / "model"] if route == "model" else []
    result = run(*options, corpus=tmp_path / "menu.spacy", seeds=tmp_path / "seeds.json")
    assert result.exit_code == 0
    whole = {"label": "dish", "pattern": [{"LOWER": word} for word in ("fish", "and", "chips")]}
    assert (whole in list(srsly.read_jsonl(output))) == (route != "neither")


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        ("place: [Narnia, Oz]", [], "'Narnia', 'Oz'"),
        ("- Germany\n- Japan", [], "map each category"),
        ("place: [Japan]\nperson:", [], "'person' has no seeds"),
        ("place: [Japan]", ["--lang", "qq"], "language 'qq'"),
        ("place: [Japan]", ["--model", "no_such_pipeline"], "no_such_pipeline"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_output(run, output, tmp_path, seeds, options, message):
    output.write_text("earlier")
    (tmp_path / "seeds.yml").write_text(seeds)
    result = run(*options, "--force", seeds=tmp_path / "seeds.yml")
    assert result.exit_code == 1
    assert message in result.output
    assert output.read_text() == "earlier"


def test_no_input_is_overwritten(run, output, tmp_path):
    corpus, seeds = tmp_path / "corpus.txt", tmp_path / "seeds.yml"
    corpus.write_text("We fly to Peru.")
    seeds.write_text("place: Peru")
    assert f"change the input, {corpus}" in run(corpus=corpus, seeds=seeds, to=corpus).output
    assert f"change the input, {seeds}" in run(corpus=corpus, seeds=seeds, to=seeds).output
    assert "the output too" in run("--contexts", output).output
    assert (corpus.read_text(), seeds.read_text()) == ("We fly to Peru.", "place: Peru")


def test_half_an_emoji_does_not_stop_a_parser():
    parser = spacy.blank("en")
    parser.add_pipe("verb_object_parser")
    texts = [f"We serve \ud83d {dish}." for dish in ("rice", "soup", "stew")]
    learned = bootstrap_lexicon(texts, {"dish": ["rice", "soup"]}, nlp=parser)
    assert learned.learned("dish") == ["stew"]
