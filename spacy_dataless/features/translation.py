"""The words of a few short texts, such as labels, with the English terms that they stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.words import encoded
from spacy_dataless.kernel.words import END, KIND, PART, START, TEXT_END


class Translated(NamedTuple):
    word: str
    # The word's terms with their weights, strongest first; or those of each piece of a compound.
    pieces: list[dict[str, float]]
    may_be_name: bool  # If the index knows the word itself, its pieces do not count.


def translate(texts: Sequence[str], policy: TermPolicy) -> list[list[Translated]]:
    """Each text's words. Those that no bridge lists have no pieces."""
    if (bridges := policy.bridges) is None:
        return [[Translated(word, [], True) for _, word in policy.words(text)] for text in texts]
    words = policy.unbridged.find_words(encoded(texts))
    words = bridges.read(words, bridges.identify_together(words))
    found: list[list[Translated]] = [[]]
    last_start = -1
    for (start, end, kind), links in zip(
        words.rows[:, [START, END, KIND]].tolist(), bridges.translations(words), strict=True
    ):
        if kind == TEXT_END:
            found.append([])
            continue
        if not kind & PART and start != last_start:
            word = str(words.text[start:end].data, "utf-8")
            found[-1].append(Translated(word, [], not links))
            last_start = start
        found[-1][-1].pieces.extend([links] if links else [])
    return found[:-1]
