"""Whether `discover` finds a withheld label, and whether it stays quiet when none is missing.

python -m benchmarks.discovery DATA_FOLDER [PART ...]
"""

import random
import time
import tracemalloc
import warnings
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from benchmarks.data import EIGHT, WORK, Topics, print_row, run_parts, topics
from spacy_dataless import review_labels, train
from spacy_dataless.errors import DatalessWarning
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.discovery import Group, discover
from spacy_dataless.insight.discovery.clustering import ClusteredCorpus, cluster
from spacy_dataless.insight.discovery.run import find_groups
from spacy_dataless.insight.subject import component_of, knowledge_of

# The settings were chosen on these. The others confirm them: new texts, and then new sets.
CHOSEN_ON = (*EIGHT, "github_issues", "cfpb_complaints", "instacart_departments")
NEW_TEXTS = tuple(f"{name}.extra" for name in EIGHT if name not in ("bbc", "medical"))
MANY_LABELS = ("hwu64", "cuad_clauses", "job_titles", "huffpost")


@cache
def clustered(folder: Path, name: str) -> ClusteredCorpus:
    """The first half of `discover`, which is the same for any labels."""
    found = cluster(topics(folder, name).texts, knowledge_of(component_of(None, may_be_empty=True)))
    assert found is not None
    return found


def groups(folder: Path, name: str, labels: dict[str, str] | None, most: int = 10) -> list[Group]:
    classifier = component_of(labels).classifier if labels else None
    return find_groups(clustered(folder, name), classifier, None, most)


def without(data: Topics, label: int) -> dict[str, str]:
    return dict(pair for place, pair in enumerate(data.labels.items()) if place != label)


def withheld(folder: Path) -> None:
    """Each of a set's three largest labels in turn."""
    print("| set | among the first three | confident | its texts in that group, % |")
    for names in (CHOSEN_ON, NEW_TEXTS, MANY_LABELS):
        found = sure = 0
        for name in names:
            data, hits = topics(folder, name), []
            for label in np.argsort(-np.bincount(data.gold), kind="stable")[:3]:
                for group in groups(folder, name, without(data, label))[:3]:
                    if (own := data.gold[group.documents] == label).mean() > 0.5:
                        hits.append((group.confident, own.sum() / np.sum(data.gold == label)))
                        break
            confident, recall = np.sum(hits or [(0, 0)], axis=0)
            recall *= 100 / max(len(hits), 1)
            print_row(name, [f"{len(hits)} of 3", f"{confident:.0f}", recall], mean=False)
            found, sure = found + len(hits), sure + confident
        print_row("**together**", [f"{found} of {3 * len(names)}", f"{sure:.0f}", ""], mean=False)


def confident_names(found: list[Group]) -> str:
    return "; ".join(f"{g.name} ({g.share:.0%})" for g in found if g.confident) or "none"


def complete(folder: Path) -> None:
    print("| nothing withheld | confident groups |")
    for name in EIGHT + WORK + NEW_TEXTS:
        found = groups(folder, name, topics(folder, name).labels)
        print_row(name, [confident_names(found)], mean=False)


def dirty(folder: Path) -> None:
    print("| nothing withheld, 2,000 texts | confident groups |")
    chance = random.Random(0)
    away = "I am away from the office until day {}, and will answer your message when I return."
    footers = (
        "This message is confidential, and meant only for the person to whom it is addressed.",
        "Visit our garden centre for roses, tulips, compost, seeds and watering cans this spring.",
    )
    for name in ("agnews", "bbc", "yahoo"):
        data = topics(folder, name)
        rows = np.array(chance.sample(range(len(data.texts)), 2000))
        texts = data.take(rows).texts
        corpora = {
            "clean": texts,
            "800 form letters": texts + [away.format(day) for day in range(800)],
            "footers": [f"{t}\n{chance.choice([*footers, '', ''])}" for t in texts],
            "German articles": texts + topics(folder, "gnad_de").texts,
        }
        for label, label_name in enumerate(list(data.labels)[:4]):
            own = data.take(np.flatnonzero(data.gold == label)[:1900]).texts
            corpora[f"95% {label_name}"] = own + texts[: len(own) // 19]
        for kind, corpus in corpora.items():
            print_row(f"{name}, {kind}", [confident_names(discover(corpus, data.labels))], False)


def review(folder: Path) -> None:
    """`labels` on cfpb_complaints without its largest label, in five orders."""
    print("| missing | keywords suggested | those whose texts are mostly that label's (75%) |")
    whole = topics(folder, "cfpb_complaints")
    label = int(np.bincount(whole.gold).argmax())
    for seed in range(5):
        data = whole.take(np.random.default_rng(seed).permutation(len(whole.gold)))
        found = review_labels(without(data, label), data.texts)
        words = [word for notes in found.labels.values() for word in notes.corpus_keywords or ()]
        vocabulary = ConceptIndex.open().vocabulary
        holds = (vocabulary.count(data.texts) @ vocabulary.count(words).T).toarray() > 0
        shares = (data.gold == label) @ holds.astype(int) / holds.sum(axis=0).clip(min=1)
        theirs = ", ".join(compress(words, shares > 0.75)) or "none"
        missing = "; ".join(f"{own.name} ({own.share:.0%})" for own in found.missing) or "none"
        print_row(missing, [str(len(words)), theirs], mean=False)


def first_list(folder: Path) -> None:
    """How often a text's label is its group's commonest, and the same with the groups as labels."""
    print("| set | groups | largest class | purity | purity as labels |")

    def purity(members: list[np.ndarray]) -> float:
        right = sum(np.bincount(own, minlength=1).max() for own in members)
        return 100 * right / sum(map(len, members))

    for name in CHOSEN_ON:
        data, found = topics(folder, name), groups(folder, name, None, 20)
        labels = {group.name: group.keywords for group in found}
        given = component_of(labels).predict_texts(data.texts).argmax(axis=1)
        figures = [purity([data.gold]), purity([data.gold[group.documents] for group in found])]
        figures.append(purity([data.gold[given == label] for label in range(len(found))]))
        print_row(name, [str(len(found)), *figures], mean=False)


def speed(folder: Path) -> None:
    """Beside `train`, on distinct texts: each is the start of a news item, and random words."""
    print("| texts | CPU seconds | over train's | peak allocation, MB |")
    data, chance = topics(folder, "agnews"), random.Random(0)
    words = [word for text in data.texts for word in text.split()]
    jobs = (
        lambda texts: discover(texts, data.labels),
        lambda texts: train(texts, data.labels, processes=1, progress=False),
    )
    for job in jobs:
        job(data.texts[:200])
    for size in (2000, 100_000, 300_000):
        starts = (chance.choice(data.texts).split()[:15] for _ in range(size))
        texts = [" ".join(start + chance.choices(words, k=25)) for start in starts]
        seconds = []
        for job in jobs:
            started = time.process_time()
            job(texts)
            seconds.append(time.process_time() - started)
        tracemalloc.start()
        jobs[0](texts)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print_row(f"{size:,}", [seconds[0], seconds[0] / seconds[1], f"{peak:.0f}"], mean=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore", DatalessWarning)
    run_parts(withheld, complete, dirty, review, first_list, speed)
