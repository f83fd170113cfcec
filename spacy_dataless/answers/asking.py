"""Putting questions to an oracle, so that no answer is lost and none is paid for twice."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import closing, suppress
from typing import Any

from spacy_dataless.answers.base import ConcurrentOracle, Oracle
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.log import AnswerLog, Entry, Item
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.gold import AUDIT
from spacy_dataless.progress import progress_bar

DEFAULT_BUDGET = 100


def ask(
    oracle: Oracle,
    items: Sequence[Item],
    choices: Choices,
    log: AnswerLog,
    purpose: str | None = None,
) -> list[Entry]:
    """Each item's entry in the log. The oracle sees only texts that have none for this purpose."""
    earlier = [entry for entry in log.entries if entry.purpose == purpose]
    known = {entry.texts: entry for entry in earlier if not entry.failed}
    unread = {entry.texts: entry.row for entry in earlier if entry.failed and "reply" in entry.row}
    waiting = {item.texts: item for item in items if item.texts not in known}
    if waiting:
        log.require_writable()
    for texts in [texts for texts in waiting if texts in unread]:
        with suppress(DatalessError):  # The label set may have been corrected since.
            answer = choices.read(unread[texts]["reply"], waiting[texts].place, purpose == AUDIT)
            known[texts] = log.append(waiting.pop(texts), answer, unread[texts]["oracle"], purpose)
    new = list(waiting.values())
    with progress_bar("Asking", unit="texts", total=len(new)) as bar:
        for start in range(0, len(new), oracle.batch_size):
            batch = new[start : start + oracle.batch_size]
            for entry in _ask_batch(oracle, batch, choices, log, purpose):
                known[entry.texts] = entry
                bar.update()
    return [known[item.texts] for item in items]


def _ask_batch(
    oracle: Oracle, items: Sequence[Item], choices: Choices, log: AnswerLog, purpose: str | None
) -> Iterator[Entry]:
    problems, count = list[str](), 0

    def keep_unread(item: Item, error: str, **replies: Any) -> None:
        extra = {**item.extra, "error": error, **replies}
        log.append(item._replace(extra=extra), None, oracle.name, purpose)

    def keep(arrivals: Iterable[tuple[int, Any]]) -> Iterator[Entry]:
        nonlocal count
        for position, reply in arrivals:
            count += 1
            item = items[position]
            try:
                answer = choices.read(reply, item.place, purpose == AUDIT)
            except DatalessError as error:
                problems.append(str(error))
                keep_unread(item, "not a valid answer", reply=reply)
            else:
                yield log.append(item, answer, oracle.name, purpose)

    texts = ["\n".join(filter(None, item.texts)) for item in items]
    if isinstance(oracle, ConcurrentOracle):
        # An audit that stops must leave no gap, or its answers are no random sample.
        with closing(oracle.arrivals(texts, choices, in_order=purpose == AUDIT)) as arrivals:
            yield from keep(arrivals)
    elif isinstance(replies := oracle.replies(texts, choices), Sized) and len(replies) != len(
        items
    ):
        # Nothing says which reply belongs to which text, so each row gets them all.
        count, replies = len(replies), list(replies)
        for item in items:
            keep_unread(item, "wrong number of answers", replies=replies)
    else:
        stream = iter(replies)
        yield from keep(zip(range(len(items)), stream, strict=False))
        count += any(True for _ in stream)
    if count != len(items):
        problems = [
            f"It gave too {'few' if count < len(items) else 'many'} answers for {len(items)} "
            "texts. Have it give one for each text, in order, with None to pass."
        ]
    if problems:
        kept = "" if log.path is None else f" All its replies are kept in {log.path}."
        raise DatalessError(f"Cannot use the oracle {oracle.name!r}. {problems[0]}{kept}")
