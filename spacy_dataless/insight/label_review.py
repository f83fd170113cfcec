"""A review of a label set: what is wrong with it, and what could be added."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from spacy_dataless.insight import keywords, meaning
from spacy_dataless.insight.rendering import excerpt
from spacy_dataless.insight.subject import is_named_by_examples, knowledge_of, untrained_classifier
from spacy_dataless.insight.survey import Survey, require_surveyable
from spacy_dataless.io.documents import Source
from spacy_dataless.io.label_files import write_label_file
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.pipeline.base import Categorizer

_CONCEPTS, _WORDS, _CANDIDATES = 5, 10, 40
_PROBLEMS_SHOWN = 30


@dataclass(frozen=True)
class LabelNotes:
    """On one label that texts are scored against. Without a corpus, the last two are None."""

    name: str
    concepts: list[str]
    words: list[str]
    unknown_words: list[str]
    index_keywords: list[str]
    corpus_keywords: list[str] | None
    documents: int | None


class MissingLabel(NamedTuple):
    name: str
    keywords: list[str]
    share: float  # Of the distinct texts.


@dataclass(frozen=True, repr=False)
class LabelReview:
    labels: dict[str, LabelNotes]
    twins: list[meaning.Twins]
    unused: list[str]  # The labels that attract no document.
    # The labels with the keywords from the corpus. Unpruned, the index's would lower accuracy.
    suggested: dict[str, list[str]]
    missing: list[MissingLabel]

    def write(self, path: str | Path, *, force: bool = False) -> None:
        """Save `suggested` as a labels file."""
        write_label_file(path, self.suggested, force)

    def to_json(self) -> dict[str, Any]:
        return {
            "labels": [asdict(notes) for notes in self.labels.values()],
            "twins": [pair._asdict() for pair in self.twins],
            "unused": self.unused,
            "missing": [label._asdict() for label in self.missing],
            "suggested": self.suggested,
        }

    def __repr__(self) -> str:
        blocks = []
        for notes in self.labels.values():
            size = "" if notes.documents is None else f" ({notes.documents:,} documents)"
            lists = {
                "concepts": "; ".join(notes.concepts),
                "words": ", ".join(notes.words),
                "unknown words": ", ".join(notes.unknown_words),
                "add from index": ", ".join(notes.index_keywords),
                "add from corpus": ", ".join(notes.corpus_keywords or ()),
            }
            lines = [f"  {key:<16} {excerpt(items, 400)}" for key, items in lists.items() if items]
            blocks.append("\n".join([excerpt(notes.name, 200) + size, *lines]))
        unknown = [notes for notes in self.labels.values() if notes.unknown_words]
        problems = {
            "Unknown to the index, so only the very word matches. Add a description:": [
                f"{', '.join(notes.unknown_words)} (in {notes.name})" for notes in unknown
            ],
            "Near twins. Merge them, or give each its own keywords:": [
                f"{first} and {second} ({similarity:.2f})"
                for first, second, similarity in self.twins
            ],
            "These attract no document. Reword or drop them:": self.unused,
            "Many texts fit no label. `discover` shows them, and makes them one:": [
                f"{name} ({share:.0%} of the texts): {', '.join(words)}"
                for name, words, share in self.missing
            ],
        }
        for heading, items in problems.items():
            lines = [f"  {excerpt(item, 200)}" for item in items[:_PROBLEMS_SHOWN]]
            if len(items) > _PROBLEMS_SHOWN:
                lines.append(f"  and {len(items) - _PROBLEMS_SHOWN:,} more")
            blocks += ["\n".join([heading, *lines])] if lines else []
        return "\n\n".join(blocks)


def review(component: Categorizer, corpus: Source | None) -> LabelReview:
    classifier, index = component.classifier, component.concept_index
    require_surveyable(classifier.labels)
    survey = None if corpus is None else Survey(classifier, corpus, with_gold=False)
    labels, untrained = classifier.labels, untrained_classifier(component)
    table = untrained.tables[TEXT]
    profiles = meaning.word_profiles(table, index)
    nearest = meaning.top_columns(profiles, _CANDIDATES)
    from_index = keywords.index_keywords(labels, table, nearest, index)
    from_corpus, missing = _from_corpus(component, untrained, survey) if survey else ({}, [])
    words = meaning.term_words(table, index, labels, {t for own in nearest for t in own[:_WORDS]})
    concepts = meaning.concept_titles(labels, index, _CONCEPTS)
    unknown = meaning.unknown_words(labels, index)
    notes = {
        label.name: LabelNotes(
            label.name,
            concepts[place],
            [words[term] for term in nearest[place][:_WORDS]],
            unknown[place],
            list(from_index.get(label.name, ())),
            list(from_corpus.get(label.name, ())) if survey else None,
            survey.sizes[place] if survey else None,
        )
        for place, label in enumerate(labels.classes)
    }
    return LabelReview(
        {name: notes[name] for name in labels.names if name in notes},
        meaning.near_twins(labels.class_names, profiles),
        [name for name, label in notes.items() if label.documents == 0],
        keywords.with_keywords(labels, from_corpus),
        missing,
    )


def _from_corpus(
    component: Categorizer, untrained: Classifier, survey: Survey
) -> tuple[keywords.Keywords, list[MissingLabel]]:
    # Without a corpus, importing the means to train would take a good part of the time.
    from spacy_dataless.insight.corpus_keywords import corpus_keywords
    from spacy_dataless.insight.discovery.clustering import cluster
    from spacy_dataless.insight.discovery.run import MOST_GROUPS, find_groups

    knowledge = knowledge_of(component)
    corpus = cluster(survey.sample.texts, knowledge) if any(survey.sizes) else None
    if corpus is None:
        return {}, []
    judge = component.classifier if is_named_by_examples(component) else untrained
    groups = find_groups(corpus, judge, knowledge.index, MOST_GROUPS)
    missing = [MissingLabel(own.name, own.keywords, own.share) for own in groups if own.confident]
    if untrained.labels.is_large:  # Each trial of a keyword would score every label on every text.
        return {}, missing
    theirs = {label.name: label.keywords for label in missing}
    found = corpus_keywords(untrained, knowledge, corpus.words, survey.sizes, theirs)
    return found, missing
