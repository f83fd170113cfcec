"""Training starts from any source of scores, whatever terms that has."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.label_table import Knowledge, nearest_label
from spacy_dataless.training.documents import Labelled
from spacy_dataless.training.strategies import co_training
from spacy_dataless.training.teachers import TableTeacher, trust_in_names
from spacy_dataless.training.trainer import TrainingRequest, train_classifier


def test_a_teacher_with_another_vocabulary(glossary_index, kitchen_texts):
    index = ConceptIndex.open(glossary_index)
    meant = LabelSet({"a": "bread oven pastry flour", "b": "espresso leaves coffee tea"})
    teacher = TableTeacher(nearest_label(meant, Mode(), Knowledge(index.policy)))
    knowledge, codes = Knowledge(index.policy, index), LabelSet({"a": "x1", "b": "x2"})
    request = TrainingRequest(
        codes, Mode(), knowledge, co_training(), kitchen_texts, teacher=teacher
    )
    classifier, _ = train_classifier(request, processes=1)
    assert classifier.predict({"text": kitchen_texts}).best_labels() == ["b"] * 4 + ["a"] * 4


def test_a_teachers_rows_follow_the_terms_and_undo_their_weights():
    policy = ConceptIndex.open().policy
    classifier = nearest_label(LabelSet(["cat", "dog"]), Mode(), Knowledge(policy))
    other = nearest_label(LabelSet(["ant", "dog"]), Mode(), Knowledge(policy)).text_table
    rows = TableTeacher(classifier).rows(other.vocabulary, np.array([1.0, 2.0]))
    np.testing.assert_allclose(rows, [[0, 0], [0, 6 * 0.47 / 2]])


def test_names_are_judged_within_the_examples_own_shares():
    policy = ConceptIndex.open().policy
    teacher = TableTeacher(nearest_label(LabelSet(["cat", "dog"]), Mode(), Knowledge(policy)))

    def trust(texts, classes):
        examples = [Labelled((text,), (), "") for text in texts]
        return trust_in_names(teacher, examples, csr_array(np.eye(2)[classes]), True)

    # Examples of one class say nothing, however low it scores: this is the prior, 2 x 2 in logits.
    assert trust(["cat"] * 90 + ["dog"] * 10, [1] * 100) == pytest.approx(1 / (1 + np.exp(-4)))
    assert trust(["cat", "dog"] * 50, [0, 1] * 50) > 0.999
    assert trust(["cat", "dog"] * 50, [1, 0] * 50) < 0.001
