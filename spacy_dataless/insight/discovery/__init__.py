"""Finding the groups of texts that a label set misses."""

from spacy_dataless.insight.discovery.result import Discovery, Group
from spacy_dataless.insight.discovery.run import discover

__all__ = ["Discovery", "Group", "discover"]
