"""Refusing, before the work, an output that would cost the user an input."""

from collections.abc import Iterable
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.storage.atomic import refuse_folder

STANDARD_OUTPUT = Path("/dev/stdout")


def refuse_to_replace(
    output: Path | None, corpus: Corpus | None, others: Iterable[str | Path | None] = ()
) -> None:
    """Refuse an output that is one of the inputs, under any name, or lies within one."""
    if output is None:
        return
    output = output.expanduser()
    changed = [corpus.name] if corpus is not None and corpus.includes(output) else []
    changed += [str(path) for path in others if path is not None and holds(Path(path), output)]
    if changed:
        raise DatalessError(
            f"Writing to {output} would change the input, {changed[0]}. Write somewhere else."
        )
    refuse_folder(output)


def holds(place: Path, path: Path) -> bool:
    """Whether `path` is that place, by any name, or lies within it."""
    place, path = place.expanduser(), path.expanduser()
    return path.resolve().is_relative_to(place.resolve()) or (
        path.exists() and place.exists() and path.samefile(place)
    )
