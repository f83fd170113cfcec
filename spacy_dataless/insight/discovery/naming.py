"""A group's name, from its keywords."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from spacy_dataless.features.analyzer import TermPolicy

_TEXTS_READ, _LEADING_KEYWORDS = 60, 5
_PHRASE_SHARE = 0.25  # Two keywords are a phrase if they stand side by side in so many texts.


def group_name(
    keywords: Sequence[str], texts: Sequence[str], policy: TermPolicy, taken: Collection[str]
) -> str:
    """Such as "credit report" or "oil & prices". `taken` has the names in use, case-folded."""
    words = {policy.term(word): word for word in keywords[:_LEADING_KEYWORDS]}
    texts, phrases = texts[:_TEXTS_READ], Counter[str]()
    for text in texts:
        pairs = pairwise(map(words.get, policy.terms(text)))
        phrases.update({f"{one} {other}" for one, other in pairs if one and other and one != other})
    common = [each for each in sorted(phrases) if phrases[each] >= _PHRASE_SHARE * len(texts)]
    names = sorted(common, key=lambda phrase: -phrases[phrase])
    names += [" & ".join(keywords[:count]) for count in range(2, max(len(keywords), 2) + 1)]
    names += [f"{names[-1]} {number}" for number in range(2, len(taken) + 2)]
    return next(name for name in names if name.casefold() not in taken)
