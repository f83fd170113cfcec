"""The zero-shot oracle, with a tiny model of random weights."""

import pytest
from spacy.util import registry

from spacy_dataless import DatalessError, ZeroShotOracle
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.oracles import as_oracle
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] this example is about tea bread a cup of ."
LABELS = {"A": "tea", "B": "bread", "other": None}
TEXT = "a cup of tea"


def save_model(folder, classes):
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(WORDS.split()))
    transformers.BertTokenizer.from_pretrained(folder, model_max_length=32).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(WORDS.split()),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=32,
        initializer_range=1.0,
        id2label=dict(enumerate(classes)),
        label2id={name: number for number, name in enumerate(classes)},
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    classes = ["contradiction", "neutral", "entailment"]
    return save_model(tmp_path_factory.mktemp("models") / "nli", classes)


@pytest.fixture(scope="module")
def pipeline(folder):
    return transformers.pipeline("zero-shot-classification", str(folder), device="cpu")


def expected(pipeline, **settings):
    result = pipeline(TEXT, ["tea", "bread"], **settings)
    scores = dict(zip(result["labels"], result["scores"], strict=True))
    return pytest.approx({"A": scores["tea"], "B": scores["bread"]}, abs=1e-4)


def replies(oracle, texts=(TEXT,), labels=("A", "B"), **mode):
    label_set = LabelSet({name: LABELS.get(name, "tea") for name in labels})
    return list(oracle.replies(texts, Choices(label_set, Mode(**mode))))


def test_scores_are_the_models_own_for_the_descriptions(folder, pipeline):
    for given in (f"zero-shot:{folder}", pipeline):
        assert as_oracle(given).name == "zero-shot:nli"
        assert replies(as_oracle(given)) == [expected(pipeline)]
    several = replies(ZeroShotOracle(folder), exclusive_classes=False)
    assert several == [expected(pipeline, multi_label=True)]


def test_a_config_sets_the_template(folder, pipeline):
    import spacy_dataless.pipeline.oracles  # noqa: F401

    block = {"@misc": "spacy_dataless.ZeroShot.v1", "model": str(folder), "template": "about {}"}
    found = replies(registry.resolve({"oracle": block})["oracle"])
    assert found == [expected(pipeline, hypothesis_template="about {}")] != [expected(pipeline)]


def test_a_fallback_takes_what_the_best_label_leaves(pipeline):
    [scores] = replies(as_oracle(pipeline), labels=LABELS)
    best = pipeline(TEXT, ["tea", "bread"], multi_label=True)["scores"][0]
    assert scores.keys() == {"A", "B"}
    assert sum(scores.values()) == pytest.approx(best, abs=1e-4)


def test_odd_texts_and_labels_with_one_description(pipeline):
    empty, long = replies(as_oracle(pipeline), [" ", "\ud83d tea " * 9000], ["A", "A2", "B"])
    assert empty is None
    assert long["A"] == long["A2"]
    assert sum(long.values()) == pytest.approx(1, abs=1e-4)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(DatalessError, match="must have one"):
        ZeroShotOracle("any", "no gap")
    with pytest.raises(DatalessError, match="Cannot load the zero-shot model"):
        replies(ZeroShotOracle(tmp_path))
    with pytest.raises(DatalessError, match='no "entailment" class'):
        replies(ZeroShotOracle(save_model(tmp_path / "tone", ["negative", "positive"])))
