"""Oracles: whoever says which labels a text has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language

from spacy_dataless.answers.choices import Choices
from spacy_dataless.errors import DatalessError


class Oracle(ABC):
    """No subclass is a dataclass: spaCy would turn one into a dict on its way to `initialize`."""

    name: str  # Who gave an answer, in the answers file. Never an address or a key.
    batch_size = 32  # The most texts in one call, and so the most answers that a crash can cost.

    @abstractmethod
    def replies(self, texts: Sequence[str], choices: Choices) -> Iterable[Any]:
        """One reply for each text, in order. An iterator's replies are saved one by one."""


OracleLike = Oracle | Language | Callable[[list[str]], Iterable[Any]]


class FunctionOracle(Oracle):
    def __init__(self, function: Callable[[list[str]], Iterable[Any]], name: str | None = None):
        self._function = function
        self.name = name or str(getattr(function, "__name__", type(function).__name__))

    def replies(self, texts: Sequence[str], choices: Choices) -> Iterable[Any]:
        replies = self._function(list(texts))
        if not isinstance(replies, Iterable) or isinstance(replies, str | bytes | Mapping):
            raise DatalessError(
                f"The oracle {self.name!r} returned {replies!r:.80}. It is given a list of texts, "
                "and must return a list with one answer for each."
            )
        return replies


class PipelineOracle(Oracle):
    """A spaCy pipeline that sets `doc.cats`."""

    def __init__(self, nlp: Language, name: str | None = None) -> None:
        self._nlp = nlp
        self.name = name or f"spacy:{nlp.meta['lang']}_{nlp.meta['name']}"

    def replies(self, texts: Sequence[str], choices: Choices) -> Iterator[Any]:
        # Not `pipe`, which holds a batch back, and drops a text if an error handler swallows it.
        for text in texts:
            yield dict(self._nlp(text[: self._nlp.max_length]).cats)


def as_oracle(given: OracleLike) -> Oracle:
    """The oracle that an `oracle` argument or setting stands for."""
    if isinstance(given, Oracle):
        return given
    if isinstance(given, Language):
        return PipelineOracle(given)
    if callable(given):
        return FunctionOracle(given)
    raise DatalessError(
        f"The oracle is a {type(given).__name__}. Give a function from a list of texts to a list "
        "of answers, or a spaCy pipeline that sets doc.cats."
    )
