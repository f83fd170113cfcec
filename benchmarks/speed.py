"""Speed through each Python interface, as a ratio to a peer in the same run.

python -m benchmarks.speed DATA_FOLDER [pipe] [short] [single] [modes] [other_texts] [strings]
    [other_scripts] [trained_strings] [transformers]
"""

import gc
import random
import tempfile
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import spacy
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc

import spacy_dataless
from benchmarks import peers
from benchmarks.data import (
    EIGHT,
    SMALL_ENTAILMENT,
    WORK,
    read_rows,
    run_parts,
    title_labels,
    topics,
)
from spacy_dataless.features import docs
from spacy_dataless.grouping import grouped
from spacy_dataless.labels import LabelSet
from spacy_dataless.pipeline.base import DOCS_AT_ONCE, TOKENS_AT_ONCE

REPEATS = 3
TEXTS_PER_TURN = 2000


class Idle:
    """Writes the fields that a classifier writes, and computes nothing."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels, self.scores = labels, [1 / len(labels)] * len(labels)

    def __call__(self, doc: Doc) -> Doc:
        scores = dict(zip(self.labels, self.scores, strict=True))
        doc.cats = {**doc.cats, **scores}
        doc._.idle = {"idle": {"label": self.labels[0], "margin": 0.0, "scores": scores}}
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, docs)


@Language.factory("idle")
def make_idle(nlp: Language, name: str, labels: list) -> Idle:
    Doc.set_extension("idle", default=None, force=True)
    return Idle(labels)


@Language.factory("reading")
class Reading:
    """Holds a batch of Docs and reads their tokens: the least that batched scoring must do."""

    def __init__(self, nlp: Language, name: str) -> None:
        pass

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in grouped(docs, len, TOKENS_AT_ONCE, DOCS_AT_ONCE):
            b"".join([doc.to_array([ORTH, SPACY]) for doc in batch])
            batch.reverse()
            while batch:
                yield batch.pop()


def pipeline(*components: tuple[str, dict], lang: str = "en") -> Language:
    """Ready for work, with nothing in the tokenizer's cache or its own."""
    gc.collect()  # Or it would share an earlier pipeline's index, and that one's warm cache.
    docs._spellings.clear()
    nlp = spacy.blank(lang)
    for factory, config in components:
        nlp.add_pipe(factory, config=config)
    nlp("")
    return nlp


def restored(saved: bytes) -> Language:
    nlp = pipeline()
    nlp.add_pipe("dataless_nb").from_bytes(saved)
    nlp("")
    return nlp


