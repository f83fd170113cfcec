"""What every command does with messages, mistakes and interruptions."""

import atexit
import functools
import gc
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec

import typer

from spacy_dataless.cli.options import with_option_groups
from spacy_dataless.collector import existing_objects_frozen
from spacy_dataless.errors import DatalessError

Arguments = ParamSpec("Arguments")


class _Stopped(KeyboardInterrupt):
    """A signal, by its number, that unwinds the command as Ctrl-C does."""


class _WhatWasRead(logging.Handler):
    """Holds the readers' sentences, which go out as one line before the command's own."""

    def __init__(self) -> None:
        super().__init__()
        self._sentences: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self._sentences.append(record.getMessage())

    def say(self) -> None:
        if self._sentences:
            _print(" ".join(self._sentences))
            self._sentences.clear()

    @contextmanager
    def listening(self) -> Iterator[None]:
        log = logging.getLogger("spacy_dataless.io")
        level = log.level
        log.addHandler(self)
        log.setLevel(logging.INFO)
        try:
            yield
            self.say()
        finally:
            self._sentences.clear()
            log.setLevel(level)
            log.removeHandler(self)


_read = _WhatWasRead()


def tell(message: str) -> None:
    """Print to standard error, which leaves standard output to the results."""
    _read.say()
    _print(message)


def show(result: str | dict[str, Any]) -> None:
    """Print a result: a text as the terminal can spell it, and anything else as JSON."""
    from spacy_dataless.io.values import to_json

    _read.say()
    if isinstance(result, str):
        typer.echo(result.encode(sys.stdout.encoding or "utf-8", "replace"))
    else:
        typer.echo(to_json(result))


def _print(message: str) -> None:
    from spacy_dataless.io.screen import plain

    print(plain(message), file=sys.stderr)


def command(run: Callable[Arguments, None]) -> Callable[..., None]:
    """Show progress and warnings, and end on a user's mistake without a traceback."""

    @functools.wraps(run)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        from spacy_dataless.index.encoder import on_any_device
        from spacy_dataless.progress import showing_progress

        atexit.register(gc.freeze)  # Python's last collections would take half a second.
        try:
            with (
                existing_objects_frozen(),
                _signals_as_interrupts(),
                _read.listening(),
                showing_progress(),
                on_any_device(),
                warnings.catch_warnings(),
            ):
                warnings.showwarning = lambda message, *_, **__: _print(f"Warning: {message}")
                run(*args, **kwargs)
                sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(141) from None
        except _Stopped as stop:
            raise typer.Exit(128 + stop.args[0]) from None
        except KeyboardInterrupt:
            raise typer.Exit(130) from None
        except (DatalessError, OSError) as error:
            tell(f"Error: {error}")
            raise typer.Exit(1) from None

    return with_option_groups(guarded)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """SIGTERM and SIGHUP would end the process at once, and leave its drafts behind."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup one is ignored, and stays so.
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        taken = []

    def handle_all(handler: Any) -> None:
        for number in taken:
            signal.signal(number, handler)

    def stop(number: int, _: object) -> None:
        handle_all(signal.SIG_IGN)  # A second signal must not cut the cleaning short.
        raise _Stopped(number)

    handle_all(stop)
    try:
        yield
    finally:
        handle_all(signal.SIG_DFL)
