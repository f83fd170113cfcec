"""English stemming that removes inflections only.

Snowball alone merges "animal" with "animation" and "electronics" with "electron", which a label
cannot afford.
"""

from collections.abc import Callable

NEGATIONS = frozenset({
    "ain", "aren", "cannot", "cant", "couldn", "didn", "didnt", "doesn", "doesnt", "don", "dont",
    "hadn", "hasn", "haven", "isn", "isnt", "shouldn", "wasn", "weren", "wouldn",
})  # fmt: skip
_VERB_ENDINGS = frozenset({"", "e", "d", "ed", "ng", "ing"})
_DOUBLED_ENDINGS = ("ed", "ing")
LAST_LETTERS = "degisy"  # A word that ends otherwise comes out unchanged, so it skips Snowball.


def inflection_stemmer(snowball: Callable[[str], str]) -> Callable[[str], str]:
    def stem(word: str) -> str:
        """Snowball's stem if it took off an inflection, or else the word in the singular."""
        if word in NEGATIONS:
            return "not"
        if (last := word[-1]) not in LAST_LETTERS:
            return word
        root = snowball(word)
        singular = _singular(word) if last == "s" else word
        ending = singular[len(root) :]
        if ending in _VERB_ENDINGS or (ending[0] == root[-1] and ending[1:] in _DOUBLED_ENDINGS):
            return root
        return singular

    return stem


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
