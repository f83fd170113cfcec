"""More keywords for each class, from a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.insight.corpus_words import CorpusWords
from spacy_dataless.insight.keywords import Keywords, with_keywords
from spacy_dataless.insight.meaning import own_terms
from spacy_dataless.insight.survey import Decisions
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.label_table import Knowledge, nearest_label
from spacy_dataless.models.membership import membership
from spacy_dataless.progress import track
from spacy_dataless.training.strategies import as_strategy
from spacy_dataless.training.trainer import TrainingRequest, train_classifier


@dataclass(frozen=True)
class TrialRule:
    candidates: int = 20  # A class tries so many words of a corpus,
    most_trials: int = 3000  # and all classes so many. Each costs as much as compiling a label.
    fewest_to_train_on: int = 30  # With fewer texts, the labels-only answers are the target.


RULE = TrialRule()
_TEXTS_AT_ONCE = 1000


def corpus_keywords(
    classifier: Classifier,
    knowledge: Knowledge,
    corpus: CorpusWords,
    sizes: Sequence[int],
    missing: Keywords,
) -> Keywords:
    """Words that bring the labels alone closer to a model trained on the texts.

    Each class tries its most telling words in turn, and keeps those that raise the agreement.
    A class whose size is 0 gets none: training would have filled it with others' texts. For the
    same reason the `missing` labels take part, and a word that is more theirs goes to no class.
    """
    given, mode = classifier.labels, classifier.decision.mode
    labels, filled = given, set(compress(given.class_names, sizes))
    if missing:
        labels = LabelSet({**given.to_mapping(), **missing}, mode.fallback)
        classifier = nearest_label(labels, mode, knowledge, warn=False)
    targets = _pseudo_labels(classifier, knowledge, list(corpus.texts))
    strengths = corpus.strengths(targets[:, :-1])
    of_missing = strengths[np.array([labels.class_names.index(name) for name in missing], int)]
    to_beat = of_missing.toarray().max(axis=0, initial=0)
    strengths.data *= strengths.data > to_beat[strengths.indices]
    theirs = {term for own in missing.values() for term in knowledge.policy.terms(" ".join(own))}
    barred = [own | theirs for own in own_terms(labels, knowledge.policy)]
    words = corpus.strongest(strengths, RULE.candidates, barred)
    words = [own if n in filled else [] for n, own in zip(labels.class_names, words, strict=True)]
    ids, counts = corpus.vocabulary.ids, corpus.counts.copy()
    counts.resize((counts.shape[0], len(ids) + 1))  # The last column stands for any unseen term.
    known = len(knowledge.terms())  # They come first in both vocabularies.

    def odds(keywords: Keywords) -> np.ndarray:
        """Classes x texts. A class's row depends on its own keywords alone."""
        expanded = LabelSet(with_keywords(labels, keywords), mode.fallback)
        table = nearest_label(expanded, mode, knowledge, warn=False).tables[TEXT]
        others = [ids.get(term, len(ids)) for term in islice(table.vocabulary.ids, known, None)]
        columns = np.append(np.arange(known), np.array(others, int))
        return np.exp(table.score(counts[:, columns])[0].clip(-15, 15)).T

    kept: dict[str, list[str]] = {name: [] for name in labels.class_names}
    wanted = targets.T.astype(bool).toarray()
    current = odds(kept)
    turns = min(max(map(len, words)), max(2, RULE.most_trials // len(words)))
    for turn in track(range(turns), "Trying keywords", unit="rounds", total=turns):
        total = current.sum(axis=0) + mode.may_reject
        right = current.sum(axis=0, where=wanted[:-1]) + mode.may_reject * wanted[-1]
        trial = {n: kept[n] + own[turn : turn + 1] for n, own in zip(kept, words, strict=True)}
        for row, (name, tried) in enumerate(zip(kept, odds(trial), strict=True)):
            change = tried - current[row]
            new_right, new_total = right + change * wanted[row], total + change
            if (new_right / new_total).sum() > (right / total).sum():
                kept[name], current[row], right, total = trial[name], tried, new_right, new_total
    return {name: kept[name] for name in given.class_names}


def _pseudo_labels(classifier: Classifier, knowledge: Knowledge, texts: list[str]) -> csr_array:
    """Texts x classes, and a last column for texts in none."""
    labels, mode = classifier.labels, classifier.decision.mode
    usable = np.count_nonzero(classifier.raw_scores({TEXT: texts[:_TEXTS_AT_ONCE]})[1])
    if usable >= RULE.fewest_to_train_on and (len(labels.classes) > 1 or mode.may_reject):
        request = TrainingRequest(labels, mode, knowledge, as_strategy(None), texts)
        classifier, _ = train_classifier(request, processes=1)
    answers = [
        own or [len(labels.classes)]
        for start in range(0, len(texts), _TEXTS_AT_ONCE)
        for own in Decisions.of(classifier, {TEXT: texts[start : start + _TEXTS_AT_ONCE]}).classes
    ]
    return membership(answers, len(labels.classes) + 1)
