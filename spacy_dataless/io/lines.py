"""A text a line, with or without fastText's labels."""

import re
from collections.abc import Iterable, Iterator

from spacy_dataless.io.batch import Batch, Row, filled_lines

_LABEL = re.compile(r"(?:^|\s+)__label__(\S+)")
_FASTTEXT_START = re.compile(rb'(\xef\xbb\xbf)?\s*([^\n"{]*[ \t])?__label__\S')


def is_fasttext(start: bytes) -> bool:
    return b"__label__" in start[:8192] and bool(_FASTTEXT_START.match(start[:8192]))


def fasttext_row(line: str) -> Row:
    """Its labels can stand anywhere in the line, and many files put a comma after them."""
    names, text = _LABEL.findall(line), _LABEL.sub("", line).strip().removeprefix(", ")
    if len(names) > 1:
        return {"text": text, "labels": names}
    return {"text": text, "label": names[0] if names else None}


def read_text_lines(blocks: Iterable[list[bytes]], name: str, labelled: bool) -> Iterator[Batch]:
    for numbers, lines in filled_lines(blocks):
        texts = [line.rstrip(b"\r\n").decode() for line in lines]
        rows = list(map(fasttext_row, texts)) if labelled else [{"text": text} for text in texts]
        yield Batch.of_rows(rows, f"{name}, line ", numbers)
