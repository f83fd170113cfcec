"""Users' text made safe for a terminal, and classified rows as a table on one."""

import re
import unicodedata

from spacy_dataless.io.batch import Batch
from spacy_dataless.io.results import Ids
from spacy_dataless.models.decision import Predictions

# Control characters, and those that reverse the direction of what follows.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HEADING = "prediction"
_WIDEST_LABEL = 40
_NARROWEST_TEXT = 20


def plain(text: str) -> str:
    """The text with whatever a terminal would act on spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def format_screen(batch: Batch, predictions: Predictions, ids: Ids, width: int) -> tuple[str, str]:
    """A table's heading, and a line for each row: its label, the label's score and its text.

    A sure parent has a line of its own, under its unsure label.
    """
    label_width = _width(_HEADING)
    for label in predictions.labels:
        label_width = max(label_width, _width(plain(_shown(label, ids.get(label)))))
        if label_width >= _WIDEST_LABEL:
            label_width = _WIDEST_LABEL
            break
    text_width = max(_NARROWEST_TEXT, width - label_width - len("  score  "))

    def line(label: str, score: str, text: str) -> str:
        label = _clipped(label, label_width)
        padding = " " * (label_width - _width(label))
        return f"{label}{padding}  {score:>5}  {_clipped(text, text_width)}".rstrip() + "\n"

    lines, answers = [], (predictions.best_labels(), predictions.sure_parents())
    for text, score, name, parent in zip(
        batch.texts, predictions.best_scores, *answers, strict=True
    ):
        shown = ("-", "") if name is None else (_shown(name, ids.get(name)), f"{score:.2f}")
        lines.append(line(*shown, text))
        if parent is not None:
            lines.append(_clipped(f"^ sure parent: {parent}", width) + "\n")
    return line(_HEADING, "score", "text"), "".join(lines)


def _shown(name: str, id_: str | None) -> str:
    """With its id. Of a path that is too long, the last step says most."""
    mark = "" if id_ is None else f"{id_} "
    if len(mark + name) > _WIDEST_LABEL and " > " in name:
        name = "… > " + name.rpartition(" > ")[2]
    return mark + name


def _clipped(text: str, width: int) -> str:
    text = plain(" ".join(text.split(maxsplit=width)[:width]))[: width + 1]
    if _width(text) <= width and len(text) <= width:
        return text
    while _width(text) >= width:
        text = text[:-1]
    return text + "…"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
