"""A mention as two texts, its spelling and its context, for learners that read fields of words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex
from spacy.tokens import Doc, Span

from spacy_dataless.lexicon.candidates import find_names
from spacy_dataless.lexicon.parsing import read_parsed
from spacy_dataless.lexicon.tokens import read_tokens
from spacy_dataless.lexicon.words import classify_words


@dataclass(frozen=True)
class FeatureRule:
    near: int = 5  # The tokens on each side whose words are features.
    far: int = 20  # Those in which a pronoun is looked for.
    coarse_copies: int = 4  # See `_repeated`.
    longest_feature: int = 48  # In characters.


RULE = FeatureRule()
# What an analyser would split at, or would segment in scripts without spaces.
_FRAGILE = regex.compile(r"[^\p{L}\p{N}]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_PLAIN_NAME = regex.compile("[timl]{0,2}[tim]")
# These features are made here, and spell no word of the corpus.
is_coarse_feature = regex.compile(r"(form|shape|thing|cue|pronoun)\d[a-z]+").fullmatch
_WORD_CLASSES = {
    "en": {
        **dict.fromkeys(("the", "a", "an", "its", "this"), "article"),
        **dict.fromkeys(("in", "at", "from", "near", "on", "into"), "locative"),
        **dict.fromkeys(("he", "she", "his", "her", "him", "who"), "personal"),
    }
}


def capitalised_spans(docs: Doc | Iterable[Doc]) -> list[Span]:
    """The capitalised sequences, without words that only open a sentence.

    Those words are told by how the Docs spell them elsewhere, so give many Docs in one call.
    """
    docs = [docs] if isinstance(docs, Doc) else list(docs)
    items, nlp = read_parsed(docs, None)
    tokens = read_tokens(items, nlp)
    names = find_names(classify_words(tokens, nlp))
    owners = tokens.text_starts.searchsorted(names.starts, side="right") - 1
    starts, ends = (edges - tokens.text_starts[owners] for edges in (names.starts, names.ends))
    return [docs[owner][start:end] for owner, start, end in zip(owners, starts, ends, strict=True)]


def span_views(spans: Iterable[Span]) -> list[dict[str, str]]:
    """A row for each span, with the fields "phrase" and "context".

    Each feature is one lower-case word, KIND + digit + VALUE ("before1in"), which a
    bag-of-words analyser neither splits, stems nor drops. A span's label plays no part.
    """
    return [
        {"phrase": _join(_phrase_features(span)), "context": _join(_context_features(span))}
        for span in spans
    ]


def _phrase_features(span: Span) -> Iterator[tuple[str, str]]:
    tokens = [token for token in span if not token.is_space]
    if not tokens:
        return
    shapes = "".join(
        "s" if token.is_stop and len(token) > 1 else _shape(token.text) for token in tokens
    )
    is_plain = _PLAIN_NAME.fullmatch(shapes)
    yield from _repeated("form", "other" if not is_plain else "one" if len(tokens) == 1 else "many")
    yield from _repeated("shape", shapes)
    for token in tokens:
        yield "word0", token.text
        edged = f"0{token.text}0"
        yield from (("letters4", edged[at : at + 4]) for at in range(len(edged) - 3))


def _context_features(span: Span) -> Iterator[tuple[str, str]]:
    doc = span.doc
    before = doc[max(0, span.start - RULE.near) : span.start]
    after = doc[span.end : span.end + RULE.near]
    left = [*(token.lower_.strip() for token in reversed(list(before))), "", ""]
    right = [*(token.lower_.strip() for token in after), "", ""]
    for side, words in (("before", left), ("after", right)):
        yield f"{side}1", words[0]
        yield f"{side}2", f"{words[0]}0{words[1]}"
    near = (token for token in (*before, *after) if token.is_alpha and not token.is_stop)
    yield from (("near0", token.text) for token in near)

    classes = _WORD_CLASSES.get(doc.lang_, {})
    cue = "quote" if len(before) and before[-1].is_quote else classes.get(left[0], "none")
    yield "cue0", cue
    yield from _repeated("thing", "yes" if cue in ("quote", "article", "locative") else "no")
    around = doc[max(0, span.start - RULE.far) : span.end + RULE.far]
    if any(classes.get(token.lower_) == "personal" for token in around):
        yield "pronoun0", "personal"


def _repeated(kind: str, value: str) -> Iterator[tuple[str, str]]:
    """One feature under several names. Only coarse features can be learned from a few labels,
    and they would drown among the rare ones, even if repeated, where words count once."""
    return ((f"{kind}{copy}", value) for copy in range(RULE.coarse_copies))


def _shape(word: str) -> str:
    """A letter for: initial, upper case, title case, mixed case, lower case, digits, a mark."""
    if word.isupper():
        return "i" if len(word.rstrip(".")) == 1 else "u"
    if word[:1].isupper():
        return "t" if word.istitle() else "m"
    return "l" if word[:1].isalpha() else "d" if word[:1].isdigit() else "p"


def _join(features: Iterable[tuple[str, str]]) -> str:
    spelled = (
        kind + _FRAGILE.sub(lambda match: f"x{ord(match[0]):x}", value.lower())
        for kind, value in features
    )
    return " ".join(dict.fromkeys(feature[: RULE.longest_feature] for feature in spelled))
