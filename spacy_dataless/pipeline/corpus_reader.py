"""`spacy_dataless.Corpus.v1`: any corpus that the commands read, as a spaCy reader."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.gold import gold_labels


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
        for batch in self.open().batches():
            for text, labels in zip(batch.texts, gold_labels(batch), strict=True):
                cats = dict.fromkeys(labels or (), 1.0)
                yield Example.from_dict(nlp.make_doc(text), {"cats": cats})


def as_source(setting: Any, nlp: Language | None) -> Any:
    """What a `corpus` or `examples` setting holds, as the trainer reads it."""
    if isinstance(setting, CorpusReader):
        return setting.open()
    return setting(nlp) if callable(setting) else setting
