"""Mail: a message, or an mbox of them. A row's text is the subject and the decoded body."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import headerregistry, message_from_bytes, policy
from email.message import EmailMessage, MIMEPart

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Row
from spacy_dataless.io.streams import as_utf8, check_row_size

_ENVELOPE = rb"\S* +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [^\r\n]*[\r\n]"
_NEXT_MESSAGE = re.compile(rb"From (?<![^\r\n]From )" + _ENVELOPE)
_MBOX_START = re.compile(rb"\s*From " + _ENVELOPE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*)+(?=\r?\n|\Z)")
_TELLING_HEADER = re.compile(rb"^(from|to|subject|date|message-id|mime-version):", re.I | re.M)
_FIELDS = {"id": "message-id", "date": "date", "from": "from", "to": "to", "subject": "subject"}
MAIL_COLUMNS = (*_FIELDS, "body", "text")

# Headers are only decoded, since parsing addresses and dates is slow and fails on broken ones.
_REGISTRY = headerregistry.HeaderRegistry()
for _name in _FIELDS.values():
    _REGISTRY.map_to_type(_name, headerregistry.UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_REGISTRY)


def mail_kind(start: bytes, ending: str) -> str | None:
    """Either "mbox" or "mail", by a file's first bytes and its ending; None for anything else."""
    start = start[: 1 << 16].removeprefix(codecs.BOM_UTF8)
    if ending == ".mbox" or _MBOX_START.match(start):
        return "mbox"
    headers = _HEADERS.match(start.lstrip())
    found = {name.lower() for name in _TELLING_HEADER.findall(headers[0])} if headers else ()
    return "mail" if ending == ".eml" or len(found) > 1 else None


def mail_rows(kind: str, blocks: Iterable[bytes], name: str) -> Iterator[Row]:
    for message in _messages(blocks, name) if kind == "mbox" else [b"".join(blocks)]:
        yield _row(message.removeprefix(codecs.BOM_UTF8).lstrip(), name)


def _messages(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """`mailbox` would need a plain file, where this may be compressed or a pipe."""
    rest = b""
    for block in blocks:
        *whole, rest = _NEXT_MESSAGE.split((rest + block).removeprefix(codecs.BOM_UTF8))
        yield from (own.replace(b"\n>From ", b"\nFrom ") for own in whole if own.strip())
        check_row_size(len(rest), name)
    if rest.strip():
        yield rest.replace(b"\n>From ", b"\nFrom ")


def _row(data: bytes, name: str) -> Row:
    try:
        message = message_from_bytes(data, EmailMessage, policy=_POLICY)
        row = {field: str(message.get(header, "")) for field, header in _FIELDS.items()}
        bodies = (message.get_body([kind]) for kind in ("plain", "html"))
        body = next(filter(None, (_text(part) for part in bodies if part is not None)), "")
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        raise DatalessError(
            f"{name}: the mail that starts {data[:60]!r} is damaged. Mend or remove it."
        ) from error
    return row | {"body": body, "text": f"{row['subject']}\n{body}".strip()}


def _text(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    text = _decoded(data, part.get_content_charset()) if isinstance(data, bytes) else ""
    if part.get_content_subtype() == "html":
        from inscriptis import get_text

        text = re.sub(r" *\n[\n ]*", "\n", re.sub(" +", " ", get_text(text)))
    return text.replace("\r\n", "\n").strip()


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail often declares no charset, or a wrong one."""
    with suppress(LookupError, UnicodeError):
        return data.decode(charset or "utf-8")
    with suppress(DatalessError):
        data = b"".join(as_utf8([data], "mail"))
    return data.decode(errors="replace")
