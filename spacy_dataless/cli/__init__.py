"""`python -m spacy dataless ...`

spaCy imports this package for every one of its commands, so each command module imports the
rest of the plugin only inside its function.
"""

import typer
from spacy.cli import app as spacy_app

from spacy_dataless.cli.audit import audit
from spacy_dataless.cli.bridge import bridge
from spacy_dataless.cli.classify import classify
from spacy_dataless.cli.discover import discover
from spacy_dataless.cli.explain import explain
from spacy_dataless.cli.index import index
from spacy_dataless.cli.labels import labels
from spacy_dataless.cli.lexicon import lexicon
from spacy_dataless.cli.options import StrictCommand
from spacy_dataless.cli.report import report
from spacy_dataless.cli.teach import teach
from spacy_dataless.cli.train import train

app = typer.Typer(
    name="dataless",
    help="Classify text from label names alone.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
_ON_TEXTS = classify, train, teach, audit, explain, labels, discover, report
for command in (*_ON_TEXTS, index, bridge, lexicon):
    app.command(cls=StrictCommand)(command)
spacy_app.add_typer(app)
