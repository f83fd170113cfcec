"""Labels-only quality, beside the peers.

python -m benchmarks.accuracy DATA_FOLDER [topics] [model2vec] [minilm] [entailment]
    [relatedness] [slips] [markup] [multi_label] [off_topic] [without_encoder] [german]
"""

import html
import random
import string
import tempfile
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import spacy
from scipy.stats import pearsonr, spearmanr
from sklearn import metrics

import spacy_dataless
from benchmarks import data, peers
from benchmarks.data import EIGHT, WORK, Topics, print_row, read_rows
from spacy_dataless.pipeline.base import Categorizer

ENTAILED_PAIRS, ENTAILED_CHARACTERS = 800, 400
WRAPPINGS = (
    "<p>{}</p>",
    '<div dir="ltr"><span style="font-family: Arial; color: #222">{}</span></div><div>&nbsp;</div>',
    '<p class="MsoNormal"><strong>{}</strong><o:p></o:p></p>',
    '<table border="0"><tr><td>{}<br></td></tr></table><img src="cid:logo.png" alt="">',
)


def labels_only(sample: Topics, lang: str = "en", **config: object) -> Categorizer:
    return spacy.blank(lang).add_pipe(
        "dataless_textcat", config={"labels": sample.labels, **config}
    )


def trained(sample: Topics, **options: object) -> Categorizer:
    """Saved and loaded again. It never sees the gold labels."""
    with tempfile.TemporaryDirectory() as folder:
        spacy_dataless.train(sample.texts, sample.labels, **options).to_disk(folder)
        return spacy.load(folder).get_pipe("dataless_nb")


def predicted(component: Categorizer, sample: Topics) -> np.ndarray:
    """A text that gets no label counts as wrong."""
    return np.concatenate(
        [batch.best for batch in component.classifier.predict_stream(sample.texts)]
    )


def accuracy(component: Categorizer, sample: Topics) -> float:
    return 100 * np.mean(predicted(component, sample) == sample.gold)


def each_set(folder: Path, title: str, measure: Callable[[Topics], float]) -> None:
    for names in (EIGHT, WORK):
        print_row(title, [measure(data.topics(folder, name)) for name in names])


def topics(folder: Path) -> None:
    each_set(folder, "words", lambda s: accuracy(labels_only(s, representation="words"), s))
    each_set(folder, "labels only", lambda s: accuracy(labels_only(s), s))


def model2vec(folder: Path) -> None:
    by_cosine(folder, "model2vec", peers.distilled_model2vec())


def minilm(folder: Path) -> None:
    by_cosine(folder, "all-MiniLM-L6-v2", peers.minilm())


