"""The words that set some texts apart from the rest, as far as they may be shown and saved."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.analyzer import is_identifier, is_topical
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.insight.meaning import top_columns
from spacy_dataless.insight.sampling import spellings
from spacy_dataless.models.label_table import Knowledge
from spacy_dataless.training.fields import RULE as TERM_RULE


@dataclass(frozen=True)
class WordRule:
    fewest_mentions: int = 3  # Among a class's texts.
    # A word that the index lacks is often one writer's name or address, unless it is this common.
    share_for_new_words: float = 0.08


RULE = WordRule()


class CorpusWords:
    """Keywords are saved as text, so what training keeps out of a model stays out of them too.

    The texts must be distinct, or one text's secret could pass for a common word.
    """

    def __init__(self, texts: Sequence[str], knowledge: Knowledge) -> None:
        policy = replace(knowledge.policy, skips_addresses=True, skips_markup=True)
        self.texts = texts
        self.vocabulary = Vocabulary(policy, list(knowledge.terms()), grows=True)
        self.counts = self.vocabulary.count(texts)
        # A word of another language is one keyword, and not one for each of its links.
        own = self.vocabulary.count(texts, as_keywords=True) if policy.bridges else self.counts
        self._present = own.sign()
        self._terms, known = list(self.vocabulary.ids), self.vocabulary.core
        self._may_be_shown = np.zeros(len(self._terms), bool)
        for number in np.unique(self.counts.indices).tolist():
            term = self._terms[number]
            is_word = is_topical(term) and len(term.encode()) > 1
            is_word &= not (policy.bridges and term in policy.negating_terms)
            self._may_be_shown[number] = is_word and (number < known or not is_identifier(term))

    def strengths(
        self, members: csr_array, fewest_mentions: int = RULE.fewest_mentions
    ) -> csr_array:
        """Classes x terms, up to 1: the term's recall, times its precision beyond chance.

        `members` is texts x classes.
        """
        present = self._present
        found = (members.T @ present).tocsr()
        sizes = np.repeat(members.sum(axis=0), np.diff(found.indptr))
        for_new_words = np.maximum(TERM_RULE.fewest_documents, RULE.share_for_new_words * sizes)
        fewest = np.where(found.indices >= self.vocabulary.core, for_new_words, fewest_mentions)
        precision = found.data / (present.sum(axis=0)[found.indices] + fewest_mentions)
        is_allowed = (found.data >= fewest) & self._may_be_shown[found.indices]
        found.data *= (precision - sizes / len(self.texts)).clip(min=0) * is_allowed / sizes
        found.eliminate_zeros()
        return found

    def strongest(
        self, strengths: csr_array, count: int, barred: Sequence[Collection[str]] | None = None
    ) -> list[list[str]]:
        """Each class's words, best first. `barred` has the terms that each may not get."""
        terms, barred = self._terms, barred or [()] * strengths.shape[0]
        ranked = top_columns(strengths, count + max(map(len, barred), default=0))
        best = [
            [term for term in own if terms[term] not in unwanted][:count]
            for own, unwanted in zip(ranked, barred, strict=True)
        ]
        spelled = spellings(self.vocabulary.policy, self.texts, self._present, set().union(*best))
        words = ([spelled[terms[term]] for term in own if terms[term] in spelled] for own in best)
        return [list(dict.fromkeys(own)) for own in words]
