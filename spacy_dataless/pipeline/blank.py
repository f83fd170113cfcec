"""The pipeline to put a classifier in, when the user has given none."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_dataless.features.languages import blank_language
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.pipeline import factories  # noqa: F401 (registers the components)


def blank_pipeline(
    lang: str | None, index: str | Path | None = None, representation: str = "esa"
) -> Language:
    """A pipeline for `lang`, or else for the index's language."""
    if index is None:
        return blank_language(lang or "en", is_bridged=representation == "esa")
    policy = ConceptIndex.open(index).policy
    if lang is None:
        try:
            lang = spacy.util.get_lang_class(policy.text_lang).lang
        except ImportError:
            lang = "xx"
    return blank_language(lang or "en", policy.segmenter, policy.bridges is not None)
