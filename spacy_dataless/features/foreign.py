"""Telling a text in another language by its commonest words."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from spacy_dataless.features.analyzer import TermPolicy

TABLE = Path(__file__).parent / "data" / "foreign-words.json"
_LAST_LATIN = "\u024f"


@cache
def noticing_other_languages(policy: TermPolicy) -> TermPolicy:
    """The policy under which such a text has no terms, where the language's words are known."""
    table = json.loads(TABLE.read_bytes())
    if policy.lang not in table["languages"] or not policy.stop_words:
        return policy
    bit = 1 << table["languages"].index(policy.lang)
    latin = sum(word[:1] <= _LAST_LATIN for word in policy.stop_words) * 2 > len(policy.stop_words)
    foreign = (word for word, languages in table["words"].items() if languages & bit)
    # Under `latin_only`, the script already tells.
    needed = frozenset(word for word in foreign if not latin or word[0] <= _LAST_LATIN)
    return replace(policy, foreign_words=needed, latin_only=latin)
