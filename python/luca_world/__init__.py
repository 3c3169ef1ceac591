"""LUCA, a benchmark and training environment for experimental reasoning.

    with luca_world.Session(tier="easy", seed=3) as session:
        print(session.run_experiment({"G001": "BLOCK"}))
    print(session.scores)

This package is a client. The worlds and their scoring are in the `luca` program that comes with it.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from luca_world._http import ServerError
    from luca_world.episode import Episode
    from luca_world.server import Server
    from luca_world.sessions import CircuitSession, Session, attach

__all__ = ["CircuitSession", "Episode", "Server", "ServerError", "Session", "attach"]

_MODULES = {
    "CircuitSession": "sessions",
    "Episode": "episode",
    "Server": "server",
    "ServerError": "_http",
    "Session": "sessions",
    "attach": "sessions",
}

if not TYPE_CHECKING:
    # Names load on first use, because the luca command and each episode of an agent start through this file.
    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
