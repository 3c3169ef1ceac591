"""An Inspect task for each world.

inspect eval luca_world/organism --model PROVIDER/MODEL -T tier=hard -T mode=disease -T seeds=0-99
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import partial
from itertools import count
from typing import Any, Union

from anyio.to_thread import run_sync
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.event import ErrorEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, execute_tools
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolSource

from luca_world import _http, _sample
from luca_world._http import SkippedSeed
from luca_world.episode import Episode
from luca_world.server import resolve

# "0-19,42" as in `luca run`; Inspect's -T makes a number or a list of it.
Seeds = Union[str, int, Iterable[Union[str, int]]]

MAX_SAMPLES = 1_000_000

# The name that the served rules have for each of Inspect's reasons that a reply stops short.
_STOPS = {"max_tokens": "cut_off", "model_length": "window_full", "content_filter": "refused"}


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


@task
def pathway(
    seeds: Seeds = "0-19", split: str = "test", agent: str | None = None, url: str | None = None, **settings: Any
) -> Task:
    """Experiment on a logic network in rounds, then submit a model of it. The arguments are those of `organism`."""
    return _task("pathway", seeds, agent, url, {**settings, "split": split})


def _task(world: str, seeds: Seeds, agent: str | None, url: str | None, settings: dict[str, Any]) -> Task:
    server = resolve(url)
    about, opening = server.world(world), server.briefing(world, **settings)["loop"]["opening"]
    return Task(
        dataset=[Sample(opening, id=f"seed-{seed}", metadata={"seed": seed}) for seed in _expand(seeds)],
        setup=open_episode(world, settings, agent, url),
        solver=play(),
        scorer=episode_scores(about["scores"]),  # the first, which is earned, is the headline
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


@solver
def open_episode(world: str, settings: dict[str, Any], agent: str | None, url: str | None) -> Solver:
    """Open the sample's episode, and give its prompt and tools to whichever solver follows."""
    _sample.watch()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        name = agent or f"inspect/{state.model}"
        try:
            episode = await run_sync(
                partial(Episode, world, seed=state.metadata["seed"], agent=name, server=url, **settings)
            )
        except SkippedSeed as why:
            state.store.set("luca:score", {"value": {}, "explanation": f"The seed is skipped: {why}"})
            state.completed = True
            return state
        state.tools = _sample.begin(state, episode, settings.get("agent_settings", {})).tools
        state.messages.insert(0, ChatMessageSystem(content=episode.prompt))
        return state

    return solve


class EpisodeTools(ToolSource):
    """The tools of the sample's episode, for an agent that does not read `state.tools`, such as `react`."""

    async def tools(self) -> list[Tool]:
        return _sample.current().tools


@solver
def play() -> Solver:
    """Drive the model as `luca run` does, with whatever messages and tools earlier solvers have added."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        sample = _sample.current()
        episode, rules, nudges = sample.episode, sample.episode.loop, 0
        for turn in count(1):
            await _reply(state, generate, sample)
            if state.output.stop_reason in _STOPS:
                break
            if state.output.message.tool_calls:
                state.messages.extend((await execute_tools(state.messages, state.tools)).messages)
            elif nudges == rules["nudges"]:
                sample.ending = rules["endings"]["no_call"]
                break
            else:
                nudges += 1
                if not state.output.completion.strip():
                    state.messages.pop()  # providers refuse to be sent an empty reply
                state.messages.append(ChatMessageUser(content=rules["nudge"]))
            if episode.done or state.completed:
                break
            if turn == rules["max_turns"]:
                sample.ending = rules["endings"]["turns"]
                break
        return state

    return solve


async def _reply(state: TaskState, generate: Generate, sample: _sample.Sample) -> None:
    """Get a reply, asking for less while the provider has no room for as much as we ask."""
    while True:
        try:
            await generate(state, tool_calls="none")
        except Exception as error:
            # Inspect's own message quotes the request, and so always names the limit.
            if getattr(error, "status_code", None) in (400, 422) and sample.lower_limit(str(error.__cause__ or error)):
                continue
            raise
        # An overflow comes as a reply with no usage, whose text is the provider's error.
        rejected = state.output.stop_reason == "model_length" and state.output.usage is None
        if not rejected or not sample.lower_limit(state.output.completion):
            break
        state.messages.pop()
    if rejected and not sample.has_replied:
        raise RuntimeError(f"the model's context window cannot hold the prompt: {state.output.completion}")
    sample.has_replied = True


@scorer(metrics={"*": [mean(), stderr()]})
def episode_scores(names: list[str]) -> Scorer:
    """End the episode, and report the scores named. One that was not asked is NaN, which Inspect leaves out."""

    async def score(state: TaskState, target: Target) -> Score:
        if "luca:score" not in state.store:  # it is there when a log is scored again
            state.store.set("luca:score", await _end(state))
        kept = state.store.get("luca:score")
        return Score(**{**kept, "value": {name: kept["value"].get(name, math.nan) for name in names}})

    return score


async def _end(state: TaskState) -> dict[str, Any]:
    if transcript().history.find_last(lambda event: isinstance(event, ErrorEvent)):  # under --score-on-error
        return {"value": {}, "explanation": "The sample failed, so it has no score."}
    sample = _sample.current()
    await sample.declare()
    await run_sync(sample.episode.end, _ending(state, sample))
    return _account(sample)


def _ending(state: TaskState, sample: _sample.Sample) -> str | None:
    """The limit or refusal that stopped a sample, if one did."""
    limit = transcript().history.find_last(lambda event: isinstance(event, SampleLimitEvent))
    if isinstance(limit, SampleLimitEvent):
        return f"{limit.type}_limit"
    last_stop = state.output.stop_reason if state.output.choices else ""
    return sample.ending or sample.episode.loop["endings"].get(_STOPS.get(last_stop))


def _account(sample: _sample.Sample) -> dict[str, Any]:
    """The fields of a Score: what was answered, what was true, and what may have lost the difference."""
    episode = sample.episode
    assert episode.scores is not None
    lines = [
        f"The episode ended as `{episode.ending}`, with {episode.budget_used} of {episode.budget} measurements spent.",
        "Scores: " + ", ".join(f"{name} {value:.3g}" for name, value in episode.scores.items()) + ".",
    ]
    if not sample.answers:
        lines.append("No answer was submitted, and what is unanswered scores 0.")
    if sample.refusals:
        lines.append(f"Refused calls: {len(sample.refusals)}. The last was told: {sample.refusals[-1]}")
    lines += [f"The truth: `{_http.encode(episode.truth)}`", f"To read it all: `luca show {episode.id}`"]
    return {
        "value": episode.scores,
        "answer": "\n".join(sample.answers),
        "explanation": "\n\n".join(lines),
        "metadata": {"episode": episode.id, "ending": episode.ending, "truth": episode.truth},
    }


async def _cleanup(state: TaskState) -> None:
    """Leave no score behind for a sample that failed before it was scored."""
    await _sample.drop(state)
