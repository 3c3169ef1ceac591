import json

import pytest
from openenv import GenericEnvClient
from openenv.cli.__main__ import app
from openenv.core import CallToolAction
from openenv.core.mcp_client import MCPToolClient
from typer.testing import CliRunner


@pytest.fixture
def url(script, server):
    return f"{server.url}/openenv/{server.token}/{script.world}"


@pytest.fixture
def reset(script):
    return {name: value for name, value in script.settings.items() if name != "split"}  # train is the default


def assert_paid_once(steps, script):
    before = len(steps) - 1
    assert [step.reward for step in steps] == [0] * before + [script.scores["earned"]]
    assert [step.done for step in steps] == [False] * before + [True]


def test_the_generic_client_matches_luca_run(script, url, reset, db):
    with GenericEnvClient(base_url=url).sync() as env:
        tools = env.step({"type": "list_tools"}).observation["tools"]  # before a reset, as verifiers does
        assert {call["tool"] for call in script.calls} <= {tool["name"] for tool in tools}
        for _ in range(2):
            assert "run_experiment" in env.reset(**reset).observation["prompt"]
            actions = [{"type": "call_tool", "tool_name": c["tool"], "arguments": c["arguments"]} for c in script.calls]
            steps = [env.step(action) for action in actions]
            assert [step.observation["result"]["data"] for step in steps] == script.results
            assert_paid_once(steps, script)
            assert set(env.state()) == {"episode_id", "step_count"}
    script.assert_stored(db, times=2)


def test_the_mcp_client_matches_luca_run_by_tool_calls_and_by_steps(script, url, reset, db):
    with MCPToolClient(base_url=url).sync() as env:
        assert "run_experiment" in env.reset(**reset).observation.prompt
        assert {call["tool"] for call in script.calls} <= {tool.name for tool in env.list_tools()}
        assert [env.call_tool(call["tool"], **call["arguments"]) for call in script.calls] == script.results

        env.reset(**reset)
        steps = [env.step(CallToolAction(tool_name=c["tool"], arguments=c["arguments"])) for c in script.calls]
        assert [step.observation.result["data"] for step in steps] == script.results
        assert_paid_once(steps, script)
    script.assert_stored(db, times=2)


def test_openenv_validate_passes(url):
    done = CliRunner().invoke(app, ["validate", "--url", url, "--json"])
    assert (done.exit_code, json.loads(done.stdout)["passed"]) == (0, True)
