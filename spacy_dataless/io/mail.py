"""Mail: a message, or an mbox of them. A row's text is the subject and the decoded body."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Row
from spacy_dataless.io.streams import as_utf8, check_row_size

# An address and a time follow "From ". Some programs give neither, and then a header must follow.
_ENVELOPE = rb"(?:\S* +\w{3},? [^\r\n]*\d\d:\d\d[^\r\n]*[\r\n]|[- ]*[\r\n]+(?=[!-9;-~]+: ))"
_NEXT_MESSAGE = re.compile(rb"From (?<![^\r\n]From )" + _ENVELOPE)
_MBOX_START = re.compile(rb"\s*From " + _ENVELOPE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*)+(?=\r?\n|\Z)")
_TELLING_HEADER = re.compile(rb"^(from|to|subject|date|message-id|mime-version):", re.I | re.M)
_FIELDS = {"id": "message-id", "date": "date", "from": "from", "to": "to", "subject": "subject"}
MAIL_COLUMNS = (*_FIELDS, "body", "text")

# As browsers do: mail that declares the first is often in the second, which has more characters.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}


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
        message = message_from_bytes(data)
        headers = {key.lower(): value for key, value in reversed(list(message.raw_items()))}
        row = {field: _header(headers.get(key, "")) for field, key in _FIELDS.items()}
        body = _body(message)
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        raise DatalessError(
            f"{name}: the mail that starts {data[:60]!r} is damaged. Mend or remove it."
        ) from error
    return row | {"body": body, "text": f"{row['subject']}\n{body}".strip()}


def _header(raw: str) -> str:
    """Only decoded, since parsing addresses and dates is slow and fails on broken ones."""
    text = raw if raw.isascii() else _decoded(raw.encode("ascii", "surrogateescape"), None)
    text = text.replace("\r", "").replace("\n", "").strip()
    return str(policy.default.header_factory("subject", text)) if "=?" in text else text


def _body(part: Message) -> str:
    """The text that a reader sees. It has several parts where a picture stands within it."""
    if part.get_content_disposition() == "attachment":
        return ""
    if not part.is_multipart():
        # A part that declares others and has none is read as it stands.
        is_text = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
        return _text(part) if is_text else ""
    inner: Any = part.get_payload()
    if part.get_content_subtype() == "alternative":
        inner = sorted(inner, key=lambda own: own.get_content_type() != "text/plain")
        return next(filter(None, map(_body, inner)), "")
    shown = [*inner[:1], *(own for own in inner[1:] if not own.get_filename())]
    return "\n".join(filter(None, map(_body, shown)))


def _text(part: Message) -> str:
    data = part.get_payload(decode=True)
    text = _decoded(data, part.get_content_charset()) if isinstance(data, bytes) else ""
    text = text.replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        from inscriptis import get_text

        text = re.sub(r" *\n[\n ]*", "\n", re.sub(" +", " ", get_text(text)))
    elif " \n" in text and str(part.get_param("delsp")).lower() == "yes":
        text = text.replace(" \n", "")  # The sender broke its lines within words.
    return text.strip()


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail often declares no charset, or a wrong one."""
    with suppress(LookupError, UnicodeError):
        return data.decode(_SUPERSETS.get(charset or "", charset or "utf-8"))
    with suppress(DatalessError):
        data = b"".join(as_utf8([data], "mail"))
    return data.decode(errors="replace")
