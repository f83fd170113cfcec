"""What the rows of Prodigy and of Label Studio say about their texts."""

import unicodedata
import warnings
from collections import Counter
from typing import Any

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.label_cells import Names, cell_names
from spacy_dataless.io.nested import value_at
from spacy_dataless.io.values import to_cell

# All of a row's labels; or scores for some, which leave the others unknown; or nothing.
Gold = Names | dict[str, float] | None

_ANSWERS = ("accept", "reject", "ignore")


def is_prodigy(batch: Batch) -> bool:
    """An `answer` of other words is the user's own, as in questions and answers."""
    if not batch.has_column("answer") or not any(map(batch.has_column, ("label", "accept"))):
        return False
    answers = set(map(_answer, batch.column("answer"))) - {""}
    if not answers:
        return batch.has_column("_input_hash")
    return not answers.isdisjoint(_ANSWERS) and len(answers) <= 2 * len(_ANSWERS)


def _answer(cell: Any) -> str:
    return unicodedata.normalize("NFKC", to_cell(cell)).strip(" .").casefold()


def prodigy_gold(answer: Any, label: Any, chosen: Any) -> Gold:
    """A rejection rules out the labels that were shown as chosen, and says no more."""
    if (answer := _answer(answer)) not in ("", *_ANSWERS):
        raise DatalessError(
            f"the answer is {answer[:60]!r}, where Prodigy has accept, reject or ignore. Correct "
            "it; or, if the answers do not judge the labels, name those with --label-column."
        )
    names = cell_names(chosen, several=True)
    if names is not None and answer == "accept":
        return names
    if names is None:
        names = cell_names(label, several=False, is_label=bool)
    if not names or answer not in ("accept", "reject"):
        return None
    return dict.fromkeys(names, float(answer == "accept"))


def is_label_studio(batch: Batch) -> bool:
    return "data" in batch.fields and not {"annotations", "completions"}.isdisjoint(batch.fields)


def label_studio_gold(batch: Batch) -> list[Gold]:
    """Of several annotations, those marked as ground truth count, or else the majority."""
    tasks = [_annotations(row.get("annotations") or row.get("completions")) for row in batch.rows]
    questions = list(dict.fromkeys(name for task in tasks for own in task for name in own))
    named = [own for own in questions if any(same_name(own, n) for n in batch.label_columns)]
    if not named and len(questions) > (not batch.label_columns):
        raise DatalessError(
            f"{batch.place(0)}: the annotations answer {listed(questions)}. Name the one with the "
            "labels (--label-column, or label_column in Python and configs)."
        )
    asked, found = named or questions, list[Gold]()
    for task in tasks:
        given = (
            tuple(sorted({n for question in asked for n in own.get(question, ())})) for own in task
        )
        votes = Counter(filter(None, given)).most_common(2)
        if is_tie := len(votes) > 1 and votes[0][1] == votes[1][1]:
            warnings.warn(
                "Tasks whose annotations disagree are taken as unlabelled. Mark one annotation of "
                "each as ground truth.",
                DatalessWarning,
                stacklevel=2,
            )
        found.append(votes[0][0] if votes and not is_tie else None)
    return found


def _annotations(given: Any) -> list[dict[str, Names]]:
    """For each annotation that counts, its answer to each question about the whole text."""
    done = [
        own for own in _records(given) if not own.get("was_cancelled") and not own.get("skipped")
    ]
    return [
        {
            str(result.get("from_name")): cell_names(result["value"], several=True) or ()
            for result in _records(own.get("result"))
            if (value_at(result, "value.choices") or value_at(result, "value.taxonomy"))
            and "start" not in result["value"]
        }
        for own in [own for own in done if own.get("ground_truth")] or done
    ]


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
