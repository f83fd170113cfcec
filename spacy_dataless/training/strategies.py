"""Strategies: named settings of the one training path."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial

from spacy_dataless.errors import DatalessError
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.training.schedules import FixedCounts, GrowingShare, Schedule, Threshold

VIEWS = ("words", "concepts")
DEFAULT_ROUNDS = 18
MAX_ROUNDS = 1000


@dataclass(frozen=True)
class Descent:
    """In place of a schedule: minimise one objective, with these weights on E3 and E4."""

    c3: float
    c4: float


@dataclass(frozen=True)
class Rote:
    """In place of a schedule: spread the examples' labels through recurring values."""


class Strategy:
    """Not a dataclass, which spaCy's check of [initialize] would turn into a dict."""

    def __init__(
        self,
        name: str,
        views: tuple[str, ...],
        schedule: Schedule | Descent | Rote,
        rounds: int,
        teacher_weight: float,  # 1 is the usual; with 0, only label texts and examples start it.
        fields: tuple[str, ...] = (TEXT,),
    ) -> None:
        if not views or not set(views) <= set(VIEWS):
            raise DatalessError(f'A view is "words" or "concepts", not {views!r}.')
        if not isinstance(rounds, int) or not 1 <= rounds <= MAX_ROUNDS:
            raise DatalessError(f"rounds must be from 1 to {MAX_ROUNDS}, not {rounds!r}.")
        _require_weight("teacher_weight", teacher_weight)
        self.name, self.views, self.fields = name, views, fields
        self.schedule, self.rounds, self.teacher_weight = schedule, rounds, teacher_weight
        self.corrects = False  # Whether examples correct the result, or join in the rounds.


def co_training(
    rounds: int = DEFAULT_ROUNDS,
    confidence: float | None = None,
    agreement: bool = True,
    teacher_weight: float = 1.0,
) -> Strategy:
    """Words and concepts teach each other. `confidence` selects the published rule."""
    return Strategy("co-training", VIEWS, _schedule(confidence, agreement), rounds, teacher_weight)


def correction(rounds: int = DEFAULT_ROUNDS, views: Sequence[str] | None = None) -> Strategy:
    """Co-training on the texts alone, which the examples then correct."""
    strategy = Strategy("co-training", VIEWS, GrowingShare(), rounds, 1.0, _fields(views))
    strategy.corrects = True
    return strategy


def bootstrap(
    view: str = "words",
    rounds: int = DEFAULT_ROUNDS,
    confidence: float | None = None,
    teacher_weight: float = 1.0,
) -> Strategy:
    """One view teaches itself. `confidence` selects the published rule."""
    return Strategy("bootstrap", (view,), _schedule(confidence, False), rounds, teacher_weight)


def natural_views(
    views: Sequence[str], rounds: int = DEFAULT_ROUNDS, teacher_weight: float = 1.0
) -> Strategy:
    """Parts of a document teach each other: fields, span groups or Doc extensions."""
    return Strategy("co-training", VIEWS, GrowingShare(), rounds, teacher_weight, _fields(views))


def blum_mitchell(
    views: Sequence[str] | None = None,
    added: Mapping[str, int] | None = None,
    rounds: int = 30,
    teacher_weight: float = 1.0,
) -> Strategy:
    """Each round, each view adds its most confident documents: for each label, `added` many."""
    if added is not None and not (
        isinstance(added, Mapping) and all(isinstance(n, int) and n > 0 for n in added.values())
    ):
        raise DatalessError(
            f'added must give each label a count of 1 or more, as in {{"a": 1, "b": 3}}, '
            f"not {added!r}."
        )
    schedule = FixedCounts(dict(added or {}))
    return Strategy("blum-mitchell", VIEWS, schedule, rounds, teacher_weight, _fields(views))


def gradient(
    views: Sequence[str] | None = None, c3: float = 150.0, c4: float = 1000.0, rounds: int = 100
) -> Strategy:
    """Minimise E1 + E2 + c3 E3 + c4 E4, in at most `rounds` steps."""
    _require_weight("c3", c3)
    _require_weight("c4", c4)
    return Strategy("gradient", VIEWS, Descent(c3, c4), rounds, 1.0, _fields(views))


def rote(views: Sequence[str] | None = None) -> Strategy:
    """Documents that share their value in either of two views share their label."""
    return Strategy("rote", ("words",), Rote(), 1, 0.0, _fields(views))


NAMED: dict[str, Callable[..., Strategy]] = {
    "correction": correction,
    "co-training": co_training,
    "bootstrap-words": partial(bootstrap, "words"),
    "bootstrap-concepts": partial(bootstrap, "concepts"),
    "blum-mitchell": blum_mitchell,
    "gradient": gradient,
    "rote": rote,
}


def as_strategy(setting: Strategy | str | None, views: Sequence[str] | None = None) -> Strategy:
    if views is not None:
        strategy = copy(as_strategy(setting))
        strategy.fields = _fields(views)
        return strategy
    if isinstance(setting, Strategy):
        return setting
    name = "correction" if setting is None else setting
    if not isinstance(name, str) or name not in NAMED:
        raise DatalessError(f"There is no strategy {setting!r}. Choose from: {', '.join(NAMED)}.")
    return NAMED[name]()


def _fields(views: Sequence[str] | None) -> tuple[str, ...]:
    if views is None:
        return (TEXT,)
    is_list = isinstance(views, list | tuple) and all(isinstance(v, str) and v for v in views)
    if not is_list or len(views) < 2 or len(set(views)) < len(views):
        raise DatalessError(
            f'Name two or more different views, such as "title" and "text", not {views!r}.'
        )
    return tuple(views)


def _require_weight(name: str, weight: float) -> None:
    if not isinstance(weight, int | float) or not 0 <= weight < float("inf"):
        raise DatalessError(f"{name} must be 0 or more, not {weight!r}.")


def _schedule(confidence: float | None, agreement: bool) -> Schedule:
    if confidence is None:
        return GrowingShare()
    if not isinstance(confidence, int | float) or not 0 < confidence < 1:
        raise DatalessError(f"confidence must be between 0 and 1, such as 0.9, not {confidence!r}.")
    return Threshold(float(confidence), agreement)
