"""Finding concept titles by an index's fingerprint.

A vector on a Doc holds only ids and that fingerprint, and may have come from a file or another
process, while the index was never opened in this one.
"""

from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import BUNDLED, ConceptIndex
from spacy_dataless.storage.bundle import Bundle

_titles: dict[str, list[str]] = {}
_folders = {BUNDLED}


def remember(index: ConceptIndex | Path) -> None:
    if isinstance(index, Path):
        _folders.add(index)
    else:
        _titles[index.fingerprint] = index.titles


def titles_of(fingerprint: str) -> list[str]:
    if fingerprint not in _titles:
        for folder in list(_folders):
            if Bundle.fingerprint_in(folder) == fingerprint:
                remember(ConceptIndex.open(folder))
                break
        else:
            raise DatalessError(
                "This vector's concepts are named by an index that is not open. "
                "Load the pipeline that made the vector first."
            )
    return _titles[fingerprint]
