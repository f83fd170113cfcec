"""Embedding listed words, which have lost their capitals, with the multilingual encoder."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from scripts.bundled_index import teachers

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LONGEST_ACRONYM = 4


def embed(words: Sequence[str], work: Path) -> np.ndarray:
    outputs = partial(teachers._outputs, ENCODER)
    return teachers.kept(work / "multilingual", _usual_spellings(words), outputs)


def _usual_spellings(words: Sequence[str]) -> list[str]:
    """The encoder knows best the spelling that it cuts into the fewest pieces."""
    choices = list(map(_spellings, words))
    encoded = _tokenizer().encode_batch_fast([each for own in choices for each in own])
    lengths = map(len, encoded)
    return [min(own, key=lambda _: next(lengths)) for own in choices]


def _spellings(word: str) -> list[str]:
    """What case folding may have made this word from."""
    word = word[:-1] + "ς" if word[1:].endswith("σ") else word
    small = [word, word.replace("ss", "ß")] if "ss" in word[1:] else [word]
    acronym = [word.upper()] * (len(word) <= _LONGEST_ACRONYM)
    return list(dict.fromkeys([*small, *map(str.capitalize, small), *acronym]))


@cache
def _tokenizer() -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(ENCODER).backend_tokenizer
