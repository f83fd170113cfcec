"""From a corpus to its named groups."""

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.discovery.clustering import ClusteredCorpus, cluster
from spacy_dataless.insight.discovery.measures import Fit, Measures
from spacy_dataless.insight.discovery.naming import group_name
from spacy_dataless.insight.discovery.result import Discovery, Group
from spacy_dataless.insight.discovery.selection import candidates, first_list, missed_clusters
from spacy_dataless.insight.meaning import concept_titles
from spacy_dataless.insight.subject import (
    Subject,
    component_of,
    is_named_by_examples,
    knowledge_of,
    untrained_classifier,
)
from spacy_dataless.io.documents import Source
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier

MOST_GROUPS = 10
_KEYWORDS, _CONCEPTS = 10, 5
_FEWEST_MENTIONS = 2  # Of a word that the index knows, since a group can be three short texts.


def discover(
    corpus: Source, labels: Subject | None = None, *, groups: int = MOST_GROUPS
) -> Discovery:
    """Up to so many groups of texts that fit no label, best first; without labels, a first list.

    docs/discovering.md describes the result.
    """
    if not isinstance(groups, int | np.integer) or groups < 1:
        raise DatalessError(f"The number of groups must be 1 or more, not {groups!r}.")
    component = component_of(labels, may_be_empty=True)
    classifier = None
    if component.labels:
        # Training spreads a missing label's texts over the others, so the wording is the judge.
        by_examples = is_named_by_examples(component)
        classifier = component.classifier if by_examples else untrained_classifier(component)
    fields = list(component.classifier.tables) if classifier else [TEXT]
    clustered = cluster(corpus, knowledge_of(component), fields)
    given = classifier.labels.to_mapping() if classifier else {}
    if clustered is None:
        return Discovery([], given, {})
    found = find_groups(clustered, classifier, component.concept_index, groups)
    return Discovery(found, given, clustered.set_aside)


def find_groups(
    corpus: ClusteredCorpus, classifier: Classifier | None, index: ConceptIndex | None, most: int
) -> list[Group]:
    """Clusters with no words of their own are left out."""
    tree, words, taken = corpus.tree, corpus.words, set()
    if classifier is None:
        chosen, strengths = first_list(tree, most), words.strengths(tree.members, _FEWEST_MENTIONS)
    else:
        labels, fit = classifier.labels, Fit.of(classifier, words.texts)
        tree, taken = candidates(tree, fit), {name.casefold() for name in labels.names}
        strengths = words.strengths(tree.members, _FEWEST_MENTIONS)
        measures = Measures.of(tree, corpus.points, strengths, fit)
        chosen = missed_clusters(tree, measures, len(labels.classes), most)
        if labels.complements:  # "Spam" and "not spam" leave nothing out.
            chosen = [each._replace(confident=False) for each in chosen]
    telling = words.strongest(strengths[np.array([own.cluster for own in chosen], int)], _KEYWORDS)
    found = []
    for choice, keywords in zip(chosen, telling, strict=True):
        if not keywords:
            continue
        leaves = tree.clusters[choice.cluster]
        rows = np.random.default_rng(0).permutation(np.flatnonzero(leaves[tree.leaf_of]))
        name = group_name(keywords, [words.texts[n] for n in rows], words.vocabulary.policy, taken)
        taken.add(name.casefold())
        (concepts,) = concept_titles(LabelSet({"group": keywords}, literal=True), index, _CONCEPTS)
        documents = corpus.documents(leaves)
        share = len(documents) / len(corpus.positions)
        found.append(Group(name, keywords, concepts, choice.confident, share, documents))
    return found
