"""JSON over HTTP, on connections that all sessions and threads share."""

from __future__ import annotations

import atexit
import http.client
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

# How many seconds a server may stay silent before it counts as dead.
TIMEOUT = 300.0

# A request is never sent twice, since it may spend budget. So a connection is
# used again only while it is too fresh for a server or a proxy to have closed it.
_FRESH_SECONDS = 2.0

# Unused connections, each with the time of its last use, by process, scheme and host.
_idle: dict[tuple[int, str, str], list[tuple[float, http.client.HTTPConnection]]] = {}


class ServerError(RuntimeError):
    """The server is dead, unreachable or unwilling. It is never the agent's fault, and there is no score."""


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: Any

    def checked(self) -> Any:
        """The body of a success."""
        if self.status >= 300:
            raise ServerError(f"the server answered {self.status}: {self.error}")
        return self.body

    @property
    def error(self) -> str:
        return str(self.body.get("error", self.body) if isinstance(self.body, dict) else self.body)


def encode(value: object) -> str:
    """Compact JSON. Arrays and scalars of NumPy and PyTorch count as lists and numbers."""
    text = json.dumps(value, separators=(",", ":"), default=_plain)
    if "NaN" in text or "Infinity" in text:  # JSON has neither, and in quotes they get a refusal that names them
        return json.dumps(json.loads(text, parse_constant=str), separators=(",", ":"))
    return text


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def request(method: str, url: str, body: object = None, token: str | None = None) -> Response:
    scheme, host, path, _, _ = urlsplit(url)
    if scheme not in ("http", "https") or not host:
        raise ValueError("a server's URL looks like http://127.0.0.1:8000")
    headers = {"Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    content = None if body is None else encode(body).encode()

    idle = _idle.setdefault((os.getpid(), scheme, host), [])
    try:
        last_used, connection = idle.pop()
        if time.monotonic() - last_used > _FRESH_SECONDS:
            connection.close()
    except IndexError:
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        connection = kind(host, timeout=TIMEOUT)
    try:
        if connection.sock is None:
            connection.connect()  # here, so that a failure to connect is not passed over below
        with suppress(BrokenPipeError, ConnectionResetError):  # a body over the limit is answered before it is all sent
            connection.request(method, path, content, headers)
        response = connection.getresponse()
        text = response.read()
    except BaseException as error:
        connection.close()
        if isinstance(error, (OSError, http.client.HTTPException)):
            raise ServerError(f"no answer from the LUCA server at {host}: {error!r}") from error
        raise
    idle.append((time.monotonic(), connection))
    try:
        return Response(response.status, response.headers, json.loads(text) if text else None)
    except ValueError:
        raise ServerError(f"{host} answered {response.status}, and not in JSON: {text[:200]!r}") from None


@atexit.register
def _close_idle() -> None:
    for connections in _idle.values():
        for _, connection in connections:
            connection.close()
