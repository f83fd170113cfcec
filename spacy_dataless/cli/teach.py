"""`spacy dataless teach`"""

import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import LabelOptions
from spacy_dataless.cli.terminal import command, tell


@command
def teach(
    corpus: Annotated[str, typer.Argument(help="Unlabelled texts: a file or a folder.")],
    output_dir: Annotated[Path, typer.Argument(help="Where to write the pipeline.")],
    *,
    choice: LabelOptions,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Whether to open the page in a browser.")] = True,
    text_column: options.TextColumn = None,
    processes: options.Processes = None,
    force: options.Force = False,
) -> None:
    """Answer questions on a local page, and get an audited pipeline.

    The same command resumes. Without labels, the page proposes some.
    """
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.teach.background import Background
    from spacy_dataless.teach.files import SessionFiles
    from spacy_dataless.teach.server import open_in_browser, require_libraries, serving
    from spacy_dataless.teach.session import Session
    from spacy_dataless.teach.settings import Settings
    from spacy_dataless.teach.texts import Texts

    require_libraries()
    source = Corpus(corpus, text_column=text_column)
    files, labels = SessionFiles(output_dir, force), choice.given_labels()
    files.check(source, list(filter(None, (choice.labels, choice.index))))
    texts = Texts(source)
    settings = Settings(source, choice.settings(), choice.for_texts(texts.texts).lang, processes)
    # What the user gave has been reported. The session's own reading of its files need not be.
    logging.getLogger("spacy_dataless.io").setLevel(logging.WARNING)
    with files.locked():
        files.start_labels(labels, settings.mode.fallback)
        session = Session(settings, files, texts)
        with Background(session) as background, serving(session, background, port) as address:
            if count := len(session.answers.entries):
                tell(f"Resuming with {count:,} answers, and the labels in {files.labels}.")
            tell(f"Each answer is saved at once in {files.answers}. Ctrl-C stops. The page is at:")
            print(address, flush=True)
            if browser and _has_screen():
                open_in_browser(address, files.private)
            try:
                # Or each full collection of all that is imported would hold up a request.
                gc.freeze()
                background.run(tell)
            finally:
                if session.version > session.finished_version:
                    tell(
                        f"Your work is saved, but is not in {files.pipeline} yet. "
                        "Run the command again, and choose Finish."
                    )


def _has_screen() -> bool:
    """Without one, a browser for the terminal would take it over."""
    is_desktop = sys.platform in ("win32", "darwin")
    return is_desktop or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"})
