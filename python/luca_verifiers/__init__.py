"""LUCA as a verifiers environment, played through tool calls.

    vf-eval luca-verifiers --model MODEL --env.taskset.world pathway

It is a package of its own because verifiers finds an environment by a top-level name.
"""

import asyncio
import weakref
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import verifiers.v1 as vf
from verifiers.v1.harnesses.null.harness import NullHarness
from verifiers.v1.runtimes import SubprocessConfig

from luca_world.episode import Episode, open_unskipped
from luca_world.server import resolve

__all__ = ["LucaEnv", "LucaHarness", "LucaTaskset"]

# The episodes in play, by their trace's id.
_episodes: dict[str, Episode] = {}
# A task is shared by its rollouts, and is asked for a rollout's tools with no trace.
_tools_url: ContextVar[str] = ContextVar("tools_url")


class LucaData(vf.TaskData):
    world: str
    seed: int
    options: dict[str, Any]


class LucaTaskConfig(vf.TaskConfig):
    url: str | None = None
    """A running `luca serve`, whose token is in LUCA_TOKEN. Without it, episodes are stored in luca.db."""


class LucaConfig(vf.TasksetConfig):
    world: str = "organism"
    seeds: int = 1000
    """How many tasks: one for each seed from 0."""
    split: str = "train"
    settings: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies it
    """The world's settings, and any other option of an episode, such as its reward."""
    task: LucaTaskConfig = LucaTaskConfig()


class LucaTools(vf.Toolset[vf.ToolsetConfig]):
    """Stands for an episode's own MCP route, so no tool server is started."""

    TOOL_PREFIX = None


class LucaTask(vf.Task[LucaData, vf.State, LucaTaskConfig]):
    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        agent, data = trace.agent.config, self.data
        treatment = {**_treatment(agent), **data.options.get("agent_settings", {})}
        options = {"agent": f"verifiers/{agent.model}", **data.options, "agent_settings": treatment}
        episode = await asyncio.to_thread(open_unskipped, data.world, seed=data.seed, server=self.config.url, **options)
        _episodes[trace.id] = episode
        weakref.finalize(trace, _episodes.pop, trace.id, None)
        _tools_url.set(episode.url + "/mcp")
        if data.system_prompt != episode.prompt:
            described = {"agent_settings": treatment, "system_prompt": data.system_prompt or "(none)"}
            await asyncio.to_thread(episode._operate, "POST", "agent", described)

    @classmethod
    def toolsets(cls, config: LucaTaskConfig) -> list[vf.Toolset]:
        """The rollout's tools. verifiers also asks before any rollout, only to count them."""
        return [LucaTools(vf.ToolsetConfig(url=_tools_url.get("about:blank")))]

    @vf.stop
    async def finished(self, request: vf.Request) -> bool:
        """Spare the model a turn after the call that ended its episode."""
        last = request.messages[-1]
        return last.role == "tool" and str(last.content).startswith('{"done":true,"scores":')

    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        """Pay the episode's reward, with any step rewards. A failure of the server fails the rollout."""
        episode, timed_out = _episodes[trace.id], trace.stop_condition == "agent_timeout"
        if trace.num_turns == 0 and not timed_out:  # as when the setup ran out of time, or the prompt did not fit
            raise RuntimeError("the model was never able to reply, so there is nothing to score")
        ending = "harness_limit" if trace.is_truncated or timed_out else "stopped"
        trace.record_metrics(await asyncio.to_thread(episode.end, ending))
        trace.info["luca"] = {"episode": episode.id, "ending": episode.ending, "truth": episode.truth}
        steps = await asyncio.to_thread(episode.step_rewards) if self.data.options.get("step_reward") else []
        return sum(steps, episode.reward or 0.0)


class LucaTaskset(vf.Taskset[LucaTask, LucaConfig]):
    def load(self) -> Iterator[LucaTask]:
        config = self.config
        options = {**config.settings, "split": config.split}
        briefing = resolve(config.task.url).briefing(config.world, **options)
        shared = {"system_prompt": briefing["prompt"], "prompt": briefing["loop"]["opening"], "options": options}
        for seed in range(config.seeds):
            yield LucaTask(LucaData(name=f"seed-{seed}", world=config.world, seed=seed, **shared), config.task)


class LucaHarness(NullHarness):
    """The harness that has only the task's tools. verifiers' default would give the model a shell."""

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        """Give up the episode if it was never scored. A task has no hook that runs after a failure."""
        if episode := _episodes.pop(trace.id, None):
            await asyncio.to_thread(episode.abandon, "its verifiers rollout failed")


class LucaAgentConfig(vf.AgentConfig):
    runtime: vf.RuntimeConfig = SubprocessConfig()  # a hosted sandbox could not reach the episode


class LucaEnvConfig(vf.EnvConfig):
    agent: LucaAgentConfig = LucaAgentConfig()


class LucaEnv(vf.Env[LucaEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)


def _treatment(agent: vf.AgentConfig) -> dict[str, object]:
    """The options that affect play, so that different treatments never pool."""
    options = agent.model_dump(mode="json", exclude_none=True)
    limits = {name: value for name, value in options.items() if name.startswith("max_")}
    harness = {"harness": options["harness"]["id"], "tools_withheld": options["harness"].get("disabled_tools")}
    found = {**options.get("sampling", {}), **limits, **harness, "time_limit": agent.timeout.rollout}
    return {name: value for name, value in found.items() if value is not None}
