"""An Inspect sample's episode, with the hooks through which it sees the requests of any solver."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from anyio import CancelScope
from anyio.to_thread import run_sync
from inspect_ai.hooks import BeforeModelGenerate, Hooks, SampleAttemptEnd, SampleAttemptStart, TaskEnd, TaskStart, hooks
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.solver import TaskState
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
from inspect_ai.util import store

from luca_world import _http, _treatment
from luca_world.episode import Episode

_SETUP = "open_episode"

_evals: dict[str, _treatment.Settings] = {}  # by eval id
_starting: dict[str, _treatment.Settings] = {}  # by sample id
_samples: dict[str | None, Sample] = {}  # by the episode id in their store


class Sample:
    """An episode in play, with what has been seen of its agent."""

    def __init__(self, episode: Episode, treatment: _treatment.Settings) -> None:
        self.episode = episode
        self.tools = [self._tool(tool) for tool in episode.tools]
        self.max_tokens: int = episode.loop["max_output_tokens"]
        self.has_replied = False
        self.ending: str | None = None
        self.answers: list[str] = []
        self.refusals: list[str] = []

        self._schemas = {tool["name"]: ToolParams.model_validate(tool["input_schema"]) for tool in episode.tools}
        self._treatment, self._system_prompt = dict(treatment), ""
        self._has_asked = self._has_offered = False
        self._declared: object = None
        self.failure: Exception | None = None

    def _tool(self, tool: Mapping[str, Any]) -> Tool:
        """A tool that takes any arguments, since Inspect's check would refuse spellings that every other route reads.

        The model is shown the real schema by `prepare`.
        """

        async def forward(**kwargs: Any) -> str:
            await self.declare()
            result = await run_sync(self.episode.call, tool["name"], kwargs)
            if "error" in result:
                self.refusals.append(result["error"])
                raise ToolError(result["error"])
            if tool["name"].startswith("submit_"):
                self.answers.append(f"{tool['name']} {_http.encode(kwargs)}")
            return _http.encode(result)

        anything = ToolParams.model_validate({"additionalProperties": True})
        # Inspect would otherwise cut a large organism's list of genes short.
        return ToolDef(forward, tool["name"], tool["description"], anything, max_output=0).as_tool()

    def prepare(self, request: BeforeModelGenerate) -> None:
        """Note what a request shows of the agent, and give it our schemas and our limit on output."""
        if not self._has_asked:
            self._has_asked = True
            said, self._system_prompt = _treatment.of_messages(
                request.input, self.episode.prompt, self.episode.loop["opening"]
            )
            self._treatment |= said
        ours = [tool for tool in request.tools if tool.name in self._schemas]
        if not ours:
            return
        for tool in ours:
            tool.parameters = self._schemas[tool.name]
        unlimited = "max_tokens" not in self._treatment and _has_providers_limit(request.config)
        if not self._has_offered:
            self._has_offered = True
            extra = [tool for tool in request.tools if tool.name not in self._schemas]
            self._treatment |= _treatment.of_tools(extra, self._schemas.keys() - {tool.name for tool in ours})
            chosen = request.config.model_copy(update={"max_tokens": None} if unlimited else {})
            self._treatment |= {**_treatment.of_config(chosen), "model": request.model_name}
            self.max_tokens = chosen.max_tokens or self.max_tokens
        if unlimited or request.config.max_tokens == self._treatment.get("max_tokens"):
            request.config.max_tokens = self.max_tokens

    def lower_limit(self, complaint: str) -> bool:
        """Halve the limit on output, if a provider's error blames it and the rules allow."""
        blamed = re.search(rf"max_\w*tokens|\b{self.max_tokens}\b", complaint)
        if not blamed or self.max_tokens // 2 < self.episode.loop["min_output_tokens"]:
            return False
        self.max_tokens //= 2
        return True

    async def declare(self) -> None:
        """Tell the server what is new of who is playing. Any call may end the episode, so this comes before each."""
        if self.failure is not None:
            raise RuntimeError("a request went out without LUCA's schemas or limits") from self.failure
        agent = {"agent_settings": dict(self._treatment), "system_prompt": self._system_prompt}
        if agent != self._declared and not self.episode.done:
            await run_sync(self.episode._operate, "POST", "agent", agent)
            self._declared = agent


def _has_providers_limit(config: GenerateConfig) -> bool:
    """Whether a request's limit on output is the one that Inspect fills in, which may be as low as 2,048."""
    api = get_model().api
    return config.max_tokens in (None, api.max_tokens_for_config(config), api.max_tokens())


def begin(state: TaskState, episode: Episode, given: _treatment.Settings) -> Sample:
    sample = _samples[episode.id] = Sample(episode, {**_starting[state.uuid], **given})
    state.store.set("luca:episode", episode.id)
    return sample


def current() -> Sample:
    return _samples[store().get("luca:episode")]


async def drop(state: TaskState) -> None:
    sample = _samples.pop(state.store.get("luca:episode"), None)
    if sample is not None and not sample.episode.done:
        with CancelScope(shield=True):
            with suppress(RuntimeError):
                await sample.declare()  # so that the error is counted beside the right mean
            await run_sync(sample.episode.abandon, "its Inspect sample ended without a score")


class _Watcher(Hooks):
    def needs_full_sample(self) -> bool:
        return False

    async def on_task_start(self, data: TaskStart) -> None:
        for step in data.plan.steps:
            if step.solver.rpartition("/")[2] == _SETUP:
                _evals[data.eval_id] = _treatment.of_eval(data.spec, data.plan, step.solver)

    async def on_task_end(self, data: TaskEnd) -> None:
        _evals.pop(data.eval_id, None)

    async def on_sample_attempt_start(self, data: SampleAttemptStart) -> None:
        if data.eval_id in _evals:
            _starting[data.sample_id] = _evals[data.eval_id]

    async def on_sample_attempt_end(self, data: SampleAttemptEnd) -> None:
        _starting.pop(data.sample_id, None)

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        sample = _samples.get(store().get("luca:episode"))
        if sample is not None:
            try:
                sample.prepare(data)
            except Exception as error:  # which Inspect would only log, and the model would be scored for
                sample.failure = error


@cache
def watch() -> None:
    """Register the hooks. Inspect imports this module for every eval, so that waits for a task of ours."""
    hooks("luca", "Shows the model LUCA's schemas, and records its treatment")(_Watcher)