def seconds(run: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - start


def piped(nlp: Language, texts: Sequence[str]) -> None:
    deque(nlp.pipe(texts), 0)


def singly(nlp: Language, texts: Sequence[str]) -> None:
    deque(map(nlp, texts), 0)


def relative_speed(
    texts: Sequence[str], peer: Callable, ours: Callable, run: Callable = piped
) -> float:
    """The median over first passes. The two take turns, so that noise hits both alike."""
    ratios = []
    for _ in range(REPEATS):
        pair, spent = (peer(), ours()), [0.0, 0.0]
        gc.collect()
        for start in range(0, len(texts), TEXTS_PER_TURN):
            for side, nlp in enumerate(pair):
                spent[side] += seconds(run, nlp, texts[start : start + TEXTS_PER_TURN])
        ratios.append(spent[0] / spent[1])
        del pair, nlp
    return sorted(ratios)[REPEATS // 2]


def textcat(labels: object, **config: object) -> tuple[str, dict]:
    return "dataless_textcat", {"labels": labels, **config}


def pipe(folder: Path) -> None:
    for name in ("agnews", "20ng", "bbc", "medical"):
        data = topics(folder, name)
        data = data.take(range(min(len(data.texts), 8000 if name == "agnews" else 2000)))
        trained = spacy_dataless.train(data.texts, data.labels).get_pipe("dataless_nb").to_bytes()
        for title, make in {
            "dataless_textcat": lambda d=data: pipeline(textcat(d.labels)),
            "dataless_nb": lambda saved=trained: restored(saved),
            "reading alone": lambda: pipeline(("reading", {})),
        }.items():
            ratio = relative_speed(data.texts, pipeline, make)
            print(f"| {name}, {title} | {ratio:.0%} of the bare tokenizer |", flush=True)
    news = topics(folder, "agnews")
    both = partial(pipeline, textcat(news.labels), ("dataless_esa", {}))
    print(f"| agnews, with dataless_esa | {relative_speed(news.texts, pipeline, both):.0%} |")
    german = topics(folder, "gnad_de")
    words = textcat(german.labels, representation="words")
    ratio = relative_speed(
        german.texts, lambda: pipeline(lang="de"), lambda: pipeline(words, lang="de")
    )
    print(f"| gnad_de, words | {ratio:.0%} of the bare tokenizer |")


def against_idle(
    texts: Sequence[str], labels: object, run: Callable = piped, **config: object
) -> float:
    idle = ("idle", {"labels": list(LabelSet(labels, config.get("fallback")).names)})
    ours = textcat(labels, **config)
    return relative_speed(texts, lambda: pipeline(idle), lambda: pipeline(ours), run)


def short(folder: Path) -> None:
    for name in ("yahoo", "banking77", "stackoverflow"):
        data = topics(folder, name)
        idle = ("idle", {"labels": list(data.labels)})
        ceiling = relative_speed(
            data.texts, partial(pipeline, idle), partial(pipeline, ("reading", {}), idle)
        )
        ratio = against_idle(data.texts, data.labels)
        print(f"| {name} | {ratio:.0%} of idle; with reading alone, {ceiling:.0%} |", flush=True)
    for count in (2, 100, 1000):
        ratio = against_idle(topics(folder, "agnews").texts, title_labels(count))
        print(f"| agnews, {count} labels | {ratio:.0%} of an idle component |", flush=True)


def single(folder: Path) -> None:
    for name in ("yahoo", "banking77"):
        data = topics(folder, name)
        ratio = 1 / against_idle(data.texts, data.labels, singly)
        print(f"| nlp(text) on {name} | {ratio:.2f}x the time with an idle component |")


def modes(folder: Path) -> None:
    data = topics(folder, "yahoo")
    nested = {
        f"part {n % 3} > {name}": words for n, (name, words) in enumerate(data.labels.items())
    }
    for title, labels, config in (
        ("nested labels", nested, {}),
        ("multi-label", data.labels, {"exclusive_classes": False}),
        ("a fallback", data.labels, {"fallback": "other"}),
    ):
        batched, alone = (
            against_idle(data.texts, labels, run, **config) for run in (piped, singly)
        )
        print(
            f"| yahoo, {title} | {batched:.0%} of idle | nlp(text) {1 / alone:.2f}x |", flush=True
        )


def other_texts(folder: Path) -> None:
    """Kinds of text on which nothing was tuned."""
    rng, labels = random.Random(0), topics(folder, "yahoo").labels
    tweets = [
        f"@{rng.choice(text.split()).strip('?')}{rng.randrange(99)} {text} 😂 "
        f"#{rng.choice(text.split()).title()}Life https://t.co/{rng.randbytes(5).hex()}"
        for text in topics(folder, "yahoo.extra").texts[:8000]
    ]
    english, french = (min((folder / "wikipedia" / lang).iterdir()) for lang in ("en", "fr"))
    with tempfile.TemporaryDirectory() as index:
        spacy_dataless.build_index(french, index, lang="fr")
        topics_in_french = ["économie", "santé", "géographie", "musique", "mathématiques"]
        for title, texts, lang, given, config in (
            ("questions dressed as tweets", tweets, "en", labels, {}),
            ("articles", [row["text"] for row in read_rows(english)[:1000]], "en", labels, {}),
            (
                "French",
                [row["text"] for row in read_rows(french)[:4000]],
                "fr",
                topics_in_french,
                {"index": index},
            ),
        ):
            ours = partial(pipeline, textcat(given, **config), lang=lang)
            ratio = relative_speed(texts, partial(pipeline, lang=lang), ours)
            ahead = against_model2vec(texts, list(given), ours)[0]
            print(f"| {title} | {ratio:.0%} of bare | {ahead:.1f}x model2vec |", flush=True)


def first_pass(texts: Sequence[str], make: Callable[[], Language]) -> float:
    return min(seconds(make().pipeline[0][1].predict_texts, texts) for _ in range(REPEATS))


def against_model2vec(
    texts: Sequence[str], labels: Sequence[str], make: Callable[[], Language]
) -> tuple[float, float]:
    """The ratio of each side's best of nine first passes, and the peer's texts a second."""
    passes = [
        (
            seconds(peers.model2vec(), texts, labels),
            seconds(make().pipeline[0][1].predict_texts, texts),
        )
        for _ in range(9)
    ]
    peer, ours = map(min, zip(*passes, strict=True))
    return peer / ours, len(texts) / peer


def strings(folder: Path) -> None:
    ratios = []
    for name in (*EIGHT, *WORK):
        data = topics(folder, name)
        ours = partial(pipeline, textcat(data.labels))
        ratio, rate = against_model2vec(data.texts, list(data.labels.values()), ours)
        ratios.append(ratio)
        print(
            f"| {name} | {ratio:.2f}x model2vec | {rate * ratio:,.0f} | {rate:,.0f} |", flush=True
        )
    print(f"| geometric mean | {geometric_mean(ratios):.2f}x |")


def other_scripts(folder: Path) -> None:
    for name in ("gnad_de", "sib_de", "sib_ru", "intents_ru", "sib_ar"):
        data = topics(folder, name)
        ours = partial(pipeline, textcat(data.labels, representation="words"), lang=name[-2:])
        ratio, _ = against_model2vec(data.texts, list(data.labels.values()), ours)
        print(f"| {name}, words | {ratio:.2f}x model2vec |", flush=True)


def trained_strings(folder: Path) -> None:
    data = topics(folder, "agnews")
    names = list(data.labels)
    answers = [(text, names[gold]) for text, gold in zip(data.texts[:300], data.gold, strict=False)]
    for title, examples in (("trained", None), ("with 300 answers", answers)):
        nlp = spacy_dataless.train(data.texts, data.labels, examples=examples)
        saved = nlp.get_pipe("dataless_nb").to_bytes()
        del nlp  # Or its index would be shared, and warm.
        sides = partial(restored, saved), partial(pipeline, textcat(data.labels))
        passes = [[first_pass(data.texts, make) for make in sides] for _ in range(REPEATS)]
        spent, untrained = map(min, zip(*passes, strict=True))
        ratio = untrained / spent
        print(f"| {title} | {ratio:.0%} of labels only | {len(data.texts) / spent:,.0f} a second |")


def transformers(folder: Path) -> None:
    data = topics(folder, "agnews")
    ours = len(data.texts) / first_pass(data.texts, partial(pipeline, textcat(data.labels)))
    labels = list(data.labels.values())
    for title, peer, count in (
        ("MiniLM", peers.minilm(), 1000),
        (SMALL_ENTAILMENT, peers.entailment(SMALL_ENTAILMENT, "bfloat16"), 50),
    ):
        peer(data.texts[:2], labels)
        rate = count / seconds(peer, data.texts[:count], labels)
        print(f"| predict_texts on agnews | {ours / rate:,.0f}x {title} ({rate:.1f} a second) |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(
        pipe,
        short,
        single,
        modes,
        other_texts,
        strings,
        other_scripts,
        trained_strings,
        transformers,
    )
