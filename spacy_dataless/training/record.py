"""What a training record says, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

NEAR_COPIES, ANOTHER_LANGUAGE = "near_copies", "another_language"
_REASONS = {
    NEAR_COPIES: "they are copies or near-copies of others, which count once",
    ANOTHER_LANGUAGE: "they are in another language",
}
_LABELS_SHOWN, _NOTABLE_DRIFT = 30, 0.5


def summary(record: dict[str, Any]) -> Iterator[str]:
    """Lines for the terminal."""
    yield f"Trained on {record['documents']:,} documents and {record['examples']:,} examples."
    yield from cautions(record)
    # After a correction, the last round says little about the model.
    if record["rounds"] and record["strategy"] != "correction":
        yield f"Stopped because {record['stopped']}. Documents taken in the last round:"
        taken = sorted(record["rounds"][-1]["taken"].items(), key=lambda pair: -pair[1])
        yield from (f"{count:>9,}  {name}" for name, count in taken[:_LABELS_SHOWN])
    if "error_bound" in record:
        yield f"The rote learner's error bound is {record['error_bound']:.3f}."


def cautions(record: Mapping[str, Any]) -> Iterator[str]:
    """What was set aside or undone, and why. A record of format 1 has none of it."""
    for reason, count in record.get("set_aside", {}).items():
        if count:
            yield f"Set aside {count:,} documents: {_REASONS[reason]}."
    if count := record.get("with_boilerplate"):
        yield (
            f"Ignored the footers, templates or quoted boilerplate in {count:,} documents. "
            "The model ignores those passages too."
        )
    if record.get("backed_off", 0) >= _NOTABLE_DRIFT:
        yield (
            "The rounds drifted away from what the labels say, so "
            f"{record['backed_off']:.0%} of the model is the labels' own scores."
            + " Labelled examples would help."
            * (not record.get("examples"))
        )
