import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_dataless.io.documents import source_batches
from spacy_dataless.io.gold import gold_labels

NLP = spacy.blank("en")
GOLD = {"drinks": 1.0, "baking": 0.0}


def read(source, fields=("text",)):
    (batch,) = source_batches(source, fields)
    return batch.named_texts(fields), gold_labels(batch)


def labelled_doc():
    doc = NLP("Hot tea")
    doc.cats = dict(GOLD)
    return doc


@pytest.mark.parametrize(
    "source",
    [
        [("Hot tea", "drinks")],
        [["Hot tea", GOLD]],
        [("Hot tea", {"cats": GOLD})],
        [({"text": "Hot tea", "label": "baking"}, GOLD)],
        [{"Text": "Hot tea", "Label": "drinks"}],
        [labelled_doc()],
        [Example(NLP("Hot tea"), labelled_doc())],
        DocBin(docs=[labelled_doc()]),
    ],
)
def test_every_form_gives_the_same_text_and_label(source):
    assert read(source) == ({"text": ["Hot tea"]}, [("drinks",)])


def test_scores_are_gold_only_once_someone_has_changed_them(textcat, glossary_index):
    doc = textcat(["tea", "bread"], index=glossary_index)("Hot tea")
    assert read([doc])[1] == [None]
    doc.cats = {"tea": 0.0, "bread": 1.0}
    assert read([doc])[1] == [("bread",)]


def test_a_file_needs_no_text_column_for_a_model_of_other_fields(tmp_path):
    (tmp_path / "mail.csv").write_text("sender,subject\nann,receipt\n")
    fields = ("sender", "subject")
    assert read(tmp_path / "mail.csv", fields)[0] == {"sender": ["ann"], "subject": ["receipt"]}
