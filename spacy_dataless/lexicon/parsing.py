"""Reading a corpus as texts or Docs, which are parsed if the pipeline has a parser."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc

from spacy_dataless.features.languages import blank_language
from spacy_dataless.io.documents import Source, source_batches
from spacy_dataless.progress import track

_PARSED_AT_ONCE = 100_000  # characters, which bounds the memory that a parser takes


def read_parsed(source: Source, nlp: Language | None) -> tuple[Iterator[str | Doc], Language]:
    """Also the pipeline: without `nlp`, a blank one in the Docs' language or in English."""
    chosen = nlp or blank_language("en")
    vocab = chosen.vocab
    batches = source_batches([source] if isinstance(source, Doc) else source, ["text"], pairs=False)
    items = chain.from_iterable(batch.documents(vocab) for batch in batches)
    first = next(items, "")
    if nlp is None and isinstance(first, Doc) and first.lang_ not in ("", "en"):
        chosen = blank_language(first.lang_)
    read = track(chain([first], items), "Reading", unit="texts")
    if any("token.dep" in chosen.get_pipe_meta(name).assigns for name in chosen.pipe_names):
        return _parse(read, chosen), chosen
    return read, chosen


def _parse(items: Iterable[str | Doc], nlp: Language) -> Iterator[Doc]:
    """Parse what is not parsed yet, leaving the caller's Docs as they are."""
    step = min(nlp.max_length, _PARSED_AT_ONCE)
    for parsed, group in groupby(items, lambda x: isinstance(x, Doc) and x.has_annotation("DEP")):
        if parsed:
            yield from cast(Iterable[Doc], group)
        else:
            # spaCy cannot hold a lone surrogate.
            texts = (str(item).encode(errors="replace").decode() for item in group)
            pieces = (text[at : at + step] for text in texts for at in range(0, len(text), step))
            yield from nlp.pipe(pieces, batch_size=32)
