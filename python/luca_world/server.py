"""The luca server behind the sessions: one of our own, or one at a URL."""

from __future__ import annotations

import atexit
import json
import os
import secrets
import selectors
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from luca_world import _http, _program
from luca_world._http import ServerError, SkippedSeed


class Server:
    """A `luca serve`, shared by any number of sessions, threads and child processes.

    Args:
        url: A running server. Without it, this starts one on a free loopback
            port, which stops when it is closed or when Python exits.
        token: The server's token. For a `url`, the default is LUCA_TOKEN.
        db: Where a server of our own stores finished episodes. None stores nothing.
    """

    def __init__(
        self, url: str | None = None, *, token: str | None = None, db: str | os.PathLike[str] | None = "luca.db"
    ) -> None:
        self._stop: weakref.finalize[..., Server] | None = None
        if url is None:
            self.token = token or secrets.token_hex(24)
            self.url = self._start(db)
        else:
            self.token = token or os.environ.get("LUCA_TOKEN", "")
            self.url = url.rstrip("/")
            if not self.token:
                raise ValueError("a server at a URL needs its token: pass token=, or set LUCA_TOKEN")

    def _start(self, db: str | os.PathLike[str] | None) -> str:
        storing = ["--no-store"] if db is None else ["--db", str(Path(db).expanduser().absolute())]
        command = [_program.path(), "serve", "--addr", "127.0.0.1:0", "--json", "--exit-with-stdin", *storing]
        log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        try:
            process = subprocess.Popen(
                # No idle limit: an open notebook or a model that is rate limited has not given up.
                [*command, "--idle", "0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, "LUCA_TOKEN": self.token},
                start_new_session=True,  # so that interrupting a notebook's cell spares it
            )
        except OSError as error:
            log.close()
            raise ServerError(f"the luca program cannot be started: {error}") from error
        self._stop = weakref.finalize(self, _stop, process, log, os.getpid())
        assert process.stdout is not None
        line = process.stdout.readline()
        if not line:
            self.close()
            raise ServerError("luca serve stopped before it was ready")
        return str(json.loads(line)["url"])

    def request(self, method: str, path: str, body: object = None) -> Any:
        """Call one of the operator's routes. A request that the server finds wrong is a ValueError."""
        response = _http.request(method, self.url + path, body, self.token)
        if response.status == HTTPStatus.BAD_REQUEST:
            raise ValueError(response.error)
        if response.status == HTTPStatus.UNPROCESSABLE_ENTITY:
            raise SkippedSeed(response.error)
        return response.checked()

    def briefing(self, world: str, **options: object) -> dict[str, Any]:
        """Check the options of an `Episode` without opening it, and return its prompt, tools, budget and loop."""
        return self._open({**options, "world": world, "dry_run": True})

    def _open(self, options: Mapping[str, object]) -> dict[str, Any]:
        fields = {name: value for name, value in options.items() if value is not None}
        file = fields.get("file")
        if isinstance(file, os.PathLike) or (isinstance(file, str) and not set(file) & set("\n{")):
            fields["file"] = Path(file).expanduser().read_text(encoding="utf-8-sig")
        briefing: dict[str, Any] = self.request("POST", "/v1/episodes", fields)
        return briefing

    @property
    def _takes_leases(self) -> bool:
        """A lease is a silent connection. Across a network a proxy may cut it, and so end every episode in play."""
        url = urlsplit(self.url)
        return url.scheme == "http" and url.hostname in ("127.0.0.1", "::1", "localhost")

    def _lease(self) -> str:
        """Name this process to the server, which releases its episodes if it dies."""
        with _lock:
            key = self.url, self.token
            if key not in _leases or _has_closed(_leases[key][1]):
                for lapsed in [each for each, (_, connection) in _leases.items() if _has_closed(connection)]:
                    _leases.pop(lapsed)[1].close()
                connection, path = _http.Connection(self.url), urlsplit(self.url).path + "/v1/lease"
                response = connection.exchange("GET", path, b"", self.token, endless=True)
                if response.status != HTTPStatus.OK:
                    connection.close()
                _leases[key] = response.checked()["lease"], connection
            return _leases[key][0]

    def world(self, name: str) -> dict[str, Any]:
        """Describe a world: its version, settings, tools and scores."""
        worlds: dict[str, dict[str, Any]] = {w["name"]: w for w in self.request("GET", "/v1/worlds")["worlds"]}
        if name not in worlds:
            raise ValueError(f"unknown world {name!r}: choose from {', '.join(worlds)}")
        return worlds[name]

    def close(self) -> None:
        """Stop a server of our own, once it has stored what has finished. Raises if it had failed."""
        if self._stop is not None:
            self._stop()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_stop": None}  # a copy uses the server, and does not own it

    def __repr__(self) -> str:
        return f"Server({self.url!r})"


def _stop(process: subprocess.Popen[bytes], log: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    with log:
        if sys.platform != "win32":
            process.terminate()  # closing its input is not enough while a forked child holds that too
        process.communicate()
        log.seek(0)
        if process.returncode != 0:
            said = log.read().decode(errors="replace").strip()[-2000:]
            raise ServerError(f"luca serve ended with status {process.returncode}: {said}")


_lock = threading.RLock()
_shared: Server | None = None
# Each lease with the connection that keeps it, by URL and token.
_leases: dict[tuple[str, str], tuple[str, _http.Connection]] = {}


def _has_closed(connection: _http.Connection) -> bool:
    if connection.socket is None:
        return True
    with selectors.DefaultSelector() as selector:
        selector.register(connection.socket, selectors.EVENT_READ)
        return bool(selector.select(0))


@atexit.register
def _end_leases() -> None:
    for _, connection in _leases.values():
        connection.close()
    _leases.clear()


def _after_fork() -> None:
    """A child must not keep its parent's leases alive, nor wait for a lock that one of its parent's threads held."""
    global _lock
    _lock = threading.RLock()
    _end_leases()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)


def resolve(server: Server | str | None) -> Server:
    """The server that a `server=` argument means. None is one that the whole process shares."""
    global _shared
    if server is not None:
        return server if isinstance(server, Server) else Server(server)
    with _lock:
        _shared = _shared or Server()
        return _shared
