"""The environment, used as GRPOTrainer uses it. examples/train_grpo.py runs the trainer itself."""

import inspect
import json
import pickle
import sys
from contextlib import suppress
from typing import get_type_hints

import pytest
from support import output, records

from luca_world import Server, ServerError
from luca_world.trl import environment


def test_a_rollout_matches_luca_run(script, server, db):
    row = {name: value for name, value in script.settings.items() if name != "split"}  # train is the default
    env = environment(script.world, server=server)()
    for _ in range(2):  # instances are reused
        assert env.reset(prompt=[], another_column=1, **row) == env.episode.prompt
        assert [json.loads(getattr(env, c["tool"])(**c["arguments"])) for c in script.calls] == script.results
        assert "ended" in json.loads(env.end_episode())["error"]
        assert env.get_reward() == script.scores["earned"]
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


def test_a_named_reward_offers_its_tools_alone_and_is_paid_for_an_unfinished_rollout(server):
    options = {"tier": "easy", "mode": "disease", "reward": {"diagnosis": 2}, "measurement_cost": 0.125}
    env = environment(server=server, step_reward=True, **options)()
    assert not hasattr(env, "submit_prediction")
    env.reset(seed=1)
    while (call := env.episode.expert_call())["tool"] != "end_episode":
        getattr(env, call["tool"])(**call["arguments"])
    steps = sum(env.episode.step_rewards())
    assert steps > 0
    assert env.get_reward() == pytest.approx(2 - 0.125 * env.episode.budget_used + steps)


def test_a_row_never_asks_for_what_the_model_has_no_tool_to_give(server):
    env = environment(server=server, call_cost=0.01)()
    env.reset(seed=1, mode="disease")
    assert [tool["name"] for tool in env.episode.tools if not hasattr(env, tool["name"])] == []
    with pytest.raises(ValueError, match="submit_malfunction_hypothesis"):
        environment(server=server, reward="earned")().reset(seed=1, mode="disease")


def test_a_rollout_that_is_never_rewarded_is_not_scored(server, db):
    env = environment(server=server)()
    env.reset(seed=1)
    env.reset(seed=2)
    assert [(r["seed"], r["status"]) for r in records(db) if r["seed"] == 1] == [(1, "error")]


def test_what_would_spoil_training_is_refused(server):
    with pytest.raises(ValueError, match="seed column"):
        environment(server=server)().reset(prompt=[])
    for options, message in [
        ({"reward": "score"}, "earned"),
        ({"reward": "collateral", "mode": "disease"}, "collateral"),
        ({"reward": "diagnosis", "mode": "healthy"}, "diagnosis"),
        ({"tier": "impossible"}, "easy, medium, hard"),
        ({"teir": "easy"}, "no setting"),
        ({"split": "validation"}, "test, train"),
    ]:
        with pytest.raises(ValueError, match=message):
            environment(server=server, **options)


def test_the_factory_works_in_a_new_process(server, tmp_path):
    (tmp_path / "factory").write_bytes(pickle.dumps(environment("circuit", server=server, budget=3)))
    program = """if True:
        import pickle, sys
        env = pickle.load(open(sys.argv[1], "rb"))()
        env.reset(seed=1)
        print(env.run_experiment(action_id="clamp-u-0"))
    """
    assert json.loads(output(sys.executable, "-c", program, tmp_path / "factory"))["budget_remaining"] == 2


def test_a_group_passes_over_a_skipped_seed_together(server, db):
    env = environment(server=server, tier="hard", variant="backwards", genes=12)()
    for seed in [*range(5), *range(5)]:
        env.reset(seed=seed)
        env.get_reward()
    seeds = [record["seed"] for record in records(db) if record["status"] == "scored"]
    assert (len(seeds), len(set(seeds))) == (10, 5)
    assert max(seeds) > 4


def test_a_dead_server_is_not_a_reward_of_0():
    with Server(db=None) as server:
        env = environment(server=server)()
        env.reset(seed=1)
    with suppress(Exception):  # as TRL does
        env.get_organism_info()
    with pytest.raises(ServerError):
        env.get_reward()
