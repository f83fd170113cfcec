"""What every oracle has."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from spacy_dataless.answers.choices import Choices

# About a thousand tokens, which fit the smallest contexts, and bound the price of a question.
_LONGEST_EXCERPT = 4000


class Oracle(ABC):
    """No subclass is a dataclass: spaCy would turn one into a dict on its way to `initialize`."""

    name: str  # Who gave an answer, in the answers file. Never an address or a key.
    batch_size = 32  # The most texts in one call, and so the most answers that a crash can cost.

    @abstractmethod
    def replies(self, texts: Sequence[str], choices: Choices) -> Iterable[Any]:
        """One reply for each text, in order. An iterator's replies are saved one by one."""


class ConcurrentOracle(Oracle):
    """One that works on several texts at once."""

    @abstractmethod
    def arrivals(
        self, texts: Sequence[str], choices: Choices, in_order: bool
    ) -> Generator[tuple[int, Any], None, None]:
        """Each text's position with its reply. Closing it cancels the work under way."""

    def replies(self, texts: Sequence[str], choices: Choices) -> Iterable[Any]:
        return (reply for _, reply in self.arrivals(texts, choices, in_order=True))


def excerpt(text: str) -> str:
    """As much of a text as a language model is shown, without half emojis, which break it."""
    return text[:_LONGEST_EXCERPT].encode(errors="replace").decode()
