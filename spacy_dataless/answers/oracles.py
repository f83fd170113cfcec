"""Oracles: whoever says which labels a text has."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from spacy_dataless.answers.base import Oracle
from spacy_dataless.answers.chat import ChatOracle
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.zero_shot import TASK, TEMPLATE, ZeroShotOracle
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.storage.pipelines import load_pipeline

OracleLike = Oracle | Language | str | Callable[[list[str]], Iterable[Any]]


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
        if not nlp.pipe_names:
            raise DatalessError("The oracle is a blank pipeline. Give one that sets doc.cats.")
        self._nlp = nlp
        self.name = name or f"spacy:{nlp.meta['lang']}_{nlp.meta['name']}"

    def replies(self, texts: Sequence[str], choices: Choices) -> Iterator[Any]:
        has_answered = False
        # Not `pipe`, which holds a batch back, and drops a text if an error handler swallows it.
        for text in texts:
            cats = dict(self._nlp(text[: self._nlp.max_length]).cats)
            has_answered = has_answered or bool(cats)
            yield cats
        if not has_answered:
            warnings.warn(
                f"The oracle {self.name!r} left doc.cats empty for a whole batch of texts, which "
                "count as passes. Check that the pipeline has a text classifier.",
                DatalessWarning,
                stacklevel=1,
            )


def as_oracle(given: OracleLike) -> Oracle:
    """The oracle that an `oracle` argument or setting stands for."""
    if isinstance(given, Oracle):
        return given
    if isinstance(given, str):
        return named_oracle(given)
    if isinstance(given, Language):
        return PipelineOracle(given)
    if getattr(given, "task", None) == TASK:
        return ZeroShotOracle(given)
    if callable(given) and not isinstance(given, Pipe):
        return FunctionOracle(given)
    raise DatalessError(
        f"The oracle is a {type(given).__name__}. Give a function from a list of texts to a list "
        'of answers, a spaCy pipeline that sets doc.cats, or a name such as "zero-shot:MODEL".'
    )


def named_oracle(name: str, url: str | None = None, prompt: str | None = None) -> Oracle:
    """The kind is always spelled out, since one name could be a folder, a hub model or an LLM."""
    kind, _, target = name.partition(":")
    if target and kind == "chat":
        return ChatOracle(target, url, instructions=prompt or "")
    if target and kind == "zero-shot":
        return ZeroShotOracle(target, prompt or TEMPLATE)
    if target and kind == "spacy":
        return PipelineOracle(load_pipeline(target), f"spacy:{Path(target).name}")
    # The name is not repeated, as it may be an address with a key in it.
    raise DatalessError(
        "Say which kind of oracle is meant: chat:MODEL, zero-shot:MODEL, spacy:PIPELINE, or on "
        "the command line python:FILE.py:FUNCTION. A chat endpoint's address goes in --oracle-url."
    )
