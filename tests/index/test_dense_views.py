import multiprocessing
import pickle
import shutil

import numpy as np
import pytest
import spacy

from spacy_dataless import DatalessError, build_index, train
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.index.encoder_scale import PROBES

GROUPS = [["coffee", "zib", "zob", "tea"], ["bread", "quax", "quex", "oven"]]
TEXTS = [
    "coffee zib",
    "tea zib",
    "zib coffee tea",
    "bread quax",
    "oven quax",
    "quax bread oven",
] * 5


def vector_of(word):
    group = next(number for number, words in enumerate(GROUPS) if word in words)
    return np.eye(8, dtype=np.float32)[[group, 2 + GROUPS[group].index(word)]].T @ [1, 0.2]


def with_vectors():
    nlp = spacy.blank("en")
    for word in GROUPS[0] + GROUPS[1]:
        nlp.vocab.set_vector(word, vector_of(word))
    return nlp


def save_encoder(folder, vectors, unknown):
    """A real sentence-transformers model, which averages its words' `vectors`."""
    library = pytest.importorskip("sentence_transformers")
    from sentence_transformers.models import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate([*vectors, "?"])}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    weights = np.array([*vectors.values(), unknown], np.float32)
    library.SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)]).save(str(folder))
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """The folder of an encoder that knows eight words."""
    vectors = {word: vector_of(word) for word in GROUPS[0] + GROUPS[1]}
    return save_encoder(tmp_path_factory.mktemp("encoder"), vectors, np.eye(8)[7])


def labels_of(nlp, texts=("zob", "quex")):
    return [doc._.dataless[nlp.pipe_names[-1]]["label"] for doc in nlp.pipe(texts)]


@pytest.mark.parametrize("representation", ["esa", "words"])
def test_the_pipelines_vectors_join_both_classifiers(glossary_index, tmp_path, representation):
    options = {"index": str(glossary_index), "dense": "vectors", "representation": representation}
    labels_only = with_vectors()
    labels_only.add_pipe("dataless_textcat", config={"labels": ["coffee", "bread"], **options})
    for nlp in (labels_only, train(TEXTS, ["coffee", "bread"], nlp=with_vectors(), **options)):
        nlp.to_disk(tmp_path)
        assert labels_of(nlp) == labels_of(spacy.load(tmp_path)) == ["coffee", "bread"]


def test_a_kept_encoder_is_saved_with_the_pipeline(encoder, glossary_index, textcat, tmp_path):
    options = {"index": glossary_index, "dense": encoder, "keep_encoder": True}
    for nlp in (
        textcat(["coffee", "bread"], **options),
        train(TEXTS, ["coffee", "bread"], **options),
    ):
        nlp.to_disk(tmp_path)
        for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
            assert labels_of(copy, ["zob", "quex", "?!"]) == ["coffee", "bread", None]
        assert nlp.pipeline[0][1].predict_texts([]).shape == (0, 2)


def test_an_encoder_that_only_teaches_is_not_needed_later(
    encoder, glossary_index, textcat, tmp_path, python
):
    options = {"index": glossary_index, "dense": encoder}
    textcat(["coffee", "bread"], **options).to_disk(tmp_path / "labels")
    nlp = train(TEXTS, ["coffee", "bread"], **options)
    assert "encoder" in nlp.pipeline[0][1].record["views"]
    nlp.to_disk(tmp_path / "trained")
    script = """
import sys
sys.modules["torch"] = sys.modules["sentence_transformers"] = None
import spacy
for name in ("labels", "trained"):
    print(spacy.load(name)("oven quax").cats["bread"] > 0.5)"""
    assert python("-c", script, cwd=tmp_path).split() == ["True", "True"]


def test_an_index_distils_an_encoder(encoder, examples, tmp_path):
    index = build_index(examples / "glossary.jsonl", tmp_path / "index", encoder=encoder)
    terms = [index.vocabulary.ids[term] for term in index.policy.terms("coffee tea oven")]
    coffee, tea, oven = unit_vectors(index.vectors.matrix[terms].astype(float))
    assert coffee @ tea > coffee @ oven


def test_a_saved_encoder_runs_no_code(encoder):
    files = dict(Encoder(encoder).files())
    files["modules.json"] = np.frombuffer(b'[{"type": "os.system", "path": ""}]', np.uint8)
    with pytest.raises(DatalessError, match="code of its own"):
        Encoder("saved", files).encode(["tea"])


