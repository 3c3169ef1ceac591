"""LUCA, a benchmark and training environment for experimental reasoning.

    with luca_world.Session(tier="easy", seed=3) as session:
        print(session.run_experiment({"G001": "BLOCK"}))
    print(session.scores)

This package is a client. The worlds and their scoring are in the `luca` program that comes with it.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES = {
    "_http": ["ServerError", "SkippedSeed"],
    "aio": ["AsyncCircuitSession", "AsyncEpisode", "AsyncPathwaySession", "AsyncSession"],
    "data": ["curriculum", "load"],
    "episode": ["Episode"],
    "gym": ["vector"],
    "server": ["Server"],
    "sessions": ["CircuitSession", "PathwaySession", "Session", "attach"],
}

if TYPE_CHECKING:
    from luca_world._http import ServerError as ServerError
    from luca_world._http import SkippedSeed as SkippedSeed
    from luca_world.aio import AsyncCircuitSession as AsyncCircuitSession
    from luca_world.aio import AsyncEpisode as AsyncEpisode
    from luca_world.aio import AsyncPathwaySession as AsyncPathwaySession
    from luca_world.aio import AsyncSession as AsyncSession
    from luca_world.data import curriculum as curriculum
    from luca_world.data import load as load
    from luca_world.episode import Episode as Episode
    from luca_world.gym import vector as vector
    from luca_world.server import Server as Server
    from luca_world.sessions import CircuitSession as CircuitSession
    from luca_world.sessions import PathwaySession as PathwaySession
    from luca_world.sessions import Session as Session
    from luca_world.sessions import attach as attach
else:
    # A star import leaves out what needs an extra.
    __all__ = [name for module, names in _NAMES.items() for name in names if module != "gym"]

    # Names load on first use, because the luca command starts through this file.
    def __getattr__(name):
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
