"""An OpenAI-compatible chat endpoint as an oracle, which needs the extra `chat`.

No message here quotes the address, the key or the server, whose errors can repeat either.
"""

import ipaddress
import os
import warnings
from collections.abc import Generator, Sequence
from functools import partial
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from spacy_dataless.answers.base import ConcurrentOracle
from spacy_dataless.answers.chat_prompt import listed_labels, messages, response_format
from spacy_dataless.answers.choices import Choices
from spacy_dataless.answers.overlap import Overlap
from spacy_dataless.errors import DatalessError, DatalessWarning, import_extra

URL_VARIABLE = "SPACY_DATALESS_ORACLE_URL"
# Not the client's own variable, which would send one provider's key to any address.
KEY_VARIABLE = "SPACY_DATALESS_ORACLE_KEY"
TIMEOUT_SECONDS, RETRIES, CONCURRENCY = 120.0, 5, 4

# A label needs the first limit. The second is for models that reason before they answer.
_REPLY_TOKENS = (256, 4096)
# So many replies in a row without an answer are no longer the texts' fault.
_MOST_UNUSABLE = 10
# Parameters that some servers or models reject, and the words by which their errors name them.
_OPTIONAL = {
    "response_format": ("response_format", "json_schema"),
    "temperature": ("temperature",),
    "max_completion_tokens": ("max_completion_tokens",),
}
_REFUSED, _CUT_OFF = "it refused", "its reply was cut off"
_TOO_LONG, _UNLISTED = "the prompt was too long for it", "its reply was not a listed label"
# Errors that concern one text, by words in their code or message.
_TEXT_ERRORS = {
    "content_filter": _REFUSED,
    "content_policy": _REFUSED,
    "context_length": _TOO_LONG,
    "context length": _TOO_LONG,
    "context_size": _TOO_LONG,
}
_ADVICE = {
    401: f"Set {KEY_VARIABLE} to a key that it accepts.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
    429: "Its rate limit or your quota is used up. Run again later.",
}


class _NoAnswer(Exception):
    """Why the model's reply to one text is of no use."""


