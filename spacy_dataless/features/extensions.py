"""What a Doc holds beside its text."""

from typing import Any

from spacy.tokens import Doc


def extension_key(name: str) -> Any:
    """Where spaCy keeps `doc._.name` in `user_data`. A Span made into a Doc does not inherit it."""
    return "._.", name, None, None


VERDICTS = "dataless"
VERDICTS_KEY = extension_key(VERDICTS)


def field_text(doc: Doc, name: str) -> str:
    """A part of a Doc: the span group of that name, or else the extension. "" if it has none."""
    if name in doc.spans:
        return "\n".join(span.text for span in doc.spans[name])
    stored = doc._.get(name) if Doc.has_extension(name) else doc.user_data.get(extension_key(name))
    value = doc.user_data.get(name) if stored is None else stored
    pieces = value if isinstance(value, list | tuple) else [value]
    return "\n".join(str(piece) for piece in pieces if piece is not None)
