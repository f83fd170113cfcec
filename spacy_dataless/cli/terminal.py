"""What every command does with messages, mistakes and interruptions."""

import functools
import os
import sys
import warnings
from collections.abc import Callable
from typing import ParamSpec

import typer

from spacy_dataless.cli.options import with_option_groups
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.printable import plain

Arguments = ParamSpec("Arguments")


def tell(message: str) -> None:
    """Print to standard error, which leaves standard output to the results."""
    print(plain(message), file=sys.stderr)


def command(run: Callable[Arguments, None]) -> Callable[..., None]:
    """Show progress and warnings, and end on a user's mistake without a traceback."""

    @functools.wraps(run)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        from spacy_dataless.progress import showing_progress

        try:
            with showing_progress(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
                run(*args, **kwargs)
                sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(141) from None
        except KeyboardInterrupt:
            raise typer.Exit(130) from None
        except (DatalessError, OSError) as error:
            tell(f"Error: {error}")
            raise typer.Exit(1) from None

    return with_option_groups(guarded)
