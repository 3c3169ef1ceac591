"""One episode of any world."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from luca_world import _http
from luca_world._http import ServerError, SkippedSeed

if TYPE_CHECKING:
    from luca_world.server import Server

Result = dict[str, Any]
_Self = TypeVar("_Self", bound="Episode")

# All that a record keeps of a tool's name. A model's runaway one would not fit in a URL.
_MAX_NAME = 200

SEEDS = 2**53
"""How many seeds a split has."""


class Episode:
    """Opens an episode, and passes tool calls to it. Leaving a `with` block ends it.

    Args:
        world: "organism", "circuit" or "pathway".
        seed: Which instance. Without it, one that nobody can guess.
        split: "test" or "train", two disjoint streams of seeds.
        agent: The name under which the episode is stored and reported.
        server: A `Server` or its URL. Without it, one that this process starts and shares, storing in luca.db.
        **settings: The world's settings, as `luca run` has them: `tier="hard"`, `genes=40`. Also
            any other field of a new episode in docs/server.md, such as `reward` or `agent_settings`.

    Raises:
        ValueError: A setting is wrong. The message names the choices.
        SkippedSeed: This seed has no instance under these settings.
        ServerError: The server failed. Every later call and `end` raise it too, so a
            fault that the agent's own code caught can never pass for a low score.
    """

    url: str
    """Opens this episode, and nothing else."""
    id: str | None
    """What `luca show` takes. An attached episode is not told it."""
    world: str
    settings: dict[str, str]
    prompt: str
    """The task, as a language model is given it."""
    tools: list[dict[str, Any]]
    """Each tool's `name`, `description` and `input_schema`."""
    loop: dict[str, Any]
    """The texts, limits and endings with which `luca run` drives a model."""
    budget: int
    budget_used = 0
    done = False

    # These are None until the episode ends. An attached episode is never told the truth.
    scores: dict[str, float] | None = None
    reward: float | None = None
    ending: str | None = None
    truth: Result | None = None

    _fault: str | None = None
    _release: weakref.finalize[..., Episode] | None = None

    def __init__(
        self,
        world: str,
        *,
        seed: int | None = None,
        split: str = "test",
        agent: str = "python",
        server: Server | str | None = None,
        **settings: object,
    ) -> None:
        from luca_world.server import resolve  # an attached episode never pays for this import

        server = resolve(server)
        transient = not settings.get("resumable")
        lease = server._lease() if transient and server._takes_leases else None
        brief = server._open({**settings, "world": world, "seed": seed, "split": split, "agent": agent, "lease": lease})
        self._join(brief["url"], brief, server)
        if transient:
            self._release_when_dropped()

    def _join(self, url: str, brief: Mapping[str, Any], server: Server | None = None) -> None:
        self.url, self.id, self._server = url, brief.get("id"), server
        self.world, self.settings, self.budget = brief["world"], brief["settings"], brief["budget"]
        self.prompt, self.tools, self.loop = brief["prompt"], brief["tools"], brief["loop"]

    def _release_when_dropped(self) -> None:
        assert self._server is not None
        self._release = weakref.finalize(self, _release, self._server, self.id, os.getpid())
        self._release.atexit = not self._server._takes_leases

    def _keep(self) -> None:
        if self._release is not None:
            self._release.detach()

    @property
    def budget_remaining(self) -> int:
        return self.budget - self.budget_used

    def call(self, tool: str, arguments: object = None) -> Result:
        """Call a tool by name. A refusal comes back as `{"error": …}`, and costs nothing."""
        name = quote(tool[:_MAX_NAME], safe="", errors="replace")
        response = self._post("/tools/" + name, {} if arguments is None else arguments)
        result: Result = response.body
        if "budget_remaining" in result:
            self.budget_used = max(self.budget_used, self.budget - result["budget_remaining"])
        if response.headers.get(b"luca-done"):
            self.done = True
            self.end()
        return result

    def end(self, ending: str | None = None) -> dict[str, float]:
        """End the episode if it has not ended, and return its scores. What is unanswered scores 0.

        `ending` tells the record why, as "turn_limit" does. Only what opened an episode can give one.
        """
        if self.scores is None:
            if self._server is not None and self._fault is None:
                ended = self._operate("POST", "end", {"ending": ending} if ending else {})
            else:
                ended = self._post("/end", {}).body
            self._keep()
            self.reward, self.ending, self.truth = ended["reward"], ended["ending"], ended.get("truth")
            self.done, self.scores = True, ended["scores"]
        assert self.scores is not None
        return self.scores

    def abandon(self, reason: str = "its harness dropped it") -> None:
        """Drop an unfinished episode through no fault of the agent's: it is stored as `error`, with no score."""
        if self._server is None:
            raise ValueError("only what opened an episode can abandon it")
        if not self.done:
            self._keep()
            self.done, self._fault = True, self._fault or reason
            with suppress(ServerError):  # a server that is gone has no score for it either
                self._operate("POST", "end", {"error": self._fault})

    def get_summary(self) -> Result:
        """Say how far the episode has come. It neither ends the episode nor shows a score before the end."""
        spending = {"budget": self.budget, "budget_used": self.budget_used, "budget_remaining": self.budget_remaining}
        return {**spending, "done": self.done, "scores": self.scores}

    def fork(self: _Self, n: int = 1) -> list[_Self]:
        """Make `n` episodes that go on independently from this point. On the train split only."""
        forks = []
        for made in self._operate("POST", "fork", {"n": n})["episodes"]:
            fork = object.__new__(type(self))
            vars(fork).update(vars(self), url=made["url"], id=made["id"])
            fork._release_when_dropped()
            forks.append(fork)
        return forks

    def expert_call(self) -> Result:
        """Give the `tool` and `arguments` that the reference would call next, unplayed. On the train split only."""
        advice = self._operate("POST", "expert_call")
        return {"tool": advice["tool"], "arguments": advice["arguments"]}

    def step_rewards(self) -> list[float]:
        """Give a reward for each call so far. The episode must have been opened with `step_reward=True`."""
        return list(self._operate("GET", "rewards")["step_rewards"])

    def _operate(self, method: str, route: str, body: object = None) -> Any:
        if self._server is None:
            raise ValueError(f"only what opened an episode can ask for its {route}")
        return self._server.request(method, f"/v1/episodes/{self.id}/{route}", body)

    def _post(self, path: str, body: object) -> _http.Response:
        if self._fault is not None:
            raise ServerError(f"the episode has no score, since {self._fault}")
        try:
            response = _http.request("POST", self.url + path, body)
            if response.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:  # which is a refusal, and the agent's doing
                response.checked()
        except ServerError as error:
            self._fault = f"an earlier call failed: {error}"
            raise
        return response

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.done and self._fault is not None and self._server is not None:
            return  # it was abandoned
        # An agent that crashes or exits is scored on what it did. Ctrl-C and cancellation are not its doing.
        is_own = error is None or isinstance(error, (Exception, SystemExit, GeneratorExit))
        try:
            if is_own and not isinstance(error, ServerError):  # a fault that it swallowed raises here
                self.end("crashed" if isinstance(error, Exception) else None)
        finally:
            if self._server is not None:
                self.abandon("it was interrupted")

    def __getstate__(self) -> dict[str, object]:
        self._keep()  # a copy may play on after the original is dropped
        return {**vars(self), "_release": None}

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.world}: {self.budget_used} of {self.budget} spent, scores {self.scores}>"
        )


def open_unskipped(world: str, *, seed: int, **options: Any) -> Episode:
    """Open a seed's episode or, if it is skipped, a stand-in that is always the same and far from a dataset's seeds."""
    stride, most = 2**40 + 1, 1000
    for _ in range(most):
        with suppress(SkippedSeed):
            return Episode(world, seed=seed, **options)
        seed = (int(seed) + stride) % SEEDS
    return Episode(world, seed=seed, **options)


def _release(server: Server, episode: str, owner: int) -> None:
    if os.getpid() == owner:
        with suppress(ServerError):
            server.request("POST", f"/v1/episodes/{episode}/end", {"ending": "unfinished"})
