import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision, Mode


def decide(labels, odds, evidence=True, rivalry=0.0, **mode):
    """`odds` are in the classes' order, which is alphabetical."""
    decision = Decision(LabelSet(labels, mode.get("fallback")), Mode(**mode), rivalry)
    raw = np.log(np.array([odds], float))
    (verdict,) = decision(raw, np.array([evidence])).verdicts()
    return verdict


def test_exclusive_scores_by_hand():
    assert decide(["c", "a", "b"], [1, 6, 3]) == {
        "label": "b",
        "margin": 0.3,
        "scores": {"c": 0.3, "a": 0.1, "b": 0.6},
    }


def test_no_evidence_and_a_full_tie_give_no_label():
    expected = {"label": None, "margin": 0, "scores": {"a": 0.5, "b": 0.5}}
    assert decide(["a", "b"], [1, 1], evidence=False) == decide(["a", "b"], [1, 1]) == expected


def test_a_tie_at_the_top_goes_by_name_in_any_order():
    for labels in (["a", "b", "c"], ["c", "b", "a"]):
        assert decide(labels, [1, 2, 2])["label"] == "b"


def test_nested_scores_add_up_and_many_children_are_no_advantage():
    verdict = decide(["a > x", "a > y", "a > z > deep", "b"], [2, 1, 1, 3])
    assert verdict["label"] == "b"
    assert verdict["scores"] == pytest.approx(
        {"a": 0.4, "b": 0.6, "a > x": 0.2, "a > y": 0.1, "a > z": 0.1, "a > z > deep": 0.1}
    )


def test_multi_label_scores_by_hand():
    verdict = decide(["a > x", "a > y", "b"], [3, 1 / 3, 1], exclusive_classes=False)
    assert verdict["scores"] == pytest.approx({"a > x": 0.75, "a > y": 0.25, "a": 0.75, "b": 0.5})
    rivals = decide(["a", "b"], [4, 2], exclusive_classes=False, rivalry=1.0)
    assert rivals["scores"] == pytest.approx({"a": 0.8, "b": 0.5})


@pytest.mark.parametrize(("threshold", "label"), [(0.5, "other"), (0.3, "a")])
def test_the_fallback_wins_just_below_the_threshold(threshold, label):
    verdict = decide(["a", "b"], [0.5, 0.25], fallback="other", threshold=threshold)
    scores = verdict["scores"]
    assert verdict["label"] == max(scores, key=scores.get) == label
    assert math.fsum(scores.values()) == pytest.approx(1)
    assert verdict["relevance"] == pytest.approx(1 / 3)


@given(
    st.sampled_from([["a"], ["c", "a", "b"], ["b > y", "a", "b > x > z", "b > x > w"]]),
    st.lists(st.sampled_from([1e-30, 0.2, 1, 3, 1e30]), min_size=4, max_size=4),
    st.booleans(),
    st.sampled_from([{}, {"abstain": True}, {"fallback": "other", "threshold": 0.3}]),
)
def test_extreme_odds_give_scores_from_0_to_1(labels, odds, exclusive, mode):
    verdict = decide(labels, odds[: len(labels)], rivalry=0.4, exclusive_classes=exclusive, **mode)
    assert all(0 <= score <= 1 for score in verdict["scores"].values())