def entailment(folder: Path) -> None:
    """It reads a text once for each label, so it gets a sample, and each text's beginning."""
    rows, peer = [], peers.entailment(data.SMALL_ENTAILMENT, "bfloat16")
    for name in (*EIGHT, *WORK):
        whole = data.topics(folder, name)
        size = np.clip(ENTAILED_PAIRS // len(whole.labels), 25, 200)
        sample = whole.take(np.random.default_rng(0).permutation(len(whole.texts))[:size])
        beginnings = [text[:ENTAILED_CHARACTERS] or "." for text in sample.texts]
        scores = peer(beginnings, list(sample.labels.values()))
        own = accuracy(labels_only(sample), sample)
        rows.append([size, 100 * np.mean(scores.argmax(axis=1) == sample.gold), own])
        print_row(f"{name}: texts, entailment, labels only", rows[-1], mean=False)
    for title, part in (("the eight", rows[: len(EIGHT)]), ("work sets", rows[len(EIGHT) :])):
        print_row(title, list(np.mean(part, axis=0)), mean=False)


def by_cosine(folder: Path, title: str, peer: peers.Peer) -> None:
    def measure(sample: Topics) -> float:
        # Sorted by length, so that batches need little padding.
        order = np.argsort(list(map(len, sample.texts)))
        sample = sample.take(order)
        scores = np.nan_to_num(peer(sample.texts, list(sample.labels.values())))
        return 100 * np.mean(scores.argmax(axis=1) == sample.gold)

    each_set(folder, title, measure)


def relatedness(folder: Path) -> None:
    embed = cache(spacy.blank("en").add_pipe("dataless_esa").embed)
    for name, field, correlation in (
        ("wordsim353", "word", spearmanr),
        ("lee50", "text", pearsonr),
    ):
        rows = read_rows(folder / "similarity" / f"{name}.jsonl.gz")
        ours = [embed(row[f"{field}1"]).similarity(embed(row[f"{field}2"])) for row in rows]
        print(f"| {name} | {correlation(ours, [row['score'] for row in rows]).statistic:.3f} |")


def with_slips(text: str, chance: random.Random) -> str:
    """Each fifth word, on average, has a letter left out, added, replaced or swapped."""

    def slipped(word: str) -> str:
        at, letter = chance.randrange(len(word) - 1), chance.choice(string.ascii_lowercase)
        first, second = word[at : at + 2]
        both = chance.choice([second, first + letter + second, first + letter, second + first])
        return word[:at] + both + word[at + 2 :]

    return " ".join(slipped(w) if len(w) > 1 and chance.random() < 0.2 else w for w in text.split())


def with_markup(text: str, chance: random.Random) -> str:
    return chance.choice(WRAPPINGS).format(html.escape(text))


def points_lost(folder: Path, title: str, spoil: Callable[[str, random.Random], str]) -> None:
    for names in (EIGHT, WORK):
        losses, chance = [], random.Random(0)
        for sample in (data.topics(folder, name) for name in names):
            component, texts = labels_only(sample), [spoil(t, chance) for t in sample.texts]
            spoiled = Topics(texts, sample.gold, sample.labels)
            losses.append(accuracy(component, sample) - accuracy(component, spoiled))
        print_row(f"points lost to {title}", losses)


def slips(folder: Path) -> None:
    points_lost(folder, "typing slips", with_slips)


def markup(folder: Path) -> None:
    points_lost(folder, "HTML", with_markup)


def multi_label(folder: Path) -> None:
    sample = data.topics(folder, "reuters")
    print("| reuters | macro average precision | macro-F1 at 0.5 | at each label's best |")
    for make in (labels_only, trained):
        scores = make(sample, exclusive_classes=False).predict_texts(sample.texts)
        curves = map(metrics.precision_recall_curve, sample.gold.T, scores.T)
        best = np.mean([np.max(2 * p * r / (p + r + 1e-9)) for p, r, _ in curves])
        precision = metrics.average_precision_score(sample.gold, scores)
        f1 = metrics.f1_score(sample.gold, scores >= 0.5, average="macro")
        print(f"| {make.__name__} | {precision:.3f} | {f1:.3f} | {best:.3f} |")


def off_topic(folder: Path) -> None:
    """Every second label is withheld, which makes its documents off-topic."""
    for make in (labels_only, trained):
        rows = []
        for name in ("20ng", "dbpedia14", "bbc"):
            sample = data.topics(folder, name)
            half = Topics(sample.texts, sample.gold, dict(list(sample.labels.items())[::2]))
            found = make(half, abstain=True).classifier.predict({"text": sample.texts})
            on_topic, rejected = sample.gold % 2 == 0, found.best < 0
            area = metrics.roc_auc_score(on_topic, found.relevance)
            rows.append([area, rejected[~on_topic].mean(), rejected[on_topic].mean()])
        measures = ("AUROC", "off-topic rejected", "on-topic rejected")
        for measure, values in zip(measures, 100 * np.array(rows).T, strict=True):
            print_row(f"{make.__name__}, {measure}", list(values))


def without_encoder(folder: Path) -> None:
    """The bundled index's articles, built without distilled vectors."""
    with tempfile.TemporaryDirectory() as index:
        spacy_dataless.build_index(folder / "wikipedia" / "en", index, max_concepts=40_000)
        each_set(folder, "no encoder", lambda s: accuracy(labels_only(s, index=index), s))


def german(folder: Path) -> None:
    sample = data.topics(folder, "gnad_de")
    with tempfile.TemporaryDirectory() as index:
        spacy_dataless.build_index(folder / "wikipedia" / "de", index, lang="de")
        components = [
            labels_only(sample, "de", representation="words"),
            labels_only(sample, "de", index=index),
            trained(sample, index=index),
        ]
        scores = [accuracy(component, sample) for component in components]
    print_row("gnad_de: words, labels only, trained", scores, mean=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    data.run_parts(
        topics,
        model2vec,
        minilm,
        entailment,
        relatedness,
        slips,
        markup,
        multi_label,
        off_topic,
        without_encoder,
        german,
    )
