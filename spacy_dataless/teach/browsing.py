"""The lists that a person looks through: labels, their texts, earlier answers and groups.

None shows a text of the audit's beside a guess, so that labels cannot be tuned to those texts.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.discovery import discover
from spacy_dataless.insight.rendering import excerpt
from spacy_dataless.labels import LabelSet
from spacy_dataless.teach.answers import is_reopened, said_in
from spacy_dataless.teach.session import Model, Session

_TEXTS_SHOWN, _ANSWERS_SHOWN, _EXCERPT_CHARACTERS = 8, 100, 240
_GROUPED_TEXTS, _TEXTS_OF_A_GROUP = 20_000, 3
_LEAST_DOUBT = 0.6


def label_list(session: Session) -> dict[str, Any]:
    with session.reading():
        found: dict[str, Any] = {"version": session.label_version, "labels": []}
        if (labels := session.labels) is None:
            return found | {"several": not session.settings.mode.exclusive_classes}
        choices, before = session.choices, session.before_change
        model = session.model if session.evaluation else None
        answers = Counter(
            name for entry in session.answers.entries.values() for name in said_in(entry) or ()
        )
    sizes, earlier = _sizes(model), _sizes(before)
    by_name = {label.name: label for label in labels.by_path.values()}
    for name in sorted(choices.names, key=lambda name: (name == labels.fallback, name.casefold())):
        label = by_name[name]
        words = replace(label, id=None).description
        found["labels"].append(
            {
                "name": name,
                # Without keywords, a label goes by its name, whatever that is changed to.
                "keywords": [] if words == [label.path[-1]] else words,
                "id": label.id,
                "answers": answers[name],
                "texts": None if model is None else sizes[name],
                "change": sizes[name] - earlier[name] if model and before else 0,
            }
        )
    return found | {"several": not choices.exclusive}


def label_texts(session: Session, name: str) -> dict[str, Any]:
    """The label's surest texts, and those that came and went with the last change of labels."""
    with session.reading():
        now, before = session.evaluation, session.before_change
    if now is None:
        return {"pending": True}
    earlier = {}
    if before is not None and before.evaluation is not None:
        pairs = zip(before.evaluation.shown, before.evaluation.shown_names, strict=True)
        earlier = {text: tuple(map(before.current_name, names)) for text, names in pairs}
    found: dict[str, Any] = {"typical": [], "came": [], "left": []}
    for row in np.argsort(-now.shown_confidence, kind="stable").tolist():
        text, names = now.shown[row], now.shown_names[row]
        had = earlier.get(text, names)
        if name in names or name in had:
            kind = "left" if name not in names else "typical" if name in had else "came"
            if len(found[kind]) < _TEXTS_SHOWN:
                other = names if kind == "left" else had
                found[kind].append({"text": excerpt(text, _EXCERPT_CHARACTERS), "labels": other})
    return found


def answer_list(
    session: Session, doubts: Mapping[int, tuple[float, Names]], search: str
) -> dict[str, Any]:
    """Doubted answers first, then the latest. An audit's are never doubted: correcting only those
    that the model disputes would flatter it."""
    with session.reading():
        entries, version = list(reversed(session.answers.entries.items())), session.version
    words, found = search.casefold().split(), []
    for question, entry in entries:
        said = said_in(entry)
        kind = "skipped" if said is None else " ".join(said) or "none of these"
        searched = f"{entry.texts[0]}\n{kind}\n{'audit' * question.is_audit}".casefold()
        if not all(word in searched for word in words):
            continue
        doubt, guess = (0, None) if question.is_audit else doubts.get(question.key, (0, None))
        is_doubted = doubt >= _LEAST_DOUBT and entry.answer is not None and guess != said
        row = {
            "id": str(question),
            "audit": question.is_audit,
            "text": entry.texts[0],
            "labels": said,
            "reopened": is_reopened(entry),
            "guess": guess if is_doubted else None,
        }
        found.append((-doubt * is_doubted, row))
    found.sort(key=lambda pair: pair[0])
    rows = [row for _, row in found[:_ANSWERS_SHOWN]]
    for row in rows:
        row["text"] = _around(str(row["text"]), words)
    return {"answers": rows, "total": len(found), "version": version}


def missing_groups(session: Session, labels: LabelSet | None) -> dict[str, Any]:
    with session.lock:
        held_out = frozenset(session.answers.audited())
    texts = session.texts.unreserved_sample(_GROUPED_TEXTS, held_out)
    if not texts:
        raise DatalessError("There are too few texts to find groups in.")
    groups = [
        {
            "name": group.name,
            "keywords": group.keywords,
            "concepts": group.concepts,
            "confident": group.confident,
            "share": len(group.documents) / len(texts),
            "texts": _excerpts(texts[n] for n in group.documents[:_TEXTS_OF_A_GROUP]),
        }
        for group in discover(texts, session.settings.labels_only(labels))
    ]
    return {"groups": groups}


def _sizes(model: Model | None) -> Counter[str]:
    sizes: Counter[str] = Counter()
    if model is not None and model.evaluation is not None:
        for name, size in model.evaluation.sizes().items():
            sizes[model.current_name(name)] += size
    return sizes


def _excerpts(texts: Iterable[str]) -> list[str]:
    return [excerpt(text, _EXCERPT_CHARACTERS) for text in texts]


def _around(text: str, words: list[str]) -> str:
    """An excerpt that shows why the text was found."""
    place = text.casefold().find(words[0]) if words else -1
    if place < _EXCERPT_CHARACTERS * 3 // 4:
        return excerpt(text, _EXCERPT_CHARACTERS)
    return "…" + excerpt(text[place - _EXCERPT_CHARACTERS // 4 :], _EXCERPT_CHARACTERS)
