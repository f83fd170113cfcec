"""The concept index: for each term, its weight in the articles that use it most."""

from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.lookup import KnownForms
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import TEXT_IDF_POWER, unit_vectors, weigh
from spacy_dataless.index.postings import Postings
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.ranking import strongest
from spacy_dataless.storage.bundle import MANIFEST, MAPPED_BYTES, Bundle, Part

KIND = "concept index"
BUNDLED = Path(__file__).parent / "data"

_WEIGHT_POWER = 0.7
_DENSE_CELLS = 1 << 19
_in_use: WeakValueDictionary[str, "ConceptIndex"] = WeakValueDictionary()


def index_bundle(
    policy: TermPolicy,
    terms: list[str],
    words: list[str],
    titles: list[str],
    idf: np.ndarray,
    mass: np.ndarray,
    postings: Postings,
    forms: KnownForms,
    of_vectors: dict[str, Part],
) -> Bundle:
    parts: dict[str, Part] = {
        "terms": terms,
        "words": words,
        "titles": titles,
        "idf": idf,
        "mass": mass,
    }
    parts |= {name: getattr(postings, name) for name in ("offsets", "gaps", "steps", "peaks")}
    parts |= forms.parts() | of_vectors
    return Bundle(KIND, {"policy": policy.to_json(), "concepts": len(titles)}, parts)


def vector_parts(
    vectors: TermVectors, context: list[str], context_idf: np.ndarray, slips: np.ndarray
) -> dict[str, Part]:
    optional = {"spread": vectors.spread, "tone": vectors.tone}
    parts: dict[str, Part] = {"vectors": vectors.matrix, "slips": slips}
    parts |= {"context-terms": context, "context-idf": context_idf}
    return parts | {name: part for name, part in optional.items() if part is not None}


class ConceptIndex:
    def __init__(self, bundle: Bundle, folder: Path | None = None) -> None:
        self.bundle, self.folder = bundle, folder
        self.fingerprint = bundle.fingerprint
        self.policy = TermPolicy.from_json(bundle.settings["policy"])
        self.idf = bundle.array("idf")
        self.mass = bundle.array("mass")  # Each term's share of all weight in the articles.
        self.slips, self.forms = bundle.optional("slips"), KnownForms.among(bundle)
        # Context terms come last. They have vectors and no concepts, and are no evidence.
        context_idf = bundle.optional("context-idf")
        self.all_idf = self.idf if context_idf is None else np.concatenate([self.idf, context_idf])
        offsets, gaps, steps, peaks = map(bundle.array, ("offsets", "gaps", "steps", "peaks"))
        self.postings = Postings(offsets, gaps, steps, peaks, bundle.settings["concepts"])

    @classmethod
    def open(cls, folder: str | Path | None = None) -> "ConceptIndex":
        """The index in a folder, or else the bundled English one."""
        path = BUNDLED if folder is None else Path(folder).expanduser().absolute()
        if not (path / MANIFEST).is_file():
            raise DatalessError(
                f"There is no concept index in {path}: {MANIFEST} is missing. Check the path, or "
                f"build one: python -m spacy dataless index ARTICLES {folder or 'FOLDER'}"
            )
        return cls.of(Bundle.read(path, KIND), path)

    @classmethod
    def of(cls, bundle: Bundle, folder: Path | None = None) -> "ConceptIndex":
        """Components that use equal indexes share one."""
        index = _in_use.setdefault(bundle.fingerprint, cls(bundle, folder))
        index.folder = folder or index.folder
        return index

    def __reduce__(self) -> tuple[Any, ...]:
        mapped = self.postings.gaps.nbytes > MAPPED_BYTES
        if mapped and self.folder and Bundle.fingerprint_in(self.folder) == self.fingerprint:
            return _reopen, (self.folder, self.fingerprint)  # Processes share the mapped files.
        return ConceptIndex.of, (self.bundle,)

    @property
    def terms(self) -> list[str]:
        return self.bundle.strings("terms")

    @property
    def words(self) -> list[str]:
        """For each term, a word to show for it."""
        return self.bundle.strings("words")

    @property
    def titles(self) -> list[str]:
        return self.bundle.strings("titles")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The terms that have concepts."""
        return Vocabulary(self.policy, self.terms, forms=self.forms)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Of all terms, the context terms too."""
        return dict(zip([*self.terms, *self.bundle.parts.get("context-terms", ())], count()))

    @cached_property
    def vectors(self) -> TermVectors | None:
        matrix, spread, tone = map(self.bundle.optional, ("vectors", "spread", "tone"))
        return None if matrix is None else TermVectors(list(self.ids), matrix, spread, tone)

    def require_language(self, lang: str) -> None:
        if lang not in (self.policy.lang, "xx", "mul"):
            raise DatalessError(
                f"The index is for the language {self.policy.lang!r}, but the pipeline is for "
                f"{lang!r}. Build one with: python -m spacy dataless index --wikipedia {lang} "
                'FOLDER, and set "index" to that folder; or set "representation" to "words".'
            )

    def top_concepts(self, counts: csr_array, top_k: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each row of term counts, the ids and unit-length weights of its top concepts."""
        found = []
        # With neighbours in the rows, rare terms and the peaks that they raise count for less.
        idf_power, power = (1, 1) if self.slips is None else (TEXT_IDF_POWER, _WEIGHT_POWER)
        texts = weigh(counts, self.idf**idf_power)
        step = max(1, _DENSE_CELLS // self.postings.concept_count)
        rows_of = self.postings.reader(texts.nnz)
        for start in range(0, texts.shape[0], step):
            offsets = texts.indptr[start : start + step + 1]
            span = slice(offsets[0], offsets[-1])
            for weights in _sums(
                rows_of(texts.indices[span]), texts.data[span], offsets - offsets[0]
            ):
                ids = strongest(weights, top_k)
                found.append((ids.astype(np.int32), unit_vectors(weights[ids] ** power)))
        return found


def _sums(rows: csr_array, factors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Weighted sums of runs of rows. Making duplicates dense is far faster than a product."""
    rows.data *= np.repeat(factors, np.diff(rows.indptr))
    shape = (len(offsets) - 1, rows.shape[1])
    return csr_array((rows.data, rows.indices, rows.indptr[offsets]), shape=shape).toarray()


def _reopen(folder: Path, fingerprint: str) -> ConceptIndex:
    index = _in_use.get(fingerprint) or ConceptIndex.open(folder)
    if index.fingerprint != fingerprint:
        raise DatalessError(f"The index in {folder} was replaced. Load the pipeline again.")
    return index
