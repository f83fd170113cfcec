"""The codes of Wikipedia's editions."""

import re

from spacy_dataless.errors import DatalessError

# Editions whose code is not their language's, and Norwegian, which spaCy calls "nb".
_LANGUAGES = {
    "als": "gsw",
    "bat-smg": "sgs",
    "fiu-vro": "vro",
    "no": "nb",
    "roa-rup": "rup",
    "simple": "en",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}
_RENAMED = {"be-tarask": "be-x-old"} | {
    language: edition for edition, language in _LANGUAGES.items() if language != "en"
}


def wikipedia_language(code: str) -> str:
    """The language that an edition is written in: "en" for "simple"."""
    return language_of(_edition(code))


def language_of(tag: str) -> str:
    """The bare language of an edition's code or of a tag such as "zh-Hans"."""
    return _LANGUAGES.get(tag.lower(), tag.lower().partition("-")[0])


def database_name(code: str) -> str:
    """An edition's name in the addresses of dumps: "zh_yuewiki" for "zh-yue"."""
    edition = _edition(code)
    return _RENAMED.get(edition, edition).replace("-", "_") + "wiki"


def _edition(code: str) -> str:
    edition = code.strip().lower().replace("_", "-").removesuffix("wiki")
    if not re.fullmatch(r"[a-z]{2,12}(?:-[a-z]{1,12}){0,2}", edition):
        raise DatalessError(
            f"{code!r} is not a Wikipedia code. Give the first part of the site's address, "
            "such as de for de.wikipedia.org, or simple."
        )
    return edition
