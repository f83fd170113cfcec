"""The options that several commands take."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

Texts = Annotated[str, typer.Argument(help="Texts: a file, a folder, or - for standard input.")]
TextColumn = Annotated[
    list[str] | None,
    typer.Option(
        help="The text's field, a path such as data.body, or its number if there is no header. "
        "Repeat to join several."
    ),
]
LabelColumn = Annotated[
    list[str] | None,
    typer.Option(help="The field of the rows' own labels. Repeat it for a column for each label."),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Replace files that are not an earlier run's, as it left them."),
]
Precision = Annotated[
    float, typer.Option(help="How many of the predictions accepted unread must be right.")
]
TopK = Annotated[
    int | None,
    typer.Option(
        min=0, help="Keep only so many of the best labels; 0 keeps all.  [default: 5 of over 300]"
    ),
]
Processes = Annotated[int | None, typer.Option(help="How many cores to use.  [default: all]")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to work on.")]


class StrictCommand(TyperCommand):
    """Refuses a second value for an option that takes one, where typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if (
                count > 1
                and isinstance(option, TyperOption)
                and not (option.multiple or option.is_flag)
            ):
                ctx.fail(f"{option.opts[0]} takes one value, but is given {count} times. Keep one.")
        return super().parse_args(ctx, args)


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
