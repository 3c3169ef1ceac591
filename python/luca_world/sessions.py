"""An episode with a method for each tool of its world.

A call that breaks a rule returns `{"error": "how to mend it"}` and costs nothing.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, ClassVar

from luca_world import _http
from luca_world._tools import CircuitTools, OrganismTools, PathwayTools
from luca_world.episode import Episode, Result


class _Session(Episode):
    _world: ClassVar[str]

    def __init__(self, **options: Any) -> None:
        super().__init__(self._world, **options)

    def _do(self, job: Callable[[Episode], Result]) -> Result:
        return job(self)


class Session(_Session, OrganismTools[Result]):
    """An episode of the organism world. It takes the keywords of `Episode`."""

    _world = "organism"


class CircuitSession(_Session, CircuitTools[Result]):
    """An episode of the circuit world. It takes the keywords of `Episode`."""

    _world = "circuit"


class PathwaySession(_Session, PathwayTools[Result]):
    """An episode of the pathway world. It takes the keywords of `Episode`."""

    _world = "pathway"


def attach(url: str | None = None) -> Episode:
    """Join an episode that something else opened, by its URL or else LUCA_EPISODE_URL.

    The result is the kind of session that the episode's world demands.
    """
    url = url or os.environ.get("LUCA_EPISODE_URL")
    if not url:
        raise ValueError("give the episode's URL, or set LUCA_EPISODE_URL")
    url = url.rstrip("/")
    brief = _http.request("GET", url).checked()
    kinds: dict[str, type[Episode]] = {kind._world: kind for kind in (Session, CircuitSession, PathwaySession)}
    episode = object.__new__(kinds.get(brief["world"], Episode))
    episode._join(url, brief)
    return episode
