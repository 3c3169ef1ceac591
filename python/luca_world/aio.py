"""Sessions for asyncio.

async with AsyncSession(seed=3) as session:
    await session.run_experiment({"G001": "BLOCK"})
"""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, ClassVar, TypeVar

from luca_world._tools import CircuitTools, OrganismTools, PathwayTools
from luca_world.episode import Episode, Result

_T = TypeVar("_T")
_Self = TypeVar("_Self", bound="AsyncEpisode")
_Promise = Coroutine[Any, Any, Result]

_MAX_CALLS_IN_FLIGHT = 128


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Our own, so that calls never queue behind a trainer's work in the loop's default ones."""
    return ThreadPoolExecutor(_MAX_CALLS_IN_FLIGHT, "luca")


class AsyncEpisode:
    """An `Episode` whose methods are awaited. It takes the same arguments, and has the same attributes.

    It opens when it is awaited, entered or first used. Its calls are made one at a time, in the order awaited.
    """

    def __init__(self, world: str, **options: Any) -> None:
        self._open = partial(Episode, world, **options)
        self._episode: Episode | None = None
        self._last: asyncio.Future[Any] | None = None
        self._lock = threading.Lock()  # against a call that an earlier loop left in flight

    async def _do(self, job: Callable[[Episode], _T]) -> _T:
        def work() -> _T:
            with self._lock:
                self._episode = self._episode or self._open()
                return job(self._episode)

        loop = asyncio.get_running_loop()
        while self._last is not None and self._last.get_loop() is loop:
            await asyncio.wait([self._last])
        self._last = future = loop.run_in_executor(_threads(os.getpid()), work)
        future.add_done_callback(lambda _: setattr(self, "_last", None))
        return await asyncio.shield(future)  # a call that has been sent runs its course before the next

    async def call(self, tool: str, arguments: object = None) -> Result:
        return await self._do(lambda episode: episode.call(tool, arguments))

    async def end(self, ending: str | None = None) -> dict[str, float]:
        return await self._do(lambda episode: episode.end(ending))

    async def abandon(self, reason: str = "its harness dropped it") -> None:
        await self._do(lambda episode: episode.abandon(reason))

    async def get_summary(self) -> Result:
        return await self._do(Episode.get_summary)

    async def expert_call(self) -> Result:
        return await self._do(Episode.expert_call)

    async def step_rewards(self) -> list[float]:
        return await self._do(Episode.step_rewards)

    async def fork(self: _Self, n: int = 1) -> list[_Self]:
        forks = []
        for episode in await self._do(lambda episode: episode.fork(n)):
            fork = object.__new__(type(self))
            AsyncEpisode.__init__(fork, episode.world)
            fork._episode = episode
            forks.append(fork)
        return forks

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._episode is None:
            raise AttributeError(f"there is no {name}, or the session has not been opened: await it first")
        return getattr(self._episode, name)

    def __await__(self: _Self) -> Generator[Any, None, _Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self: _Self) -> _Self:
        await self._do(lambda _: None)
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._do(lambda episode: episode.__exit__(kind, error, traceback))


class _AsyncSession(AsyncEpisode):
    _world: ClassVar[str]

    def __init__(self, **options: Any) -> None:
        super().__init__(self._world, **options)


class AsyncSession(_AsyncSession, OrganismTools[_Promise]):
    """A `Session` whose methods are awaited."""

    _world = "organism"


class AsyncCircuitSession(_AsyncSession, CircuitTools[_Promise]):
    """A `CircuitSession` whose methods are awaited."""

    _world = "circuit"


class AsyncPathwaySession(_AsyncSession, PathwayTools[_Promise]):
    """A `PathwaySession` whose methods are awaited."""

    _world = "pathway"
