"""The options that name an oracle, and the oracle that they name."""

import pkgutil
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from spacy_dataless.errors import DatalessError

if TYPE_CHECKING:
    from spacy_dataless.answers.base import Oracle


@dataclass(frozen=True)
class OracleOptions:
    oracle: Annotated[
        str | None,
        Option(
            help="Whom to ask for labels: chat:MODEL, zero-shot:MODEL, spacy:PIPELINE, "
            "or python:FILE.py:FUNCTION."
        ),
    ] = None
    oracle_url: Annotated[
        str | None, Option(help="The address of a chat oracle's endpoint, up to /v1.")
    ] = None
    oracle_prompt: Annotated[
        str | None,
        Option(help="Instructions for a chat oracle, or a zero-shot one's template with {}."),
    ] = None
    budget: Annotated[
        int | None, Option(help="The most texts to ask about, in all runs.  [default: 100]")
    ] = None
    answers: Annotated[
        Path | None, Option(help="The .jsonl file that keeps the answers from run to run.")
    ] = None

    def open(self) -> "Oracle | None":
        from spacy_dataless.answers.oracles import FunctionOracle, named_oracle

        kind, _, target = (self.oracle or "").partition(":")
        if self.oracle_url is not None and kind != "chat":
            raise DatalessError("--oracle-url is for --oracle chat:MODEL. Give both, or neither.")
        if self.oracle_prompt is not None and kind not in ("chat", "zero-shot"):
            raise DatalessError("--oracle-prompt is for chat and zero-shot oracles. Leave it out.")
        if self.oracle is None:
            return None
        if kind == "python":  # Only here: a config, which may be someone else's, runs no file.
            return FunctionOracle(_function(target), f"python:{Path(target).name}")
        return named_oracle(self.oracle, self.oracle_url, self.oracle_prompt)


def _function(target: str) -> Callable[..., Any]:
    source, _, name = target.rpartition(":")
    form = "Write --oracle python:FILE.py:FUNCTION, or python:MODULE:FUNCTION if it is installed."
    if source.endswith(".py"):
        if not (file := Path(source).expanduser()).is_file():
            raise DatalessError(f"There is no file {source}. {form}")
        found = runpy.run_path(str(file)).get(name)
    else:
        try:
            found = pkgutil.resolve_name(target) if source else None
        except (ImportError, AttributeError, ValueError) as error:
            raise DatalessError(f"Cannot import {target!r}: {error}. {form}") from error
    if not callable(found):
        raise DatalessError(f"{target!r} names no function. {form}")
    return found
