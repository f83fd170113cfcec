"""Other languages, through the bundled bridges.

python -m benchmarks.languages DATA_FOLDER [quality] [mixed] [answers] [speed] [encoder]
"""

import time
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from tokenizers import Tokenizer

import spacy_dataless
from benchmarks.accuracy import accuracy
from benchmarks.data import Topics, print_row, run_parts, topics
from benchmarks.training import before_and_after
from spacy_dataless import api
from spacy_dataless.features.words import encoded
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.pipeline.base import Categorizer

LANGUAGES = ("de", "fr", "es", "ru", "ar", "hi", "zh", "ja")
SIB = tuple(f"sib_{lang}" for lang in LANGUAGES)
OTHERS = ("gnad_de", "thucnews_zh", "sentiment_es", "intents_ru")
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PASSES, ANSWERS = 5, 300


def labels_only(sample: Topics, lang: str, **config: object) -> Categorizer:
    return api.labels_only(sample.labels, lang=lang, **config)[1]


def trained(sample: Topics, lang: str, **options: object) -> Categorizer:
    nlp = spacy_dataless.train(
        sample.texts, sample.labels, lang=lang, processes=1, progress=False, **options
    )
    return nlp.get_pipe("dataless_nb")


def quality(folder: Path) -> None:
    for names in (SIB, OTHERS):
        before_and_after(folder, names, lambda n, s: (labels_only(s, n[-2:]), trained(s, n[-2:])))


def mixed(folder: Path) -> None:
    samples = [topics(folder, name) for name in SIB]
    texts = [text for sample in samples for text in sample.texts]
    whole = Topics(texts, np.concatenate([sample.gold for sample in samples]), samples[0].labels)
    whole = whole.take(np.random.default_rng(0).permutation(len(texts)))
    for title, make in (("labels only", labels_only), ("trained", trained)):
        component = make(whole, "xx")
        print_row(f"shuffled together, {title}", [accuracy(component, each) for each in samples])
    policy = component.classifier.tables[TEXT].vocabulary.policy
    right = [
        100 * np.mean(np.array(policy.languages(encoded(sample.texts))) == lang)
        for lang, sample in zip(LANGUAGES, samples, strict=True)
    ]
    print_row("language told right", right)


def answers(folder: Path) -> None:
    """The sets hold the same sentences, so the answered ones are left out of every test."""
    samples = [topics(folder, name) for name in SIB]
    names, given = list(samples[0].labels), np.arange(ANSWERS)
    german = samples[0].take(given)
    examples = [(text, names[gold]) for text, gold in zip(german.texts, german.gold, strict=True)]
    tests = [sample.take(np.arange(ANSWERS, len(sample.texts))) for sample in samples]
    corpus = Topics([text for test in tests for text in test.texts], german.gold, german.labels)
    for title, options in (("no answers", {}), (f"{ANSWERS} in German", {"examples": examples})):
        component = trained(corpus, "xx", **options)
        print_row(title, [accuracy(component, test) for test in tests])


def speed(folder: Path) -> None:
    """Times model2vec, by each side's best first pass. Neither side's loading is timed."""
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    weights = np.random.default_rng(0).random((tokenizer.get_vocab_size(), 256), np.float32)
    ratios = []
    for lang, name in zip(LANGUAGES, SIB, strict=True):
        sample, passes = topics(folder, name), []
        for _ in range(PASSES):
            peer, ours = StaticModel(weights, tokenizer, normalize=True), labels_only(sample, lang)
            labels = peer.encode(list(sample.labels.values()), max_length=None)
            ours.predict_texts(list(sample.labels))
            start = time.process_time()
            peer.encode(sample.texts, max_length=None) @ labels.T
            middle = time.process_time()
            ours.predict_texts(sample.texts)
            passes.append((middle - start, time.process_time() - middle))
        theirs, own = np.min(passes, axis=0)
        ratios.append(theirs / own)
    print_row("times model2vec", ratios)


def encoder(folder: Path) -> None:
    scores = []
    for lang, name in zip(LANGUAGES, SIB, strict=True):
        sample = topics(folder, name)
        component = labels_only(sample, lang, dense=ENCODER, keep_encoder=True)
        scores.append(accuracy(component, sample))
    print_row("labels only, with the encoder kept", scores)


if __name__ == "__main__":
    run_parts(quality, mixed, answers, speed, encoder)
