"""Linking a language's words to English terms, by the nearness of their embeddings."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import import_extra
from spacy_dataless.features import letters
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.bridge import LINKS, LONGEST_FORM
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.progress import track