@pytest.mark.parametrize("shared", [0, 3, 10])
def test_scores_do_not_depend_on_how_near_an_encoder_puts_everything(textcat, tmp_path, shared):
    """Each subject has an axis, and the last axis is `shared` by all words."""
    subjects = [*(f"{label} {text}".split() for label, text in PROBES.items()), *GROUPS, ["tram"]]
    axes = np.eye(len(subjects) + 2)
    vectors = {
        word: axes[n] + shared * axes[-1] for n, words in enumerate(subjects) for word in words
    }
    folder = save_encoder(tmp_path, vectors, axes[-2] + shared * axes[-1])
    options = {"representation": "words", "exclusive_classes": False, "keep_encoder": True}
    nlp = textcat(["coffee", "bread"], dense=folder, **options)
    assert max(nlp("tram").cats.values()) < 0.25
    assert nlp("zob").cats["coffee"] > 0.8 > 0.2 > nlp("zob").cats["bread"]


@pytest.mark.parametrize("trained", [False, True])
def test_prompts_reach_the_encoder_and_are_saved(encoder, textcat, tmp_path, monkeypatch, trained):
    from sentence_transformers import SentenceTransformer

    seen, encode = {}, SentenceTransformer.encode

    def noting(self, texts, **options):
        seen.update(dict.fromkeys(texts, options["prompt"]))
        return encode(self, texts, **options)

    monkeypatch.setattr(SentenceTransformer, "encode", noting)
    options = {"representation": "words", "dense": encoder, "keep_encoder": True}
    options |= {"label_prompt": "query: ", "text_prompt": "passage: "}
    labels = ["coffee", "bread"]
    nlp = train(TEXTS, labels, **options) if trained else textcat(labels, **options)
    nlp.to_disk(tmp_path)
    spacy.load(tmp_path)("zob")
    pickle.loads(pickle.dumps(nlp))("quex")
    assert [seen["coffee"], seen["zob"], seen["quex"]] == ["query: ", "passage: ", "passage: "]
    assert seen.get(TEXTS[0]) == ("passage: " if trained else None)


def test_commands_take_prompts(encoder, dataless, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    options = ["--label", "coffee", "--label", "bread", "--representation", "words"]
    options += ["--dense", encoder, "--keep-encoder", "--text-prompt", "passage: "]
    assert dataless("train", tmp_path / "texts.txt", tmp_path / "model", *options).exit_code == 0
    head = spacy.load(tmp_path / "model").get_pipe("dataless_nb").classifier.head
    assert head.encoder.prompts == {"text": "passage: "}


@pytest.mark.parametrize("more", [{}, {"text_prompt": "a "}, {"keep_encoder": False}])
def test_overrides_use_the_saved_encoder(encoder, glossary_index, textcat, tmp_path, more):
    source = shutil.copytree(encoder, tmp_path / "source")
    options = {"index": glossary_index, "dense": str(source), "keep_encoder": True}
    textcat(["coffee", "bread"], **options).to_disk(tmp_path / "saved")
    override = {"labels": ["zib", "quax"], **more}
    expected = textcat(**options | override)("tea zob").cats
    shutil.rmtree(source)
    nlp = spacy.load(tmp_path / "saved", config={"components": {"dataless_textcat": override}})
    assert nlp("tea zob").cats == expected
    assert expected["zib"] > 0.5


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_an_encoder_that_has_run_works_after_a_fork(encoder, tmp_path, python):
    script = f"""
import multiprocessing, signal, os, spacy, torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.models import Dense

signal.alarm(200)  # A hang must end as a failure.
os.register_at_fork(after_in_child=lambda: signal.alarm(100))
multiprocessing.set_start_method("fork")
torch.set_num_threads(2)
# A layer so wide that torch shares its work among threads.
SentenceTransformer(modules=[*SentenceTransformer({encoder!r}), Dense(8, 50_000)]).save("wide")
nlp = spacy.blank("en")
config = {{"representation": "words", "dense": "wide", "keep_encoder": True}}
nlp.add_pipe("dataless_textcat", config={{"labels": ["coffee", "bread"], **config}})
for processes in (1, 2):
    docs = nlp.pipe(["zob", "quex"] * 2, n_process=processes, batch_size=2)
    print(*(doc._.dataless["dataless_textcat"]["label"] for doc in docs))"""
    assert python("-c", script, cwd=tmp_path).split() == ["coffee", "bread"] * 4


def test_the_encoder_stays_where_spacy_computes(encoder, monkeypatch):
    import torch

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    spacy.require_cpu()
    named = Encoder(encoder)
    for each in (named, Encoder("saved", named.files())):
        assert each.encode(["tea"]).shape == (1, 8)  # On a GPU that is not there, it would fail.
