"""One request through the ``openai`` client, with no credential but the one that the user named."""

import json
import os
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import httpx

from turncoat.errors import InputError
from turncoat.web import TryAgain, without_secrets

if TYPE_CHECKING:
    import openai

# Servers that need no key are given words such as "none", which a reply may well hold.
_SHORTEST_REAL_KEY = 12


class Response(NamedTuple):
    """``content`` is the decoded JSON, or else the text."""

    status: int
    headers: Mapping[str, str]
    content: Any


class Transport:
    """Safe to share between threads."""

    def __init__(self, base_url: str, key_variable: str, timeout: float) -> None:
        try:
            url = httpx.URL(base_url)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("The endpoint's address is not valid. Write it like http://localhost:8080/v1.")
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/")
        self.name = without_secrets(str(self._url)).removesuffix("/")
        self.key_variable, self._timeout = key_variable, timeout
        self._client: openai.OpenAI | None = None
        self._lock = threading.Lock()

    def post(self, body: Mapping[str, Any]) -> Response:
        import openai  # takes a second

        client, key = self._connect(), self._key()
        # The client adds headers from OPENAI_* variables, which are meant for OpenAI's own host.
        headers: dict[str, Any] = dict.fromkeys(client.default_headers, openai.Omit())
        headers |= dict.fromkeys(("Accept", "Content-Type"), "application/json") | {"User-Agent": client.user_agent}
        headers.pop("Authorization", None)
        headers["Authorization"] = f"Bearer {key}" if key else openai.Omit()
        try:
            response = client.chat.completions.with_raw_response.create(**body, extra_headers=headers).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            raise TryAgain(type(error.__cause__ or error).__name__) from None
        content = response.text
        with suppress(ValueError, RecursionError):
            content = json.loads(content)
        return Response(response.status_code, response.headers, content)

    def without_key(self, text: str) -> str:
        """A reply fit to be kept."""
        key = self._key()
        return (text.replace(key, "***") if len(key) >= _SHORTEST_REAL_KEY else text).encode(errors="replace").decode()

    def excerpt(self, message: str) -> str:
        """A server's message fit to be shown."""
        for secret in filter(None, (self._key(), self._url.password, *self._url.params.values())):
            message = message.replace(secret, "***")
        return self.without_key(" ".join(re.sub(r"\bsk-[\w*-]+", "***", message).split())[:300])

    def _key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds a character that no key has. Set it again.")
        return key

    def _connect(self) -> "openai.OpenAI":
        import openai

        with self._lock:
            self._client = self._client or openai.OpenAI(
                api_key="set for each request",
                base_url=str(self._url.copy_with(query=None)),
                default_query=dict(self._url.params),
                timeout=openai.Timeout(self._timeout, connect=min(self._timeout, 10)),
                # Its own retries cannot be stopped, and miss the errors inside a reply.
                max_retries=0,
                # A redirect would take the talk to a host that the user never named.
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
            )
            return self._client
