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

from luca_world import _http
from luca_world.episode import Episode, open_unskipped
from luca_world.server import resolve

__all__ = ["LucaEnv", "LucaHarness", "LucaTaskset"]

# The episodes in play, each with its trace, by the trace's id.
_episodes: dict[str, tuple[Episode, weakref.ref[vf.Trace]]] = {}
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
        await _abandon_failed()
        agent, data = trace.agent.config, self.data
        options = {"agent": f"verifiers/{agent.model}", "agent_settings": _treatment(agent), **data.options}
        episode = await asyncio.to_thread(open_unskipped, data.world, seed=data.seed, server=self.config.url, **options)
        _episodes[trace.id] = episode, weakref.ref(trace)
        _tools_url.set(episode.url + "/mcp")
        if data.system_prompt != episode.prompt:
            described = {"agent_settings": options["agent_settings"], "system_prompt": data.system_prompt or "(none)"}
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
        episode, _ = _episodes.pop(trace.id)
        ending = "stopped" if not trace.is_truncated else "harness_limit"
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


class LucaAgentConfig(vf.AgentConfig):
    runtime: vf.RuntimeConfig = SubprocessConfig()  # a hosted sandbox could not reach the episode


class LucaEnvConfig(vf.EnvConfig):
    agent: LucaAgentConfig = LucaAgentConfig()


class LucaEnv(vf.Env[LucaEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)


def _treatment(agent: vf.AgentConfig) -> dict[str, str]:
    """The options that affect play, so that different treatments never pool."""
    options = agent.model_dump(mode="json", exclude_none=True)
    limits = {name: value for name, value in options.items() if name.startswith("max_")}
    found = {**options.get("sampling", {}), **limits, "harness": options["harness"]["id"]}
    return {name: value if isinstance(value, str) else _http.encode(value) for name, value in found.items()}


async def _abandon_failed() -> None:
    """Give up the episodes of rollouts that ended with no reward, for which verifiers has no hook."""
    for key, (episode, held) in list(_episodes.items()):
        trace = held()
        if (trace is None or trace.is_completed) and _episodes.pop(key, None):
            await asyncio.to_thread(episode.abandon, "its verifiers rollout failed")
