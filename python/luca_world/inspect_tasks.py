"""An Inspect task for each world.

inspect eval luca_world/organism --model PROVIDER/MODEL -T tier=hard -T mode=disease -T seeds=0-99
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Union

from anyio.to_thread import run_sync
from inspect_ai import Task, task
from inspect_ai.agent import Agent, AgentState, react
from inspect_ai.dataset import Sample
from inspect_ai.event import SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageSystem, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
from inspect_ai.util import store

from luca_world import _http
from luca_world.episode import Episode
from luca_world.server import resolve

# "0-19,42" as in `luca run`; Inspect's -T makes a number or a list of it.
Seeds = Union[str, int, Iterable[Union[str, int]]]

MAX_SAMPLES = 1_000_000

# These, and the limits in _on_continue, are those of `luca run`, so that both treat a model alike.
OPENING = "Begin. Work through the tools, on your own, until the episode has ended."
NUDGE = (
    "The episode has not ended, and only tool calls count. "
    "Use the tools to finish whatever is left, or call end_episode if nothing is."
)

# The ending that `luca run` records for each of these reasons that a reply stops.
_ENDINGS = {"max_tokens": "output_limit", "model_length": "context_limit", "content_filter": "refusal"}

# The episodes in play, by the id in their sample's store.
_episodes: dict[str | None, Episode] = {}


@task
def organism(
    seeds: Seeds = "0-19", split: str = "test", agent: str | None = None, url: str | None = None, **settings: Any
) -> Task:
    """Experiment on a gene network, then predict it, diagnose its fault and rescue it.

    Args:
        seeds: One sample for each.
        split: "test" or "train".
        agent: The episodes' name in LUCA's database. The default is inspect/PROVIDER/MODEL.
        url: A running `luca serve`, whose token is in LUCA_TOKEN. Without it, episodes are stored in luca.db.
        **settings: As for `luca run`, one value each, such as tier, mode and genes.
    """
    return _task("organism", seeds, agent, url, {**settings, "split": split})


@task
def circuit(
    seeds: Seeds = "0-19", split: str = "test", agent: str | None = None, url: str | None = None, **settings: Any
) -> Task:
    """Measure a causal circuit, then predict combined interventions. The arguments are those of `organism`."""
    return _task("circuit", seeds, agent, url, {**settings, "split": split})


def _task(world: str, seeds: Seeds, agent: str | None, url: str | None, settings: dict[str, Any]) -> Task:
    samples = [Sample(OPENING, id=f"seed-{seed}", metadata={"seed": seed}) for seed in _expand(seeds)]
    about = resolve(url).world(world)
    return Task(
        dataset=samples,
        setup=open_episode(world, settings, agent, url),
        solver=_play(about["tools"]),
        scorer=episode_scores(about["scores"]),
        cleanup=_cleanup,
        version=about["version"],
    )


def _expand(seeds: Seeds) -> list[int]:
    text = str(seeds) if isinstance(seeds, (str, int)) else ",".join(map(str, seeds))
    found: set[int] = set()
    for part in text.split(","):
        ends = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not span:
            raise ValueError(f"{part!r} is not a seed or a rising range of them: write seeds like 0-19,42")
        if len(found) + span.stop - span.start > MAX_SAMPLES:
            raise ValueError(f"a task holds at most {MAX_SAMPLES:,} seeds")
        found.update(span)
    return sorted(found)


def _current() -> Episode:
    return _episodes[store().get("luca:episode")]


def _tool(tool: Mapping[str, Any], *, any_arguments: bool = False) -> Tool:
    async def forward(**kwargs: Any) -> str:
        result = await run_sync(_current().call, tool["name"], kwargs)
        if "error" in result:
            raise ToolError(result["error"])
        return _http.encode(result)

    parameters = ToolParams.model_validate({"additionalProperties": True} if any_arguments else tool["input_schema"])
    # Inspect would otherwise cut a large organism's list of genes short.
    return ToolDef(forward, tool["name"], tool["description"], parameters, max_output=0).as_tool()


@solver
def open_episode(world: str, settings: dict[str, Any], agent: str | None, url: str | None) -> Solver:
    """Open the sample's episode, and give its prompt and tools to whichever solver follows."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        name = agent or f"inspect/{state.model}"
        episode = await run_sync(
            partial(Episode, world, seed=state.metadata["seed"], agent=name, server=url, **settings)
        )
        _episodes[episode.id] = episode
        state.store.set("luca:episode", episode.id)
        state.messages.insert(0, ChatMessageSystem(content=episode.prompt))
        state.tools = [_tool(tool) for tool in episode.tools]
        return state

    return solve


def _play(schemas: list[dict[str, Any]]) -> Agent:
    """The model is shown each tool's schema, but only LUCA judges its arguments.

    Inspect's own check would refuse spellings that every other route reads.
    """
    shown = [_tool(schema) for schema in schemas]

    async def turn(state: AgentState, tools: list[Tool]) -> AgentState:
        state.output = await get_model().generate(state.messages, shown)
        state.messages.append(state.output.message)
        return state

    run = [_tool(schema, any_arguments=True) for schema in schemas]
    return react(prompt=None, model=turn, tools=run, submit=False, on_continue=_on_continue)


async def _on_continue(state: AgentState) -> bool | str:
    episode = _current()
    if episode.done:
        return False
    if _count("luca:turns") >= 50 + 3 * episode.budget:
        store().set("luca:ending", "turn_limit")
        return False
    if state.output.message.tool_calls:
        return True
    return NUDGE if _count("luca:nudges") <= 3 + episode.budget // 100 else False


def _count(key: str) -> int:
    count: int = store().get(key, 0) + 1
    store().set(key, count)
    return count


@scorer(metrics={"*": [mean(), stderr()]})
def episode_scores(names: list[str]) -> Scorer:
    """End the episode, and report the scores named. One that was not asked is NaN, which Inspect leaves out."""

    async def score(state: TaskState, target: Target) -> Score:
        if "luca:scores" not in state.store:  # they are there when a log is scored again
            state.store.set("luca:scores", await run_sync(_current().end, _ending(state)))
        scores = state.store.get("luca:scores")
        return Score(value={name: scores.get(name, math.nan) for name in names})

    return score


def _ending(state: TaskState) -> str | None:
    """The limit or refusal that stopped a sample, if one did."""
    limit = transcript().history.find_last(lambda event: isinstance(event, SampleLimitEvent))
    if isinstance(limit, SampleLimitEvent):
        return f"{limit.type}_limit"
    last_stop = state.output.stop_reason if state.output.choices else ""
    ending: str | None = state.store.get("luca:ending", _ENDINGS.get(last_stop))
    return ending


async def _cleanup(state: TaskState) -> None:
    """Leave no score behind for a sample that failed before it was scored."""
    episode = _episodes.pop(state.store.get("luca:episode"), None)
    if episode is not None:
        await run_sync(episode.abandon, "its Inspect sample ended without a score")
