"""Training on corpora as people really have them, with default settings.

python -m benchmarks.dirty DATA_FOLDER [dirt] [dominant] [known_shares] [negation] [languages]
"""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import spacy_dataless
from benchmarks.accuracy import accuracy, labels_only, predicted, trained
from benchmarks.data import EIGHT, WORK, Topics, print_row, read_rows, run_parts, topics

SETS = ("agnews", "yahoo", "dbpedia14", "stackoverflow", "hwu64", "cfpb_complaints")
FOOTERS = (
    "Sent from my iPhone",
    "This message and its attachments are confidential and may be legally privileged. If you are "
    "not the intended recipient, please tell the sender and delete it from your computer.",
    "Please think of the environment before printing this mail. Registered in England, company "
    "number {number}. Authorised and regulated by the financial authorities.",
    "You get this mail because you joined our health and fitness newsletter. To unsubscribe or "
    "change your settings, visit your account page.",
)
AWAY = (
    "Thank you for your message. I am out of the office on a business trip until {day} {number}, "
    "with little access to mail. For urgent sales or billing matters, please contact {name} in "
    "our customer service department. Kind regards, {other}"
)
REPLIES = ("Thanks!", "Noted, I will wait.", "Forwarding this to you, {name}.", "See below")
FRAMES = {
    "a greeting and a name around each": "Dear support,\n{text}\nKind regards,\n{name}",
    "each in a web form": "Name: {name}\nPhone: {number}\nBest day to call: {day}\nMessage: {text}",
    "each under mail headers": "From: {name}\nSent: {day}, 3 May\nSubject: [{number}]\n\n{text}",
}
NAMES = ("Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana", "Ivo", "Jun", "Kemal")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def two_thousand(folder: Path, name: str) -> Topics:
    whole = topics(folder, name)
    return whole.take(np.random.default_rng(0).permutation(len(whole.texts))[:2000])


def filled(template: str, rng: np.random.Generator, text: str = "") -> str:
    name, other = (" ".join(rng.choice(NAMES, 2)) for _ in range(2))
    return template.format(
        day=rng.choice(DAYS), number=rng.integers(10**6), name=name, other=other, text=text
    )


def with_footers(texts: list[str], rng: np.random.Generator, gap: str = "\n\n") -> list[str]:
    return [text + gap + filled(rng.choice(FOOTERS), rng) for text in texts]


def dirt(folder: Path) -> None:
    """Accuracy on the real texts, which keep any footer that they were given."""
    rng = np.random.default_rng(0)
    away = filled(AWAY, rng)
    added: dict[str, Callable[[], list[str]]] = {
        "nothing added": list,
        "800 copies of an automatic reply": lambda: [away] * 800,
        "800 form letters": lambda: [filled(AWAY, rng) for _ in range(800)],
        "800 replies that quote one message": lambda: [
            f"{filled(rng.choice(REPLIES), rng)}\n\n> {away}" for _ in range(800)
        ],
        "1,028 German articles": lambda: topics(folder, "gnad_de").texts,
    }
    samples = [two_thousand(folder, name) for name in SETS]
    print_row("", list(SETS), mean=False)
    for title, more in added.items():
        corpora = (
            Topics(rng.permutation(np.array([*s.texts, *more()], object)).tolist(), None, s.labels)
            for s in samples
        )
        print_row(title, [accuracy(trained(c), s) for c, s in zip(corpora, samples, strict=True)])
    for title, gap in (("one of four footers on each", "\n\n"), ("the same, on one line", " ")):
        signed = [Topics(with_footers(s.texts, rng, gap), s.gold, s.labels) for s in samples]
        print_row(title, [accuracy(trained(sample), sample) for sample in signed])
    for title, frame in FRAMES.items():
        framed = [
            Topics([filled(frame, rng, t) for t in s.texts], s.gold, s.labels) for s in samples
        ]
        print_row(title, [accuracy(trained(sample), sample) for sample in framed])


def one_class_at_95(sample: Topics, chosen: int, rng: np.random.Generator) -> Topics:
    own = rng.permutation(np.flatnonzero(sample.gold == chosen))[:1900]
    others = rng.choice(np.flatnonzero(sample.gold != chosen), round(len(own) / 19), False)
    return sample.take(rng.permutation(np.r_[own, others]))


def dominant(folder: Path) -> None:
    """Points above labels only, with each of a set's four largest classes at 95% in turn."""
    for name in (*EIGHT, *WORK):
        whole, rng = topics(folder, name), np.random.default_rng(10)
        largest = np.argsort(-np.bincount(whole.gold), kind="stable")[:4]
        samples, untrained = (
            [one_class_at_95(whole, each, rng) for each in largest],
            labels_only(whole),
        )
        print_row(name, [accuracy(trained(s), s) - accuracy(untrained, s) for s in samples])


def known_shares(folder: Path) -> None:
    sample = topics(folder, "github_issues")
    shares = dict(zip(sample.labels, np.bincount(sample.gold).tolist(), strict=True))
    scores = trained(sample, shares=shares).predict_texts(sample.texts)
    right, sure = scores.argmax(axis=1) == sample.gold, scores.max(axis=1) > 0.9
    print(f"| github_issues | {right.mean():.1%} | {right[sure].sum()} of {sure.sum()} over 0.9 |")


def negation(folder: Path) -> None:
    """Macro-F1 of each label against its negation."""
    whole = topics(folder, "agnews")
    for make in (labels_only, trained):
        scores = []
        for place, words in enumerate(whole.labels.values()):
            labels = {words: words, f"not {words}": f"not {words}"}
            sample = Topics(whole.texts, (whole.gold != place).astype(int), labels)
            found = predicted(make(sample), sample)
            scores.append(100 * f1_score(sample.gold, found, average="macro"))
        print_row(f"a label against its negation, {make.__name__}", scores)


def languages(folder: Path) -> None:
    """The percentage of texts that an English pipeline takes for another language."""
    vocabulary = labels_only(topics(folder, "agnews")).classifier.text_table.vocabulary
    french = read_rows(min((folder / "wikipedia" / "fr").iterdir()))
    corpora = {"French leads": [row["text"] for row in french]}
    others = ("gnad_de", "sib_de", "sib_fr", "sib_es", "sib_ru")
    for name in (*others, *EIGHT, *WORK):
        corpora[name] = topics(folder, name).texts
    for name, texts in corpora.items():
        print(f"| {name} | {100 * vocabulary.are_foreign(texts).mean():.2f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", spacy_dataless.DatalessWarning)
    run_parts(dirt, dominant, known_shares, negation, languages)
