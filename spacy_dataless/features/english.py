"""English stemming that removes inflections only, and the words that negate."""

from collections.abc import Callable

from spacy_dataless.kernel import inflections

STEMMER = "inflections"
NEGATIONS = frozenset({
    "ain", "aren", "cannot", "cant", "couldn", "didn", "didnt", "doesn", "doesnt", "don", "dont",
    "hadn", "hasn", "haven", "isn", "isnt", "shouldn", "wasn", "weren", "wouldn",
})  # fmt: skip
NEGATING_WORDS = "not t no never without nothing nobody none nor neither hardly"  # As in "can't".
CONTRASTING_WORDS = "but ? !"  # A negation ends at these.
IRREGULAR = dict.fromkeys(NEGATIONS, "not") | {"news": "news"}

SNOWBALL_LAST_LETTERS = "degisy"  # A word that ends otherwise comes out unchanged.
_VERB_ENDINGS = frozenset({"", "e", "d", "ed", "ng", "ing"})
_DOUBLED_ENDINGS = ("ed", "ing")


def stem(word: str) -> str:
    if word in IRREGULAR:
        return IRREGULAR[word]
    return inflections.stem(word) if word[-1] in inflections.LAST_LETTERS else word


def restrained_snowball(snowball: Callable[[str], str]) -> Callable[[str], str]:
    """The English stemmer of formats 1 and 2."""

    def stem(word: str) -> str:
        """Snowball's stem if it took off an inflection, or else the word in the singular."""
        if word in NEGATIONS:
            return "not"
        if (last := word[-1]) not in SNOWBALL_LAST_LETTERS:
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
