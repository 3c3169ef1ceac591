"""The environment, used as GRPOTrainer uses it. examples/train_grpo.py runs the trainer itself."""

import inspect
import json
from contextlib import suppress
from typing import get_type_hints

import pytest
from support import records

from luca_world import Server, ServerError
from luca_world.trl import environment


def test_a_rollout_matches_luca_run(script, server, db):
    row = {name: value for name, value in script.settings.items() if name != "split"}  # train is the default
    env = environment(script.world, server=server)()
    for _ in range(2):  # instances are reused
        assert env.reset(prompt=[], another_column=1, **row) == env.episode.prompt
        assert [json.loads(getattr(env, c["tool"])(**c["arguments"])) for c in script.calls] == script.results
        assert "ended" in json.loads(env.end_episode())["error"]
        assert env.get_reward() == script.scores["composite"]
    script.assert_stored(db, times=2)


def test_the_public_methods_are_the_worlds_tools(script, server):
    kind = environment(script.world, server=server)
    public = {name for name, _ in inspect.getmembers(kind, inspect.isfunction) if not name.startswith("_")}
    tools = server.world(script.world)["tools"]
    assert public == {"reset", "get_reward"} | {tool["name"] for tool in tools}
    for tool in tools:
        method, arguments = getattr(kind(), tool["name"]), tool["input_schema"].get("required", [])
        assert list(inspect.signature(method).parameters) == list(get_type_hints(method)) == arguments
        assert method.__doc__.startswith(tool["description"])
        assert all(f"\n    {name}: " in method.__doc__ for name in arguments)


def test_a_named_reward_is_paid_for_an_unfinished_rollout(scripts, server):
    script = scripts["organism"]
    env = environment(server=server, reward="network_f1")()
    env.reset(**script.settings)
    for call in script.calls[:-1]:
        getattr(env, call["tool"])(**call["arguments"])
    assert env.get_reward() == script.scores["network_f1"] != script.scores["composite"]


def test_a_rollout_that_is_never_rewarded_is_not_scored(server, db):
    env = environment(server=server)()
    env.reset(seed=1)
    env.reset(seed=2)
    assert [(r["seed"], r["status"]) for r in records(db)] == [(1, "error")]


def test_what_would_spoil_training_is_refused(server):
    with pytest.raises(ValueError, match="seed column"):
        environment(server=server)().reset(prompt=[])
    with pytest.raises(ValueError, match="choose from composite"):
        environment(server=server, reward="score")
    with pytest.raises(ValueError, match="diagnosis"):
        environment(server=server, reward="diagnosis", mode="healthy")().reset(seed=1)


def test_a_dead_server_is_not_a_reward_of_0():
    with Server(db=None) as server:
        env = environment(server=server)()
        env.reset(seed=1)
    with suppress(Exception):  # as TRL does
        env.get_organism_info()
    with pytest.raises(ServerError):
        env.get_reward()
