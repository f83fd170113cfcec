"""`spacy_dataless.Corpus.v1`: any corpus that the commands read, as a spaCy reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.corpus import Corpus, Names
from spacy_dataless.io.gold import gold_cats, gold_labels
from spacy_dataless.labels import LabelSet
from spacy_dataless.pipeline.base import Categorizer


class CorpusReader:
    """Not a dataclass: spaCy would turn one into a dict on its way to `initialize`."""

    def __init__(
        self, path: str | Path | None, text_column: Names, label_column: Names = None
    ) -> None:
        self.path, self.text_column, self.label_column = path, text_column, label_column

    def open(self) -> Corpus:
        if self.path is None:
            raise DatalessError(
                "The corpus has no path. Set it in the config, or on the command line, "
                "as in --paths.unlabelled texts.spacy."
            )
        return Corpus(self.path, text_column=self.text_column, label_column=self.label_column)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """For spaCy's own use, as under [corpora]. The trainer opens the corpus instead."""
        corpus = self.open()
        held = None if corpus.repeatable else list(corpus.batches())
        known = _label_set(nlp)
        names = _label_names(held or corpus.batches(), nlp, known)
        for batch in corpus.batches() if held is None else held:
            rows = zip(batch.texts, _spelled(batch, known), gold_cats(batch, known), strict=True)
            for text, labels, cats in rows:
                if cats is None:
                    cats = {} if labels is None else _as_cats(labels, names)
                yield Example.from_dict(nlp.make_doc(text), {"cats": cats})


def _label_set(nlp: Language) -> LabelSet | None:
    """That of the pipeline's one classifier, by which gold can be an id or a label's own column."""
    found = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Categorizer) and pipe.labels]
    return found[0].classifier.labels if len(found) == len(nlp.pipe_labels) == 1 else None


def _spelled(batch: Batch, known: LabelSet | None) -> list[list[str] | None]:
    return [
        None if row is None else [(known and known.find(name)) or name for name in row]
        for row in gold_labels(batch, known)
    ]


def _label_names(batches: Iterable[Batch], nlp: Language, known: LabelSet | None) -> list[str]:
    """The corpus's gold labels, and the rest of each classifier's that shares one of them."""
    gold = {name for batch in batches for row in _spelled(batch, known) for name in row or ()}
    shared = (labels for labels in nlp.pipe_labels.values() if not gold.isdisjoint(labels))
    return sorted(gold.union(*shared))


def _as_cats(labels: Sequence[str], names: Sequence[str]) -> dict[str, float]:
    """A row that lists its labels lacks the others, their parents aside."""
    # To spaCy a missing label is unknown, and giving it would not count as a mistake.
    return {
        name: float(name in labels)
        for name in names
        if name in labels or not any(label.startswith(f"{name} > ") for label in labels)
    }


def as_source(setting: Any, nlp: Language | None) -> Any:
    """What a `corpus` or `examples` setting holds, as the trainer reads it."""
    if isinstance(setting, CorpusReader):
        return setting.open()
    return _read_privately(setting, nlp) if callable(setting) else setting


def _read_privately(reader: Callable[..., Iterable[Any]], nlp: Language | None) -> Iterator[Any]:
    """spaCy's readers make Docs, whose every word would stay in the pipeline's saved strings."""
    with nullcontext() if nlp is None else nlp.memory_zone():
        yield from reader(nlp)
