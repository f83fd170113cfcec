import numpy as np

from spacy_dataless.features.words import decoded, encoded
from spacy_dataless.storage.spill import open_spill
from spacy_dataless.training import stored_texts
from spacy_dataless.training.stored_texts import StoredTexts, encoded_groups

TEXTS = ["", "one", "", "", "żółć 😀", "a far longer text\nin two lines", " ", "last", ""]


def test_any_texts_come_back_in_the_order_asked_for(monkeypatch):
    monkeypatch.setattr(stored_texts, "_SHARD_CHARACTERS", 10)
    documents = list(zip(TEXTS, reversed(TEXTS), strict=True))
    with open_spill() as spill:
        stored = StoredTexts(iter(documents), spill)
        assert len(stored.sizes) > 2
        assert list(stored) == documents
        positions = np.random.default_rng(0).integers(len(TEXTS), size=40)
        for field in (0, 1):
            assert stored.column(field, positions) == [documents[n][field] for n in positions]
        assert stored.column(0, np.arange(0)) == []


def test_groups_hold_each_text_once_and_whole(monkeypatch):
    for size in (1, 2, 7, 1000):
        monkeypatch.setattr(stored_texts, "CHARACTERS_AT_ONCE", size)
        groups = [(decoded(text), count) for text, count in encoded_groups(encoded(TEXTS))]
        assert [text for texts, _ in groups for text in texts] == TEXTS
        assert all(len(texts) == count > 0 for texts, count in groups)
        assert (len(groups) == 1) == (size == 1000)
