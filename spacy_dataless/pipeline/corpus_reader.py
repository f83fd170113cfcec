"""`spacy_dataless.Corpus.v1`: any corpus that the commands read, as a spaCy reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.gold import gold_cats, gold_labels


class CorpusReader:
    """Not a dataclass: spaCy would turn one into a dict on its way to `initialize`."""

    def __init__(self, path: str | Path | None, text_column: str | list[str] | None) -> None:
        self.path, self.text_column = path, text_column

    def open(self) -> Corpus:
        if self.path is None:
            raise DatalessError(
                "The corpus has no path. Set it in the config, or on the command line, "
                "as in --paths.unlabelled texts.spacy."
            )
        return Corpus(self.path, text_column=self.text_column)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """For spaCy's own use, as under [corpora]. The trainer opens the corpus instead."""
        corpus = self.open()
        held = None if corpus.repeatable else list(corpus.batches())
        names = _label_names(held or corpus.batches(), nlp)
        for batch in corpus.batches() if held is None else held:
            rows = zip(batch.texts, gold_labels(batch), gold_cats(batch), strict=True)
            for text, labels, cats in rows:
                if cats is None:
                    cats = {} if labels is None else _as_cats(labels, names)
                yield Example.from_dict(nlp.make_doc(text), {"cats": cats})


def _label_names(batches: Iterable[Batch], nlp: Language) -> list[str]:
    """The corpus's gold labels, and the rest of each classifier's that shares one of them."""
    gold = {name for batch in batches for row in gold_labels(batch) for name in row or ()}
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
