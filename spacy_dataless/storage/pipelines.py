"""Loading a spaCy pipeline that the user has named."""

import spacy
from spacy.language import Language

from spacy_dataless.errors import DatalessError


def load_pipeline(name: str) -> Language:
    try:
        return spacy.load(name)
    except DatalessError:
        raise
    except Exception as error:  # spaCy's own files fail to load in many ways.
        raise DatalessError(
            f"Cannot load the pipeline {name!r}. Check the path, or copy it again. {error}"
        ) from error
