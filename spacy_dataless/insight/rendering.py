"""Users' text in pages and on terminals, where it stays text."""

from collections.abc import Iterable, Iterator
from functools import cache
from operator import methodcaller
from pathlib import Path
from typing import Any

import jinja2

from spacy_dataless.io.screen import plain
from spacy_dataless.io.streams import create


def excerpt(text: str, length: int) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.split(maxsplit=length)[:length])
    return plain(line if len(line) <= length else line[: length - 1] + "…")


def render(template: str, **values: Any) -> Iterator[str]:
    return _environment().get_template(template).generate(values)


def write_page(path: str | Path, parts: Iterable[str], force: bool) -> None:
    with create(Path(path).expanduser(), force) as stream:
        stream.writelines(part.encode() for part in parts)


def _printable(value: object) -> object:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return plain(str(value).replace("\r\n", "\n")) if is_text else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "excerpt": excerpt,
        "interval": methodcaller("interval"),
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "signed": "{:+.2f}".format,
    }
    return environment