class ChatOracle(ConcurrentOracle):
    """A model behind `url`, such as Ollama, llama.cpp, vLLM or a hosted service."""

    def __init__(
        self,
        model: str,
        url: str | None = None,
        *,
        instructions: str = "",
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        concurrency: int = CONCURRENCY,
    ) -> None:
        if not timeout > 0 or not isinstance(retries, int) or retries < 0:
            raise DatalessError("The timeout must be over 0 seconds, and retries 0 or more.")
        if not isinstance(concurrency, int) or concurrency < 1:
            raise DatalessError("The concurrency is the most requests at once: 1 or more.")
        self.name = f"chat:{model}"
        self._model, self._instructions = model, instructions
        self._url = (url or os.environ.get(URL_VARIABLE, "")).strip()
        self._is_local = _is_loopback(_host(self._url))
        self._timeout, self._retries = timeout, retries
        self._overlap = Overlap(concurrency, timeout)
        self._rejected: set[str] = set()
        self._reply_tokens: tuple[int, ...] = _REPLY_TOKENS
        self._unusable = 0
        _openai()

    def arrivals(
        self, texts: Sequence[str], choices: Choices, in_order: bool
    ) -> Generator[tuple[int, list[str] | None], None, None]:
        from anyio.from_thread import start_blocking_portal

        async def outcome(position: int) -> list[str] | _NoAnswer:
            try:
                return await self._answer(client, texts[position], choices)
            except _NoAnswer as cause:
                return cause

        # Tasks and not threads, so that Ctrl-C cancels them. A notebook's own loop is left alone.
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(self._client()) as client,
        ):
            start = partial(portal.start_task_soon, outcome)
            for position, answer in self._overlap.results(start, len(texts), in_order):
                if isinstance(answer, _NoAnswer):
                    self._note_unusable(str(answer))
                    yield position, None
                else:
                    self._unusable = 0
                    yield position, answer

    def _client(self) -> Any:
        openai = _openai()
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise DatalessError(f"{KEY_VARIABLE} has characters that no key has. Set it again.")
        # The client would fill these in from its own variables, which are meant for its own host.
        omitted = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project"], openai.Omit())
        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=key or "none",  # Local servers want none, and the client wants one.
            default_headers=omitted,
            timeout=self._timeout,
            max_retries=self._retries,
            # A redirect, or a proxy on the way to this machine, would take the texts elsewhere.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False, trust_env=not self._is_local
            ),
        )

    async def _answer(self, client: Any, text: str, choices: Choices) -> list[str]:
        for limit in self._reply_tokens:
            choice = await self._complete(client, text, choices, limit)
            if choice.finish_reason == "content_filter" or choice.message.refusal:
                raise _NoAnswer(_REFUSED)
            if choice.finish_reason == "length":  # What is there may be the start of another label.
                continue
            content = choice.message.content
            labels = listed_labels(content, choices) if isinstance(content, str) else None
            if labels is None:
                raise _NoAnswer(_UNLISTED)
            # So as not to pay twice again.
            self._reply_tokens = tuple(own for own in self._reply_tokens if own >= limit)
            return labels
        raise _NoAnswer(_CUT_OFF)

    async def _complete(self, client: Any, text: str, choices: Choices, limit: int) -> Any:
        """The client itself retries time-outs, lost connections, rate limits and server errors."""
        openai = _openai()
        optional = {
            "response_format": response_format(choices),
            "temperature": 0,
            "max_completion_tokens": limit,
        }
        sent = {name: value for name, value in optional.items() if name not in self._rejected}
        try:
            completion = await client.chat.completions.create(
                model=self._model,
                messages=messages(text, choices, self._instructions),
                **sent,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            said = str(error.body).lower()
            if cause := next((_TEXT_ERRORS[sign] for sign in _TEXT_ERRORS if sign in said), None):
                raise _NoAnswer(cause) from None
            named = {name for name, signs in _OPTIONAL.items() if any(s in said for s in signs)}
            if named.isdisjoint(sent):
                raise self._status_error(error.status_code) from None
            self._rejected |= named
            return await self._complete(client, text, choices, limit)
        except openai.APIStatusError as error:
            raise self._status_error(error.status_code) from None
        except openai.APITimeoutError:
            raise self._error(
                f"gave no reply in {self._timeout:g} seconds. Check the server, or give the "
                "oracle a longer timeout."
            ) from None
        except openai.APIConnectionError:
            raise self._error(
                "cannot be reached. Check the address, and that the server is running."
            ) from None
        except (openai.APIError, ValueError):  # Such as a body that is not JSON.
            completion = None
        try:
            if hasattr(completion.choices[0].message, "refusal"):
                return completion.choices[0]
        except (AttributeError, LookupError, TypeError):
            pass
        raise self._error("sent no chat completion. Check the address, which usually ends in /v1.")

    def _status_error(self, status: int) -> DatalessError:
        advice = _ADVICE.get(status, "Check the model's name, and see the server's log.")
        if 300 <= status < 400:
            advice = "Redirects are not followed, so give the final address."
        return self._error(f"answered with HTTP status {status}. {advice}")

    def _error(self, what: str) -> DatalessError:
        return DatalessError(f"The endpoint of {self.name!r} {what}")

    def _note_unusable(self, cause: str) -> None:
        self._unusable += 1
        if self._unusable >= _MOST_UNUSABLE:
            self._unusable = 0
            raise DatalessError(
                f"{self.name!r} gave no answer for {_MOST_UNUSABLE} texts in a row; the last time, "
                f"{cause}. Use a larger model, or a server that supports JSON schemas."
            ) from None
        warnings.warn(
            f"{self.name!r} passes on one or more texts: {cause}.", DatalessWarning, stacklevel=1
        )


def _openai() -> ModuleType:
    return import_extra("openai", extra="chat", purpose="A chat oracle")


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable()
        host = parts.hostname if is_valid else None
    except ValueError:
        host = None
    if not host:
        raise DatalessError(
            "A chat oracle needs the whole address of its endpoint, from http:// or https:// to "
            f"/v1. Give it with --oracle-url, as url in Python, or in {URL_VARIABLE}. "
            "There is no default, since your texts are sent there."
        )
    return host


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
