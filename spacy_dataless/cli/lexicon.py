"""`spacy dataless lexicon`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.terminal import command, tell
from spacy_dataless.errors import DatalessError

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_dataless.lexicon import Lexicon

_PHRASES_SHOWN = 20
_CONTEXTS_SHOWN = 8


@command
def lexicon(
    corpus: options.Texts,
    seeds: Annotated[Path, typer.Option(help="A file that maps each category to its phrases.")],
    output: Annotated[Path, typer.Option(help="Where to write the ruler patterns (JSON Lines).")],
    contexts: Annotated[
        Path | None, typer.Option(help="Where to write the context patterns (JSON Lines).")
    ] = None,
    size: Annotated[int, typer.Option(help="The most new phrases for each category.")] = 100,
    strategy: Annotated[str, typer.Option(help="mutual or rote.")] = "mutual",
    lang: Annotated[
        str | None, typer.Option(help="The corpus's language code.  [default: en]")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A pipeline whose tokenizer and noun chunks to use.")
    ] = None,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Grow a few seed phrases into patterns for entity_ruler and span_ruler."""
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.output import check_output, holds
    from spacy_dataless.lexicon import bootstrap_lexicon

    texts = Corpus(corpus, text_column=text_column)
    for path in (output, contexts):
        check_output(path, texts, [seeds, model], force)
    if contexts and holds(output, contexts):
        raise DatalessError(f"{contexts} is the output too. Write to another file.")
    learned = bootstrap_lexicon(
        texts, seeds, size=size, strategy=strategy, nlp=_pipeline(lang, model)
    )
    learned.write_patterns(output, force=force)
    if contexts:
        learned.write_contexts(contexts, force=force)
    _show(learned)
    tell(f"Wrote {sum(map(len, learned.phrases.values()))} patterns to {output}")


def _pipeline(lang: str | None, model: str | None) -> "Language":
    from spacy_dataless.features.languages import blank_language
    from spacy_dataless.storage.pipelines import load_pipeline

    if model is None:
        return blank_language(lang or "en")
    nlp = load_pipeline(model)
    if lang not in (None, nlp.lang):
        raise DatalessError(f"{model} is for {nlp.lang!r}, not {lang!r}. Leave --lang out.")
    return nlp


def _show(learned: "Lexicon") -> None:
    for category, contexts in learned.contexts.items():
        phrases = learned.learned(category)
        tell(f"{category}: {len(phrases)} new")
        if phrases:
            more = ", ..." if len(phrases) > _PHRASES_SHOWN else ""
            tell(f"  {', '.join(phrases[:_PHRASES_SHOWN])}{more}")
        for context in contexts[:_CONTEXTS_SHOWN]:
            tell(
                f"  {context.score:6.2f}  {context.pattern}  ({context.known} of {context.phrases})"
            )
    if learned.error_bound is not None:
        tell(f"Error bound of the rote learner: {learned.error_bound:.3f}")
