"""The corpus in each form that users give it, and the pipeline that reads it."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.docbin_reader import DocBatch
from spacy_dataless.progress import track
from spacy_dataless.terms.languages import blank_language

Source = str | os.PathLike[str] | Corpus | Iterable[str | Doc]

_PARSED_AT_ONCE = 100_000  # characters, which bounds the memory that a parser takes


def read_source(source: Source, nlp: Language | None) -> tuple[Iterator[str | Doc], Language]:
    """The texts and Docs, parsed if the pipeline can do that, and the pipeline."""
    if isinstance(source, str | os.PathLike):
        source = Corpus(os.fspath(source))
    if isinstance(source, Corpus):
        nlp = nlp or blank_language("en")
        items = _read_corpus(source, nlp)
    else:
        items = map(_checked, [source] if isinstance(source, Doc) else source)
        first = next(items, "")
        nlp = nlp or blank_language((first.lang_ if isinstance(first, Doc) else "") or "en")
        items = chain([first], items)
    items = track(items, "Reading", unit="texts")
    if any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        items = _parse(items, nlp)
    return items, nlp


def _read_corpus(corpus: Corpus, nlp: Language) -> Iterator[str | Doc]:
    for batch in corpus.batches():
        if isinstance(batch, DocBatch) and corpus.text_columns in ([], ["text"]):
            yield from batch.docs.get_docs(nlp.vocab)
        else:
            yield from batch.texts


def _checked(item: object) -> str | Doc:
    if not isinstance(item, str | Doc):
        raise DatalessError(
            f"The corpus holds a {type(item).__name__}. Give strings, Docs, or a file's path."
        )
    return item


def _parse(items: Iterable[str | Doc], nlp: Language) -> Iterator[Doc]:
    """Parse what is not parsed yet, leaving the caller's Docs as they are."""
    step = min(nlp.max_length, _PARSED_AT_ONCE)
    for parsed, group in groupby(items, lambda x: isinstance(x, Doc) and x.has_annotation("DEP")):
        if parsed:
            yield from cast(Iterable[Doc], group)
        else:
            texts = map(str, group)
            pieces = (text[at : at + step] for text in texts for at in range(0, len(text), step))
            yield from nlp.pipe(pieces, batch_size=32)
