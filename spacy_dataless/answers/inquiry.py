"""Training's side of an oracle: earlier answers, what is left of the budget, and the rows' ids."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from spacy_dataless.answers.asking import DEFAULT_BUDGET, ask
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.identified_corpus import IdentifiedCorpus
from spacy_dataless.answers.log import AnswerLog
from spacy_dataless.answers.oracles import OracleLike, as_oracle
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import Source
from spacy_dataless.io.gold import AUDIT
from spacy_dataless.training.documents import Inquiry, Labelled, Question
from spacy_dataless.training.placement import as_stored
from spacy_dataless.training.trainer import TrainingRequest


def with_answers(
    request: TrainingRequest,
    oracle: OracleLike | None,
    budget: int | None,
    answers: str | Path | None,
) -> TrainingRequest:
    """The request with the file's answers among its examples, and the oracle to ask for more."""
    _check(request.corpus, oracle, budget, answers)
    log = AnswerLog(answers, request.strategy.fields)
    asked = {
        entry.texts: entry for entry in log.entries if entry.purpose != AUDIT and not entry.failed
    }
    # The user's own examples outrank an oracle's, and the file may be among them already.
    given = {example.texts for example in request.examples}
    earlier = (entry.example for texts, entry in asked.items() if texts not in given)
    request = replace(request, examples=[*request.examples, *filter(None, earlier)])
    left = (DEFAULT_BUDGET if budget is None else int(budget)) - len(asked)
    if oracle is None or request.corpus is None or left <= 0:
        return request
    answering, choices = as_oracle(oracle), Choices(request.labels, request.mode)
    log.require_writable()
    corpus = IdentifiedCorpus(request.corpus, log.fields)

    def ask_oracle(questions: Sequence[Question]) -> list[Labelled | None]:
        entries = ask(answering, list(map(corpus.item, questions)), choices, log)
        return [entry.example for entry in entries]

    held_out = {entry.texts for entry in log.entries if entry.purpose == AUDIT}
    passed = set(map(as_stored, held_out.union(given, asked)))
    return replace(request, corpus=corpus, inquiry=Inquiry(ask_oracle, left, passed))


def _check(corpus: Source | None, oracle: Any, budget: Any, answers: str | Path | None) -> None:
    if budget is not None:
        if oracle is None:
            raise DatalessError("A budget is for an oracle. Give one, or leave the budget out.")
        if isinstance(budget, bool) or not isinstance(budget, Integral) or int(budget) < 0:
            raise DatalessError(
                f"The budget is the most texts to ask about, such as 300, not {budget!r:.40}."
            )
    if oracle is not None and corpus is None:
        raise DatalessError("An oracle is asked about the texts of a corpus. Give one.")
    if answers is None:
        return
    path = Path(answers).expanduser()
    if oracle is None and not path.exists():
        raise DatalessError(f"There is no answers file {path}. Check the path, or give an oracle.")
    files = Corpus(fspath(corpus)) if isinstance(corpus, str | PathLike) else corpus
    if oracle is not None and isinstance(files, Corpus) and files.includes(path):
        raise DatalessError(
            f"Writing answers to {path} would change the corpus. Name a file outside it "
            "(--answers, or answers in Python and configs)."
        )
