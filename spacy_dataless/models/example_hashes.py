"""How a trained model knows its labelled examples again, without holding their text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from spacy_dataless.labels import LabelSet
from spacy_dataless.storage.bundle import Bundle, Part

# Exports cut a text here, since a spreadsheet's cell holds 32,767 characters.
CELL_CHARACTERS = 30_000
_NO_LABEL = -1


def text_hash(texts: Iterable[str]) -> int:
    """Of a document's fields. Case, spacing and a trip through a spreadsheet do not change it."""
    plain = (" ".join(text[:CELL_CHARACTERS].lstrip("'").casefold().split()) for text in texts)
    return xxh3_64_intdigest("\n".join(plain).encode(errors="replace"))


@dataclass(frozen=True)
class ExampleHashes:
    labels: Mapping[int, tuple[str, ...]]  # What each example was said to be, by its `text_hash`.

    @classmethod
    def of(
        cls, examples: Iterable[tuple[Sequence[str], Sequence[str]]], labels: LabelSet
    ) -> "ExampleHashes":
        """From pairs of a document's fields and its labels. Of two copies, the later counts."""
        return cls(
            {
                text_hash(texts): tuple(sorted(set(filter(None, map(labels.find, names)))))
                for texts, names in examples
            }
        )

    def find(self, fields: Iterable[Sequence[str]]) -> dict[int, tuple[str, ...]]:
        """The rows that are examples, with their labels. `fields` has a column for each field."""
        hashes = map(text_hash, zip(*fields, strict=True)) if self.labels else ()
        return {row: self.labels[key] for row, key in enumerate(hashes) if key in self.labels}

    def saved(self, labels: LabelSet) -> dict[str, Part]:
        """A hash and a label's position for each label of each example."""
        positions = {name: position for position, name in enumerate(labels.names)}
        pairs = [
            (key, position)
            for key, names in sorted(self.labels.items())
            for position in [positions[name] for name in names] or [_NO_LABEL]
        ]
        if not pairs:
            return {}
        return {
            "example-hashes": np.array([key for key, _ in pairs], "<u8"),
            "example-labels": np.array([position for _, position in pairs], "<i4"),
        }

    @classmethod
    def restore(cls, bundle: Bundle, labels: LabelSet) -> "ExampleHashes":
        found: dict[int, tuple[str, ...]] = {}
        if "example-hashes" in bundle.parts:
            columns = (bundle.array(name).tolist() for name in ("example-hashes", "example-labels"))
            for key, position in zip(*columns, strict=True):
                names = () if position == _NO_LABEL else (labels.names[position],)
                found[key] = found.get(key, ()) + names
        return cls(found)


NO_EXAMPLES = ExampleHashes({})
