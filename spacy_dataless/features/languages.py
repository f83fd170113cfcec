"""What differs between languages: stemmers, stop words and finding words without spaces."""

import functools
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from spacy_dataless.errors import DatalessError
from spacy_dataless.features import english

if TYPE_CHECKING:
    from spacy.language import Language

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german",
    "el": "greek", "en": english.STEMMER, "eo": "esperanto", "es": "spanish", "et": "estonian",
    "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian",
    "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch", "nn": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
TURKIC = frozenset({"az", "tr"})
ACRONYMS = {"en": frozenset({"CA", "IT", "US", "WHO"})}

MIXED = "xx"
PLAIN_TOKENIZER = {"@tokenizers": "spacy.Tokenizer.v1"}
BRIDGES = Path(__file__).parent / "data" / "bridges"
# Standards of one language, which share its list of words.
_SHARED_BRIDGES = {"hr": "sh", "sr": "sh"}
_NO_BRIDGE = """There is no bundled bridge for {subject}. There are four ways forward:
- Build a bridge from your own texts, and set "index" to its folder:
  python -m spacy dataless bridge CORPUS FOLDER --lang {lang} --encoder MULTILINGUAL_MODEL
- Build an index, and set "index" to its folder:
  python -m spacy dataless index --wikipedia {lang} FOLDER
- Let an encoder read each text: set "representation" to "words", "dense" to a multilingual
  sentence-transformers model, and "keep_encoder" to true.
- Match the labels' own words alone: set "representation" to "words".
These languages need nothing: en {known}"""

# Chinese, and the languages that are written in its characters.
_SINITIC = frozenset({"cdo", "cjy", "cmn", "gan", "hak", "hsn", "lzh", "nan", "wuu", "yue", "zh"})
# Written without spaces, and spaCy has no tokenizer for them.
_UNSEGMENTABLE = frozenset({"blk", "ii", "km", "ksw", "lo", "mnw", "my", "rki", "shn"})
_NEED_A_LIBRARY = frozenset({"ja", "ko", "th", "vi"})  # For spaCy's tokenizer.
# The letters of such scripts. Unicode's class SA is for Thai, Khmer, Burmese and their like.
_UNSPACED = regex.compile(r"(?=\p{L})[\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Line_Break=SA}]")
_LETTER = regex.compile(r"\p{L}")
# The segmenter "han" keeps a name or a number whole, where spaCy's "char" would spell it out.
_HAN_OR_OTHER = regex.compile(r"\p{Han}\p{M}*|\P{Han}+")

# An apostrophe ends a word, so these are what is left of contractions; then web debris.
_MORE_STOP_WORDS = {
    "en": "d ll m s t ve im eg ie etc http https www amp quot nbsp gt lt",
    "ca": "d l m n s t",
    "fr": "c d j l m n qu s t jusqu lorsqu puisqu",
    "it": "all c d dall dell l nell sull",
}

_LONGEST_UNSPACED_WORD = 8  # In letters. A longer run is most likely a clause.
# Japanese segmentation refuses long input.
_LONGEST_RUN = 4000
_segmenting = threading.Lock()


@functools.cache
def bridged_languages() -> tuple[str, ...]:
    """The codes of the languages that have a bundled bridge."""
    names = {path.stem for path in BRIDGES.glob("??.xz")}
    return tuple(sorted(names.difference(_SHARED_BRIDGES.values()).union(_SHARED_BRIDGES)))


def no_bridge(lang: str, subject: str) -> str:
    return _NO_BRIDGE.format(lang=lang, subject=subject, known=" ".join(bridged_languages()))


def bridge_name(lang: str) -> str:
    return _SHARED_BRIDGES.get(lang, lang)


def code_and_stop_words(lang: str) -> tuple[str, set[str]]:
    """spaCy's code and stop words for a language. One that spaCy lacks has no stop words."""
    from spacy.util import get_lang_class

    code = lang.lower().replace("_", "-").partition("-")[0]
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise DatalessError(f"{lang!r} is not a language code. Use one such as en, de or zh.")
    try:
        language = get_lang_class(code)
    except ImportError:
        return code, set()
    code = language.lang or code
    stop_words = {*language.Defaults.stop_words, *_MORE_STOP_WORDS.get(code, "").split()}
    return code, stop_words.difference(english.NEGATIONS, ["not"]) if code == "en" else stop_words


def choose_segmenter(lang: str, wanted: str | None) -> str | None:
    """The segmenter that a policy records: "han", "jieba", "spacy", or None for spaced text."""
    if lang in _UNSEGMENTABLE:
        raise DatalessError(
            f"The language {lang!r} is written without spaces, and there is no segmenter for it. "
            "Put spaces between its words with a tool of your own, and use the language xx."
        )
    if lang in _SINITIC and wanted in (None, "char", "jieba"):
        return "jieba" if wanted == "jieba" else "han"
    if wanted is not None:
        raise DatalessError(
            f"There is no segmenter {wanted!r} for the language {lang!r}. "
            "Only Chinese languages have a choice, between char and jieba."
        )
    return "spacy" if lang in ("ja", "th") else None


def require_segmented(words: Iterable[str], lang: str) -> None:
    """Refuse a text whose `words` are mostly whole clauses of a script without spaces."""
    letters = in_clauses = 0
    for word in words:
        letters += len(_LETTER.findall(word))
        if (unspaced := len(_UNSPACED.findall(word))) > _LONGEST_UNSPACED_WORD:
            in_clauses += unspaced
    if in_clauses > letters / 3:
        raise DatalessError(
            f"The text is written without spaces, and the language {lang!r} cannot find its "
            "words. Name its language, if that is Chinese (zh, yue), Japanese (ja) or Thai (th). "
            "Otherwise put spaces between its words with a tool of your own, and use xx."
        )


def segmenter_of(tokenizer: object) -> str | None:
    """The choice that a pipeline's own tokenizer has made, if it is one on offer."""
    return "jieba" if getattr(tokenizer, "segmenter", None) == "jieba" else None


def segment(run: str, lang: str, segmenter: str) -> list[tuple[int, str]]:
    """The words in a run of letters, with their offsets."""
    if segmenter == "han":
        return [(match.start(), match[0]) for match in _HAN_OR_OTHER.finditer(run)]
    nlp = _segmenting_pipeline("zh" if lang in _SINITIC else lang, segmenter)
    with _segmenting, nlp.memory_zone():
        return [
            (start + token.idx, token.text)
            for start in range(0, len(run), _LONGEST_RUN)
            for token in nlp.tokenizer(run[start : start + _LONGEST_RUN])
        ]


def blank_language(lang: str, segmenter: str | None = None, is_bridged: bool = False) -> "Language":
    """A bridge finds the words itself, so its pipeline needs no library to tokenize."""
    import spacy

    tokenizer = {"segmenter": segmenter} if lang == "zh" and segmenter == "jieba" else {}
    if is_bridged and lang in _NEED_A_LIBRARY:
        tokenizer = PLAIN_TOKENIZER
    config = {"nlp": {"tokenizer": tokenizer}} if tokenizer else {}
    try:
        return spacy.blank(lang, config=config)
    except ImportError as error:
        raise DatalessError(
            f"spaCy cannot tokenize the language {lang!r}. Use a code such as en or de, "
            f"or xx for any language written with spaces. {error}"
        ) from error


_segmenting_pipeline = functools.cache(blank_language)
