"""The options that several commands take."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

import typer

Texts = Annotated[str, typer.Argument(help="Texts: a file, a folder, or - for standard input.")]
TextColumn = Annotated[str | None, typer.Option(help="The field that holds the text.")]
Processes = Annotated[int | None, typer.Option(help="How many cores to use.  [default: all]")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to work on.")]


def with_option_groups(run: Callable[..., None]) -> Callable[..., None]:
    """Where a command takes a dataclass, offer its fields as options."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for parameter in inspect.signature(run).parameters.values():
        if is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[parameter.name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(run)
    def gathering(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        run(**given)

    by_name = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    gathering.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathering
