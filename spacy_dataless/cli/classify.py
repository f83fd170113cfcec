"""`spacy dataless classify`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice, apply_top_k
from spacy_dataless.cli.terminal import command


@command
def classify(
    input: options.Texts,
    *,
    choice: ClassifierChoice,
    output: Annotated[
        Path | None, typer.Option(help="A .jsonl, .csv or .spacy file.  [default: the screen]")
    ] = None,
    top_k: options.TopK = None,
    text_column: options.TextColumn = None,
    overwrite_fields: Annotated[
        bool, typer.Option("--overwrite-fields", help="Replace the input's prediction and cats.")
    ] = False,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Write each input row with its prediction and cats added."""
    from spacy_dataless.io.classifying import classify_corpus
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.output import open_output, refuse_inputs

    corpus = Corpus(input, text_column=text_column)
    if output is not None:
        refuse_inputs(output, None, choice.inputs)
    nlp, categorizer = choice.for_texts(corpus).open()
    apply_top_k(categorizer, top_k)
    top_k = categorizer.settings.top_k
    with open_output(output, corpus, overwrite_fields, tokenizer=nlp.tokenizer, force=force) as out:
        classify_corpus(categorizer.classifier, corpus, out, processes, scheduler, top_k)
