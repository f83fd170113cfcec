"""What the plugin raises and warns with."""

import importlib
from types import ModuleType


class DatalessError(ValueError):
    """A mistake in the input. The message names the cause and the fix."""


class DatalessWarning(UserWarning):
    """The input works, but probably not as the user meant."""


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise DatalessError(
            f"{purpose} needs {module.partition('.')[0]}, which is not installed. "
            f'In your clone of spacy-dataless, run: pip install ".[{extra}]"'
        ) from error


def refuse_data_frame(source: object) -> None:
    """Iterating over one gives its columns, which would pass for the texts or labels."""
    if hasattr(source, "columns"):
        raise DatalessError(
            "A data frame would be read as its column names. Give one column, such as "
            'frame["text"].'
        )
