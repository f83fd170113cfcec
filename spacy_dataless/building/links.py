"""Linking a language's words to English terms, by the nearness of their embeddings."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.building.distill import centred
from spacy_dataless.errors import import_extra
from spacy_dataless.features.analyzer import STOP_MARK
from spacy_dataless.features.bridge import LINKS, pack_bridge
from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.progress import track
from spacy_dataless.storage.packed import pack


@dataclass(frozen=True)
class LinkRule:
    """An entry's weights are a softmax over its best candidates, by cosine and by frequency."""

    candidates: int = 24
    temperature: float = 0.15
    commonness: float = 0.01  # What a term gains for each nat of its frequency,
    mismatch: float = 0.02  # and loses for each between that and the entry's.
    # A word that is commoner than its term, as a particle is, weighs less: by this power of the
    # ratio of their information, which is counted from this frequency down.
    information_power: float = 2.0
    empty_frequency: float = 0.1
    # A rare name is not embedded in English. Spelled alike, it counts as so near, and so frequent.
    same_spelling: float = 1.0
    rare_frequency: float = 2e-7
    # So short a word is spelled alike in many languages. If some negations are listed, it must be.
    ambiguous_bytes: int = 3


RULE = LinkRule()
_COMMONEST, _ROWS_AT_ONCE = 0.02, 256


class Targets:
    """The index's terms. Those that are embedded come first."""

    def __init__(
        self,
        index: ConceptIndex,
        frequencies: Mapping[str, float],
        embed: Callable[[list[str]], np.ndarray],
    ) -> None:
        """`frequencies` are those of the English words to embed. A term is its words' mean."""
        self._policy = policy = index.policy
        of_word = {word: policy.term(word) for word in frequencies}
        of_word = {w: t for w, t in of_word.items() if t in index.ids and not _is_fragment(t)}
        embedded = dict.fromkeys(of_word.values())
        terms = embedded | dict.fromkeys(index.terms)
        self._ids = {term: number for number, term in enumerate(terms)}
        rows = np.array([self._ids[term] for term in of_word.values()])
        own = np.array([frequencies[word] for word in of_word], np.float32)
        members = csr_array((np.sqrt(own), (rows, np.arange(len(rows)))))
        self._vectors = unit_vectors(members @ centred(embed(list(of_word))))
        self._frequencies = np.bincount(rows, own, len(terms))
        self._frequencies[len(embedded) :] = RULE.rare_frequency
        self._negates = np.array([term in policy.negating_terms for term in terms])

    def packed(self) -> np.ndarray:
        return pack(targets="\n".join(self._ids))

    def bridge(
        self,
        entries: Sequence[Sequence[str]],
        frequencies: Mapping[str, float],
        embeddings: np.ndarray,
        respellings: Mapping[str, str] | None = None,
        negations: Collection[str] = (),
    ) -> np.ndarray:
        """The packed bridge. `embeddings` are those of the entries' first forms."""
        terms, cosines = _nearest(centred(embeddings), self._vectors)
        alike = np.array([self._ids.get(self._policy.term(own[0]), 0) for own in entries])
        is_name = alike >= len(self._vectors)
        terms = np.column_stack([terms, alike])
        cosines = np.column_stack([cosines, np.where(is_name, RULE.same_spelling, -np.inf)])
        own = np.array([[sum(map(frequencies.__getitem__, forms))] for forms in entries])
        theirs = self._frequencies[terms]
        scores = cosines + RULE.commonness * np.log(theirs)
        scores -= RULE.mismatch * np.abs(np.log(theirs / own))
        best = np.argsort(-scores, axis=1)[:, :LINKS]
        terms, scores, theirs = (np.take_along_axis(a, best, 1) for a in (terms, scores, theirs))
        weights = np.exp((scores - scores[:, :1]) / RULE.temperature)
        weights /= weights.sum(axis=1, keepdims=True)
        weights *= (_information(own) / _information(theirs)).clip(max=1) ** RULE.information_power
        self._settle_negations([forms[0] for forms in entries], negations, terms, weights)
        return pack_bridge(entries, terms, weights, respellings or {})

    def _settle_negations(
        self, words: list[str], listed: Collection[str], terms: np.ndarray, weights: np.ndarray
    ) -> None:
        """In place. A negation is as common as a particle, but much of a text's tone is in it."""
        is_listed = np.array([word in listed for word in words])
        is_short = np.array([len(word.encode()) <= RULE.ambiguous_bytes for word in words])
        negates = self._negates[terms[:, 0]]
        weights[negates | is_listed] = np.eye(LINKS)[0]
        terms[is_listed & ~negates, 0] = self._ids[self._policy.term("not")]
        mistaken = negates & is_short & ~is_listed & bool(listed)
        terms[mistaken, 0], weights[mistaken] = self._ids[self._policy.term("the")], 0


def _is_fragment(term: str) -> bool:
    """Such as the t of "can't"."""
    return term.startswith(STOP_MARK) and len(term) == 2 and term[1] not in "ai"


def _information(frequencies: np.ndarray) -> np.ndarray:
    return np.log(RULE.empty_frequency / frequencies.clip(max=_COMMONEST))


def _nearest(points: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points x candidates: the nearest vectors, and their cosines."""
    torch = import_extra("torch", extra="encoder", purpose="Building a bridge")
    kind = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    blocks, columns = (
        torch.tensor(points, dtype=kind).split(_ROWS_AT_ONCE),
        torch.tensor(vectors, dtype=kind).T,
    )
    found = [
        (block @ columns).float().topk(min(RULE.candidates, len(vectors)))
        for block in track(blocks, "Linking", unit="blocks", total=len(blocks))
    ]
    cosines, nearest = (torch.cat(parts).numpy() for parts in zip(*found, strict=True))
    return nearest, cosines
