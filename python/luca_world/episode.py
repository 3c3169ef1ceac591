"""One episode of any world."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from luca_world import _http
from luca_world._http import ServerError

if TYPE_CHECKING:
    from luca_world.server import Server

Result = dict[str, Any]
_Self = TypeVar("_Self", bound="Episode")

# All that a record keeps of a tool's name. A model's runaway one would not fit in a URL.
_MAX_NAME = 200


class Episode:
    """Opens an episode, and passes tool calls to it. Leaving a `with` block ends it.

    Args:
        world: "organism" or "circuit".
        seed: Which instance. Without it, one that nobody can guess.
        split: "test" or "train", two disjoint streams of seeds.
        agent: The name under which the episode is stored and reported.
        server: A `Server` or its URL. Without it, one that this process starts and shares, storing in luca.db.
        **settings: The world's settings, as `luca run` has them: `tier="hard"`, `genes=40`.

    Raises:
        ValueError: A setting is wrong. The message names the choices.
        ServerError: The server failed. Every later call and `end` raise it too, so a
            fault that the agent's own code caught can never pass for a low score.
    """

    url: str
    """Opens this episode, and nothing else."""
    world: str
    settings: dict[str, str]
    prompt: str
    """The task, as a language model is given it."""
    tools: list[dict[str, Any]]
    """Each tool's `name`, `description` and `input_schema`."""
    budget: int
    budget_used: int
    done: bool
    scores: dict[str, float] | None
    """None until the episode ends."""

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
        given = {**settings, "world": world, "seed": seed, "split": split, "agent": agent}
        brief = server.request("POST", "/v1/episodes", {k: v for k, v in given.items() if v is not None})
        self._join(brief["url"], brief, server)

    def _join(self, url: str, brief: Mapping[str, Any], server: Server | None = None) -> None:
        self.url, self.world, self.settings = url, brief["world"], brief["settings"]
        self.prompt, self.tools = brief["prompt"], brief["tools"]
        self.budget, self.budget_used = brief["budget"], 0
        self.done, self.scores = False, None
        self.id: str | None = brief.get("id")
        """What `luca show` takes. An attached episode is not told it."""
        self._server = server
        self._fault: str | None = None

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
        if response.headers.get("Luca-Done"):
            self.done, self.scores = True, result.get("scores", self.scores)
        return result

    def end(self, ending: str | None = None) -> dict[str, float]:
        """End the episode if it has not ended, and return its scores. What is unanswered scores 0.

        `ending` tells the record why, as "turn_limit" does. Only what opened an episode can give one.
        """
        if self.scores is None:
            if ending and self._server is not None and self._fault is None:
                ended = self._server.request("POST", f"/v1/episodes/{self.id}/end", {"ending": ending})
            else:
                ended = self._post("/end", {}).body
            self.done, self.scores = True, ended["scores"]
        assert self.scores is not None
        return self.scores

    def abandon(self, reason: str = "its harness dropped it") -> None:
        """Drop an unfinished episode through no fault of the agent's: it is stored as `error`, with no score."""
        if self._server is None:
            raise ValueError("only what opened an episode can abandon it")
        if not self.done:
            self.done, self._fault = True, self._fault or reason
            with suppress(ServerError):  # a server that is gone has no score for it either
                self._server.request("POST", f"/v1/episodes/{self.id}/end", {"error": self._fault})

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
        try:
            # An agent that crashes is scored on what it did. A fault that it swallowed raises here.
            if not isinstance(error, (KeyboardInterrupt, ServerError)):
                self.end("crashed" if isinstance(error, Exception) else None)
        finally:
            if self._server is not None:
                self.abandon("it was interrupted")

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.world}: {self.budget_used} of {self.budget} spent, scores {self.scores}>"
        )
