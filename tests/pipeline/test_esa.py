import json

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_dataless import DatalessError


def embedder(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("dataless_esa", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return embedder()


def test_concepts_are_named_and_related_texts_are_close(nlp):
    mars, venus, soup = (nlp(text)._.esa for text in ("a rover on Mars", "Venus probe", "soup"))
    titles, weights = zip(*mars.top(5), strict=True)
    assert any("Mars" in title for title in titles)
    assert list(weights) == sorted(weights, reverse=True)
    assert mars.similarity(mars) == pytest.approx(1)
    assert mars.similarity(venus) > 0.1 > mars.similarity(soup)
    assert mars.similarity(venus) == pytest.approx((mars.to_scipy() @ venus.to_scipy().T)[0, 0])


def test_the_vector_is_the_weighted_sum_of_its_terms_rows(glossary_index):
    nlp = embedder(index=str(glossary_index), top_k=2)
    index = nlp.get_pipe("dataless_esa").index
    terms = np.array([index.vocabulary.ids[term] for term in index.policy.terms("coffee oven")])
    expected = (index.idf[terms] * [1 + np.log(2), 1]) @ index.postings.rows(terms).toarray()
    expected[np.argsort(expected)[:-2]] = 0
    found = nlp("coffee, coffee, oven")._.esa.to_scipy().toarray()[0]
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), rtol=1e-5)


def test_strings_tokens_spans_and_batches_agree(nlp, news):
    embed, doc = nlp.get_pipe("dataless_esa").embed, nlp("Jazz trumpet solos")
    assert embed(doc.text) == embed(doc) == embed(doc[:]) == doc._.esa
    assert embed(doc[0]) == embed("jazz") != doc._.esa
    texts = [row["text"] for row in news] * 2
    assert [doc._.esa for doc in nlp.pipe(texts)] == list(map(embed, texts))


def test_a_text_without_known_words_has_an_empty_vector(nlp):
    vector = nlp("?!")._.esa
    assert (vector.top(3), vector.similarity(nlp("jazz")._.esa)) == ([], 0)


def test_the_vector_survives_every_way_of_moving_a_doc(nlp):
    doc = nlp("Jazz trumpet solos")
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    assert next(DocBin().from_bytes(stored).get_docs(nlp.vocab))._.esa == doc._.esa
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.esa.top(3) == doc._.esa.top(3)
    assert json.loads(json.dumps(doc._.esa.to_json()))["ids"] == doc._.esa.ids.tolist()
    assert doc[:1].as_doc(copy_user_data=True)._.esa is None


def test_two_indexes_in_one_process(nlp, glossary_index):
    small, large = embedder(index=str(glossary_index))("trumpet")._.esa, nlp("trumpet")._.esa
    assert small.top(9) == [("Trumpet", 1)]
    assert len(large.top(9)) == 9
    with pytest.raises(DatalessError, match="different indexes"):
        small.similarity(large)


def test_an_attribute_that_is_taken_is_not_overwritten():
    Doc.set_extension("mine", default=1, force=True)
    with pytest.raises(DatalessError, match=r"registered Doc\._\.mine"):
        embedder(attribute="mine")
    assert embedder(attribute="concepts")("jazz")._.concepts.top(1)


@pytest.mark.parametrize("top_k", [0, -3])
def test_a_bad_top_k_is_refused(top_k):
    with pytest.raises(DatalessError, match="whole number"):
        embedder(top_k=top_k)
