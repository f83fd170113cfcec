"""Quality after training, with default settings unless a row says otherwise.

python -m benchmarks.training DATA_FOLDER [even] [unseen] [uneven] [small] [examples] [encoder]
"""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import spacy_dataless
from benchmarks.accuracy import accuracy, each_set, labels_only, predicted, trained
from benchmarks.data import EIGHT, MINILM, WORK, Topics, print_row, run_parts, topics

SEEDS = (3, 4, 5)  # No setting was chosen on these.


def calibration_error(scores: np.ndarray, gold: np.ndarray) -> float:
    """In points, over ten bins of equal width."""
    confidence, right = scores.max(axis=1), scores.argmax(axis=1) == gold
    bins = np.minimum(confidence * 10, 9).astype(int)
    return 100 * np.abs(np.bincount(bins, confidence - right)).sum() / len(gold)


def before_and_after(
    folder: Path, names: Sequence[str], models: Callable[[str, Topics], tuple]
) -> None:
    """`models` gives a set's labels-only classifier and its trained one."""
    rows = []
    for name in names:
        sample = topics(folder, name)
        pair = models(name, sample)
        errors = [calibration_error(c.predict_texts(sample.texts), sample.gold) for c in pair]
        rows.append([*(accuracy(component, sample) for component in pair), *errors])
    print_row("", [*names, "mean"], mean=False)
    titles = ("labels only", "trained", "calibration error, labels only", "the same, trained")
    for title, values in zip(titles, np.transpose(rows), strict=True):
        print_row(title, list(values))


def even(folder: Path) -> None:
    for names in (EIGHT, WORK):
        before_and_after(folder, names, lambda _, sample: (labels_only(sample), trained(sample)))


def unseen(folder: Path) -> None:
    names = ("20ng", "banking77", "yahoo", "stackoverflow")
    scores = [accuracy(trained(topics(folder, f"{n}.extra")), topics(folder, n)) for n in names]
    print_row(f"trained on other documents: {', '.join(names)}", scores, mean=False)


def skewed(sample: Topics, rng: np.random.Generator) -> np.ndarray:
    order = rng.permutation(len(sample.labels))
    members = [rng.permutation(np.flatnonzero(sample.gold == each)) for each in order]
    shares = np.geomspace(1, 0.03, len(order))
    kept = [
        rows[: max(1, round(share * len(rows)))]
        for rows, share in zip(members, shares, strict=True)
    ]
    return np.sort(np.concatenate(kept))


def absent(sample: Topics, rng: np.random.Generator) -> np.ndarray:
    removed = rng.permutation(len(sample.labels))[: max(1, len(sample.labels) // 4)]
    return np.flatnonzero(~np.isin(sample.gold, removed))


def gains(folder: Path, title: str, choose: Callable) -> None:
    """Points above labels-only. Macro-F1 is over the classes that have documents."""

    def scores(make: Callable, sample: Topics) -> np.ndarray:
        found, present = predicted(make(sample), sample), np.unique(sample.gold)
        f1 = f1_score(sample.gold, found, labels=present, average="macro")
        return 100 * np.array([np.mean(found == sample.gold), f1])

    rows = []
    for whole in (topics(folder, name) for name in EIGHT):
        samples = [whole.take(choose(whole, np.random.default_rng(seed))) for seed in SEEDS]
        rows.append(np.mean([scores(trained, s) - scores(labels_only, s) for s in samples], axis=0))
    for measure, values in zip(("accuracy", "macro-F1"), np.transpose(rows), strict=True):
        print_row(f"{title}, gain in {measure}", list(values))


def uneven(folder: Path) -> None:
    gains(folder, "skewed", skewed)
    gains(folder, "absent", absent)


def small(folder: Path) -> None:
    for size in (50, 300):
        gains(
            folder, f"{size} documents", lambda s, rng, n=size: rng.choice(len(s.texts), n, False)
        )


def examples(folder: Path) -> None:
    rows = []
    for whole in (topics(folder, name) for name in EIGHT):
        order, names = np.random.default_rng(0).permutation(len(whole.texts)), list(whole.labels)
        chosen = np.concatenate(
            [order[whole.gold[order] == each][:5] for each in range(len(names))]
        )
        given = [(whole.texts[row], names[whole.gold[row]]) for row in chosen]
        rest = whole.take(np.setdiff1d(order, chosen))
        alone = trained(Topics(None, None, whole.labels), examples=given)
        components = (trained(rest), alone, trained(rest, examples=given))
        rows.append([accuracy(component, rest) for component in components])
    titles = ("without examples", "5 examples a class alone", "both")
    for title, values in zip(titles, np.transpose(rows), strict=True):
        print_row(title, list(values))


def encoder(folder: Path) -> None:
    for title, make, keep in (
        ("labels only, with MiniLM kept", labels_only, True),
        ("trained, taught by MiniLM", trained, False),
        ("trained, with MiniLM kept", trained, True),
    ):
        options = {"dense": MINILM, "keep_encoder": keep}
        each_set(folder, title, lambda s, m=make, o=options: accuracy(m(s, **o), s))


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(even, unseen, uneven, small, examples, encoder)
