"""JSON over HTTP, on connections that all sessions and threads share."""

from __future__ import annotations

import atexit
import errno
import json
import os
import socket
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from types import TracebackType
from typing import Any, NamedTuple
from urllib.parse import urlsplit

# How many seconds a server may stay silent before it counts as dead.
TIMEOUT = 300.0

# A request is never sent twice, since it may spend budget. So a connection is
# used again only while it is too fresh for a server or a proxy to have closed it.
_FRESH_SECONDS = 2.0

# Unused connections, by process, scheme and host.
_idle: dict[tuple[int, str, str], list[Connection]] = {}


class ServerError(RuntimeError):
    """The server is dead, unreachable or unwilling. It is never the agent's fault, and there is no score."""


class SkippedSeed(ValueError):
    """This seed's instance cannot meet the world's guarantees, so it is played by nobody. Take another."""


class Response(NamedTuple):
    status: int
    headers: Mapping[bytes, bytes]  # in lower case
    body: Any

    def checked(self) -> Any:
        """The body of a success."""
        if self.status >= 300:
            raise ServerError(f"the server answered {self.status}: {self.error}")
        return self.body

    @property
    def error(self) -> str:
        return str(self.body.get("error", self.body) if isinstance(self.body, dict) else self.body)


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


_encoder = json.JSONEncoder(separators=(",", ":"), default=_plain)


def encode(value: object) -> str:
    """Compact JSON. Arrays and scalars of NumPy and PyTorch count as lists and numbers."""
    text = _encoder.encode(value)
    if "NaN" in text or "Infinity" in text:  # JSON has neither, and in quotes they get a refusal that names them
        return _encoder.encode(json.loads(text, parse_constant=str))
    return text


def request(method: str, url: str, body: object = None, token: str | None = None) -> Response:
    scheme, host, path, _, _ = urlsplit(url)
    content = b"" if body is None else encode(body).encode()
    idle = _idle.setdefault((os.getpid(), scheme, host), [])
    try:
        connection = idle.pop()
    except IndexError:
        connection = Connection(url)
    response = connection.exchange(method, path, content, token)
    idle.append(connection)
    return response


class Connection:
    """As much of HTTP/1.1 as a JSON request needs.

    http.client reads headers as an email, which takes three times as long as all the rest of a call.
    """

    socket: socket.socket | None = None

    def __init__(self, url: str) -> None:
        self._url, self._last_used = urlsplit(url), 0.0
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError("a server's URL looks like http://127.0.0.1:8000")

    def exchange(self, method: str, path: str, content: bytes, token: str | None, *, endless: bool = False) -> Response:
        """Send a request and read its reply, or only the first chunk of an `endless` one."""
        host = self._url.netloc
        lines = [f"{method} {path} HTTP/1.1", f"Host: {host}", "Content-Type: application/json"]
        lines += [f"Content-Length: {len(content)}", *([f"Authorization: Bearer {token}"] if token else [])]
        if not "".join(lines).isprintable():
            raise ValueError("a URL or a token holds a line break or another control character")
        try:
            if time.monotonic() - self._last_used > _FRESH_SECONDS:
                self.close()
            self._send("\r\n".join([*lines, "", ""]).encode() + content)
            status, headers = self._read_head()
            text = self._read_body(headers, endless)
        except BaseException as error:
            self.close()
            if isinstance(error, (OSError, ValueError)) and not _is_callers_own(error):
                raise ServerError(f"no answer from the LUCA server at {host}: {error!r}") from error
            raise
        self._last_used = time.monotonic()
        try:
            return Response(status, headers, json.loads(text.decode(errors="replace")) if text else None)
        except json.JSONDecodeError:
            raise ServerError(f"{host} answered {status}, and not in JSON: {text[:200]!r}") from None

    def close(self) -> None:
        if self.socket is not None:
            self._reader.close()
            self.socket.close()
            self.socket = None

    def _send(self, message: bytes) -> None:
        if self.socket is None:
            secure, host = self._url.scheme == "https", self._url.hostname
            opened = socket.create_connection((host, self._url.port or (443 if secure else 80)), TIMEOUT)
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if secure:
                import ssl

                opened = ssl.create_default_context().wrap_socket(opened, server_hostname=host)
            self._reader = opened.makefile("rb")
            self.socket = opened
        with suppress(BrokenPipeError, ConnectionResetError):  # a body over the limit is answered before it is all sent
            self.socket.sendall(message)

    def _read_head(self) -> tuple[int, dict[bytes, bytes]]:
        version, _, status = self._reader.readline(1000).partition(b" ")
        if not version.startswith(b"HTTP/"):
            raise ConnectionError("the connection closed, or does not speak HTTP")
        headers = {} if version == b"HTTP/1.1" else {b"connection": b"close"}
        while line := self._reader.readline().strip():
            name, _, value = line.lower().partition(b":")
            headers[name] = value.strip()
        return int(status[:3]), headers

    def _read_body(self, headers: Mapping[bytes, bytes], endless: bool) -> bytes:
        reusable = headers.get(b"connection") != b"close"
        if b"transfer-encoding" in headers:
            chunks = []
            while size := int(self._reader.readline().partition(b";")[0], 16):
                chunks.append(self._read(size + 2)[:size])
                if endless:
                    return chunks[0]
            while self._reader.readline().strip():
                pass  # trailers
            text = b"".join(chunks)
        elif b"content-length" in headers:
            text = self._read(int(headers[b"content-length"]))
        else:
            text, reusable = self._reader.read(), False
        if not reusable:
            self.close()
        return text

    def _read(self, size: int) -> bytes:
        text = self._reader.read(size)
        if len(text) < size:
            raise ConnectionError("the reply was cut short")
        return text


def _is_callers_own(error: BaseException) -> bool:
    """Whether the caller used up its files, or its own code raised in the midst of ours, as an alarm's handler does.

    The type cannot tell, since a handler may raise the same TimeoutError as a socket. The deepest frame can.
    """
    frames: TracebackType | None = error.__traceback__
    while frames is not None and frames.tb_next is not None:
        frames = frames.tb_next
    module = frames and frames.tb_frame.f_globals.get("__name__")
    transport = (__name__, "socket", "ssl", "urllib.parse", "encodings.idna")
    number = getattr(error, "errno", None)  # which marks the system's own, even where a library wraps sockets
    return number in (errno.EMFILE, errno.EBADF) if number else module not in transport


@atexit.register
def _close_idle() -> None:
    for connections in _idle.values():
        for connection in connections:
            connection.close()
