"""The concept index: for each term, its weight in the articles that use it most."""

from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.languages import MIXED, bridged_languages, no_bridge
from spacy_dataless.features.lookup import KnownForms
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.weighting import TEXT_IDF_POWER, weigh
from spacy_dataless.index.message_kinds import MessageKinds
from spacy_dataless.index.postings import Postings
from spacy_dataless.index.term_vectors import TermVectors
from spacy_dataless.storage.bundle import MANIFEST, MAPPED_BYTES, Bundle, Part

if TYPE_CHECKING:
    from spacy_dataless.features.bridges import Bridges

KIND = "concept index"
BUNDLED = Path(__file__).parent / "data"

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
        # Indexes that differ only in their bridges have the same concepts.
        self.concepts_fingerprint = bundle.settings.get("unbridged", self.fingerprint)
        self.policy = _policy_in(bundle)
        self.idf = bundle.array("idf")
        self.mass = bundle.array("mass")  # Each term's share of all weight in the articles.
        self.slips, self.forms = bundle.optional("slips"), KnownForms.among(bundle)
        self.kinds = MessageKinds.among(bundle)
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

    @classmethod
    def bundled(cls, lang: str) -> "ConceptIndex":
        """The English index, with the bridges by which it reads the language."""
        if lang == "en":
            return cls.open()
        if (lang := MIXED if lang == "mul" else lang) not in (MIXED, *bridged_languages()):
            raise DatalessError(no_bridge(lang, f"the language {lang!r}"))
        from spacy_dataless.features.bridges import Bridges

        return cls.open().with_bridges(Bridges.bundled(lang))

    def with_bridges(self, bridges: "Bridges") -> "ConceptIndex":
        policy = replace(self.policy, bridges=bridges).to_json()
        settings = self.bundle.settings | {"policy": policy, "unbridged": self.fingerprint}
        parts = {**self.bundle.parts, **bridges.index_parts()}
        return ConceptIndex.of(Bundle(KIND, settings, parts))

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
        if lang not in (own := self.policy.text_lang, MIXED, "mul") and own != MIXED:
            raise DatalessError(
                f"The index is for the language {own!r}, but the pipeline is for {lang!r}. "
                + ('Leave "index" out, to use the bundled one. ' * (lang in bridged_languages()))
                + f"To build one, run: python -m spacy dataless index --wikipedia {lang} FOLDER. "
                'Then set "index" to that folder; or set "representation" to "words".'
            )

    def top_concepts(self, counts: csr_array, top_k: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each row of term counts, the ids and unit-length weights of its top concepts."""
        return self.postings.strongest_sums(weigh(counts, self._text_weights), top_k)

    @cached_property
    def _text_weights(self) -> np.ndarray:
        """With neighbours in the rows, rare terms count for less."""
        return self.idf if self.slips is None else self.idf**TEXT_IDF_POWER


def _policy_in(bundle: Bundle) -> TermPolicy:
    saved = bundle.settings["policy"]
    if "bridges" not in saved:
        return TermPolicy.from_json(saved)
    from spacy_dataless.features.bridges import Bridges

    return TermPolicy.from_json(saved, Bridges.among(bundle, saved["bridges"]["lang"]))


def _reopen(folder: Path, fingerprint: str) -> ConceptIndex:
    index = _in_use.get(fingerprint) or ConceptIndex.open(folder)
    if index.fingerprint != fingerprint:
        raise DatalessError(f"The index in {folder} was replaced. Load the pipeline again.")
    return index
