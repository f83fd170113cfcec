"""The script that rebuilds the bundled index, with its models replaced by arithmetic."""

import numpy as np
import pytest

from spacy_dataless.building.pages import Article
from spacy_dataless.index.concepts import ConceptIndex

sources = pytest.importorskip("scripts.bundled_index.sources")
message_kinds = pytest.importorskip("scripts.bundled_index.message_kinds")
teachers = pytest.importorskip("scripts.bundled_index.teachers")


def test_a_stopped_run_computes_only_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(teachers, "_TEXTS_A_FILE", 2)
    texts, computed = ["a", "bb", "ccc", "a", "dddd", "eeeee"], []

    def lengths(some):
        if len(computed) == stop_after:
            raise KeyboardInterrupt
        computed.extend(some)
        return np.array([[len(text)] for text in some])

    stop_after = 2
    with pytest.raises(KeyboardInterrupt):
        teachers.kept(tmp_path, texts, lengths)
    stop_after = None
    assert teachers.kept(tmp_path, texts, lengths).ravel().tolist() == [1, 2, 3, 1, 4, 5]
    assert sorted(computed) == sorted(set(texts))


def test_concepts_are_vital_or_much_mentioned_and_not_the_longest(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "CONCEPTS", 2)
    (tmp_path / "wikipedia").mkdir()
    (tmp_path / "wikipedia" / "vital-titles.txt").write_text("Debt\n")
    articles = [
        Article("Debt", "Money owed."),
        Article("Debt", "A newer lead."),
        Article("A long song", "La " * 500),
        Article("Gift card", "A voucher."),
    ]
    chosen = sources.choose_concepts(tmp_path, articles, ["I lost my gift card"])
    assert [each.title for each in chosen] == ["Debt", "Gift card"]
    assert chosen[0].text.split("\n")[:2] == ["A newer lead.", "Money owed."]


def test_the_bundled_kinds_are_those_of_the_messages():
    bundled = ConceptIndex.open()
    rebuilt = ConceptIndex(message_kinds.with_message_kinds(bundled.bundle))
    for own, expected in zip(bundled.kinds, rebuilt.kinds, strict=True):
        np.testing.assert_allclose(own, expected, atol=1e-5)
