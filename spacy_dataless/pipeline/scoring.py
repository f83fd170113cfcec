"""`spacy_dataless.Scorer.v1`: spaCy's scores for `doc.cats`, in either mode."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_dataless.errors import DatalessWarning
from spacy_dataless.features.extensions import VERDICTS_KEY


def score_cats(
    examples: Iterable[Example],
    *,
    name: str,
    labels: Sequence[str],
    exclusive_classes: bool,
    threshold: float,
    **_: Any,
) -> dict[str, Any]:
    """Examples whose gold is about other labels, such as another classifier's, are left out."""

    def has_gold(example: Example) -> bool:
        gold = example.reference.cats
        # With exclusive classes, spaCy would read nothing but zeros as the first label.
        return any(map(gold.get if exclusive_classes else gold.__contains__, labels))

    examples = list(examples)
    mine = list(filter(has_gold, examples))
    if not mine and any(example.reference.cats for example in examples):
        warnings.warn(
            f"No gold label is among the labels of {name!r}, so it scores 0. "
            "Map each gold name to its description in the labels.",
            DatalessWarning,
            stacklevel=2,
        )
    scores = Scorer.score_cats(
        mine, "cats", labels=labels, multi_label=not exclusive_classes, threshold=threshold
    )
    return scores | _score_choices(mine, name, labels) if exclusive_classes else scores


def _score_choices(examples: Sequence[Example], name: str, labels: Sequence[str]) -> dict[str, Any]:
    """Precision and recall of the labels that were given.

    spaCy takes the largest of `doc.cats`, and so would credit a text that got no label.
    """
    chosen = {}
    for example in examples:
        gold, verdicts = example.reference.cats, example.predicted.user_data.get(VERDICTS_KEY, {})
        chosen[id(example.reference)] = max(gold.keys() & labels, key=lambda n: (gold[n], n))
        chosen[id(example.predicted)] = verdicts.get(name, {}).get("label")

    def one_hot(doc: Doc, _: str) -> dict[str, float]:
        return {label: float(label == chosen[id(doc)]) for label in labels}

    scores = Scorer.score_cats(examples, "cats", getter=one_hot, labels=labels, multi_label=True)
    del scores["cats_macro_auc"], scores["cats_auc_per_type"], scores["cats_score_desc"]
    return scores | {"cats_score": scores["cats_macro_f"]}
