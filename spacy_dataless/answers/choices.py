"""What an oracle may answer, and the one form that its replies are put in."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.gold import GOLD_THRESHOLD
from spacy_dataless.io.label_cells import label_name
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode

_FORMS = "An answer is a label, a list of labels, a dict of scores from 0 to 1, or None to pass."


class Answer(NamedTuple):
    labels: tuple[str, ...]  # Empty if none fits.
    scores: Mapping[str, float] | None = None  # The oracle's own, if it gave scores.


@dataclass(frozen=True)
class Choices:
    """The labels to choose from, and how many of them a text can have."""

    labels: LabelSet
    mode: Mode

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels.leaf_names

    @cached_property
    def exclusive(self) -> bool:
        return self.mode.for_labels(self.labels).exclusive_classes

    @cached_property
    def may_be_none(self) -> bool:
        """Whether a text can have none of the classes."""
        return self.mode.for_labels(self.labels).may_reject

    def read(self, reply: Any, place: str, for_audit: bool = False) -> Answer | None:
        """A reply with its labels as the label set spells them. None passes.

        For an audit, "none fits" is an answer even if the model must give a label, which is then
        wrong; and scores that tie name no label to judge the model by.
        """
        if hasattr(reply, "tolist") and not hasattr(reply, "items"):
            reply = reply.tolist()
        if isinstance(reply, Mapping):
            return self._from_scores(reply, place, for_audit) if reply else None
        several = isinstance(reply, list | tuple | set | frozenset)
        items = reply if several else [reply]
        if not all(isinstance(item, str | Real | None) for item in items):
            raise DatalessError(f"{place}: the oracle gave {reply!r:.80}. {_FORMS}")
        names = list(filter(None, map(label_name, items)))
        if not names:
            return Answer(()) if several and (self.may_be_none or for_audit) else None
        return self._from_names({self.labels.resolve(name, place) for name in names}, place)

    def _from_names(self, given: set[str], place: str) -> Answer:
        chosen = [label for label in self.labels.classes if label.name in given]
        implied = {each.name for label in chosen for each in self.labels.lineage(label)}
        if parents := given - implied - {self.labels.fallback}:
            raise DatalessError(
                f"{place}: {min(parents)!r} has labels under it. Give one of those."
            )
        if self.exclusive and len(chosen) > 1:
            raise DatalessError(
                f"{place}: the oracle gave {len(chosen)} labels, but classes are exclusive. Have "
                "it give one label or a dict of scores, or set exclusive_classes to false."
            )
        return Answer(tuple(label.name for label in chosen) or tuple(given))

    def _from_scores(self, reply: Mapping[Any, Any], place: str, for_audit: bool) -> Answer | None:
        given = {}
        for name, score in reply.items():
            score = score.tolist() if hasattr(score, "tolist") else score
            # Single precision can round a probability to just over 1.
            if not isinstance(score, Real) or not 0 <= float(score) <= 1 + 1e-5:
                raise DatalessError(f"{place}: the score of {name!r} is {score!r:.40}. {_FORMS}")
            given[self.labels.resolve(str(name), place)] = min(float(score), 1.0)
        # A parent's score only repeats its children's.
        scores = {name: given[name] for name in self.names if name in given}
        if not scores:
            return self._from_names(set(given), place)
        if not self.exclusive:
            return Answer(tuple(name for name in scores if scores[name] >= GOLD_THRESHOLD), scores)
        best = max(scores, key=scores.__getitem__)
        if self.may_be_none and scores[best] < 1 - sum(scores.values()):
            return Answer((), scores)
        is_undecided = for_audit and list(scores.values()).count(scores[best]) > 1
        return Answer((best,), scores) if scores[best] and not is_undecided else None
