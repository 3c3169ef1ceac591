import json
import math
import os
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import packages_distributions
from threading import Thread

import inspect_ai
import pytest
from inspect_ai.agent import react
from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, prompt_template, solver, system_message, use_tools
from inspect_ai.tool import think
from support import LUCA, output, records

from luca_world import Server, inspect_tasks


@pytest.fixture(autouse=True, scope="module")
def list_packages_once():
    """Inspect reads every installed package's list of files at each eval, which takes longer than the eval."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inspect_ai._util.package.packages_distributions", cache(packages_distributions))
        yield


def call(tool, arguments):
    return counted(ModelOutput.for_tool_call("mockllm", tool, arguments))


def counted(reply):
    reply.usage = ModelUsage()  # or the mock downloads a tokenizer
    return reply


@pytest.fixture
def evaluate(server, tmp_path):
    def evaluate(world, reply, seed=0, url=server.url, options=None, **settings):
        """Evaluate a model whose reply is a function of how many it has given."""
        model = get_model(
            "mockllm/model", custom_outputs=lambda chat, *_: reply(sum(m.role == "assistant" for m in chat))
        )
        task = getattr(inspect_tasks, world)(seeds=seed, url=url, **settings)
        [log] = inspect_ai.eval(task, model, log_dir=str(tmp_path / "logs"), display="log", **options or {})
        return log

    return evaluate


def means(log):
    found = {score.name: score.metrics["mean"].value for score in log.results.scores}
    return {name: value for name, value in found.items() if not math.isnan(value)}


def test_each_epoch_matches_luca_run(script, evaluate, server, db):
    log = evaluate(script.world, lambda turn: call(**script.calls[turn]), options={"epochs": 2}, **script.settings)
    assert log.status == "success"
    assert means(log) == script.scores
    assert log.results.headline.score == "earned"
    for sample in log.samples:
        [score] = sample.scores.values()
        assert score.metadata["truth"] == script.record["truth"]
        assert "submit_" in score.answer
        assert next(result["error"] for result in script.results if "error" in result) in score.explanation
        replies = [m for m in sample.messages if m.role == "tool"]
        assert [{"error": m.error.message} if m.error else json.loads(m.text) for m in replies] == script.results
        shown = next(event.tools for event in sample.events if event.event == "model")
        schemas = {tool["name"]: tool["input_schema"] for tool in server.world(script.world)["tools"]}
        assert {t.name: t.parameters.required for t in shown} == {n: s.get("required", []) for n, s in schemas.items()}
        assert sample.messages[0].role == "system"
        assert "run_experiment" in sample.messages[0].text
    script.assert_stored(db, times=2)
    assert {record["agent"] for record in records(db)} == {"inspect/mockllm/model"}


def test_a_sample_that_meets_a_limit_is_scored_on_what_it_did(scripts, evaluate, db):
    script = scripts["organism"]
    limit = {"message_limit": 2 * len(script.calls)}
    log = evaluate("organism", lambda turn: call(**script.calls[turn]), options=limit, **script.settings)
    assert log.samples[0].limit.type == "message"
    assert means(log) == script.scores
    assert [record["ending"] for record in records(db)] == ["message_limit"]


@pytest.mark.parametrize(
    ("stop", "ending", "calls"),
    [
        ("model_length", "context_limit", True),
        ("max_tokens", "output_limit", True),
        ("content_filter", "refusal", False),
    ],
)
def test_a_reply_that_stops_short_ends_the_episode_and_its_calls_do_not_run(evaluate, db, stop, ending, calls):
    def reply(turn):
        short = call("end_episode", {}) if calls else counted(ModelOutput.from_content("mockllm", "Hmm."))
        short.choices[0].stop_reason = stop
        return short if turn == 1 else call("observe_initial", {})

    [sample] = evaluate("circuit", reply).samples
    assert [(r["status"], r["ending"], len(r["calls"])) for r in records(db)] == [("scored", ending, 1)]
    assert sum(m.role == "assistant" for m in sample.messages) == 2
    [score] = sample.scores.values()
    assert ending in score.explanation
    assert "No answer" in score.explanation


def limits_asked(log):
    return [event.config.max_tokens for event in log.samples[0].events if event.event == "model"]


def test_the_limit_on_output_is_that_of_luca_run_unless_one_is_given(evaluate, server, monkeypatch):
    monkeypatch.setattr(type(get_model("mockllm/model").api), "max_tokens", lambda _: 2048)
    ours = server.briefing("circuit")["loop"]["max_output_tokens"]

    def reply(turn):
        return call("end_episode" if turn else "observe_initial", {})

    assert limits_asked(evaluate("circuit", reply)) == [ours] * 2
    assert limits_asked(evaluate("circuit", reply, options={"max_tokens": 2048})) == [2048] * 2


class BadRequest(Exception):
    status_code = 400


@pytest.mark.parametrize(
    ("window", "raises", "status"), [(9000, False, "scored"), (9000, True, "scored"), (100, False, "error")]
)
def test_a_small_window_lowers_the_limit_and_is_no_score_of_0(evaluate, monkeypatch, db, window, raises, status):
    async def reply(api, input, tools, tool_choice, config):  # the mock itself would give a rejection some usage
        assert next(tool for tool in tools if tool.name == "run_experiment").parameters.required == ["action_id"]
        if config.max_tokens <= window:
            return call("end_episode", {})
        if raises:
            raise BadRequest(f"max_completion_tokens must be at most {window}")
        return ModelOutput.from_content("mockllm", f"you asked for {config.max_tokens} tokens", "model_length")

    monkeypatch.setattr(type(get_model("mockllm/model").api), "generate", reply)
    assert limits_asked(evaluate("circuit", None))[:3] == [32000, 16000, 8000]
    assert [(r["status"], r["ending"] == "finished") for r in records(db)] == [(status, status == "scored")]


@solver
def warm():
    async def solve(state, generate):
        return await generate(state, tool_calls="single", temperature=0.9)

    return solve


def test_each_treatment_is_an_agent_of_its_own_in_every_condition(server, db, tmp_path):
    def agent(world="circuit", config=None, **options):
        model = get_model(
            "mockllm/m", config=config or GenerateConfig(), custom_outputs=lambda *_: call("end_episode", {})
        )
        task = getattr(inspect_tasks, world)(seeds=0, url=server.url)
        [log] = inspect_ai.eval(task, model, log_dir=str(tmp_path), display="log", **options)
        [score] = log.samples[0].scores.values()
        return server.request("GET", f"/v1/episodes/{score.metadata['episode']}")

    def rules(text):
        (tmp_path / "rules.txt").write_text(text)
        return agent(solver=[system_message(str(tmp_path / "rules.txt")), play()])

    play = inspect_tasks.play
    plain, high = agent(), agent(reasoning_effort="high")
    told = rules("Think.")
    treatments = [
        *(plain, high, told, rules("Think twice.")),
        agent(config=GenerateConfig(reasoning_effort="low")),
        agent(system_message="Think."),
        agent(extra_body={"top_a": 1, "api_key": "hunter2"}),
        agent(message_limit=40),
        agent(solver=[use_tools(think(), append=True), play()]),
        agent(solver=[prompt_template("{prompt} Hurry."), play()]),
        agent(solver=warm()),
    ]
    assert len({json.dumps(record["agent_settings"]) for record in treatments}) == len(treatments)
    assert high["agent_settings"] == {**plain["agent_settings"], "reasoning_effort": "high"}
    assert treatments[-1]["agent_settings"]["temperature"] == "0.9"
    assert told["system_prompt"] == "Think."
    assert "hunter2" not in json.dumps(treatments)
    assert agent("pathway", max_connections=3, max_retries=1)["agent_settings"] == plain["agent_settings"]
    assert (
        agent("pathway", solver=[use_tools(think(), append=True), play()])["agent_settings"]
        == treatments[-3]["agent_settings"]
    )


@pytest.mark.parametrize("loop", ["play", "generate", "react"])
def test_extra_tools_and_a_system_message_leave_arguments_read_alike(scripts, evaluate, db, loop):
    script = scripts["organism"]  # whose rescue is spelt as a map, which the schema does not allow
    extras = [use_tools(think(), append=True), system_message("Be careful.")]
    solvers = {
        "play": [*extras, inspect_tasks.play()],
        "generate": [*extras, generate()],
        "react": react(tools=[inspect_tasks.EpisodeTools(), think()], submit=False),
    }
    replies = [call("think", {"thought": "Hmm."}), *(call(**each) for each in script.calls)]
    replies.append(counted(ModelOutput.from_content("mockllm", "Done.")))
    log = evaluate("organism", replies.__getitem__, options={"solver": solvers[loop]}, **script.settings)
    assert means(log) == script.scores
    script.assert_stored(db)
    shown = {t.name: t.parameters for t in next(e.tools for e in log.samples[0].events if e.event == "model")}
    assert shown["test_rescue"].properties["interventions"].type == "array"
    assert "thought" in shown["think"].properties


def test_a_skipped_seed_is_left_out_of_the_mean(evaluate, db):
    log = evaluate("organism", lambda _: call("end_episode", {}), "0-9", tier="hard", variant="backwards", genes=12)
    assert log.status == "success"
    played = [sample for sample in log.samples if any(m.role == "assistant" for m in sample.messages)]
    assert 0 < len(played) == sum(r["status"] == "scored" for r in records(db)) < 10
    assert log.results.scores[0].scored_samples == len(played)


def test_a_large_result_is_not_cut_short(evaluate):
    log = evaluate("organism", lambda turn: call("end_episode" if turn else "get_organism_info", {}), genes=2500)
    assert len(json.loads(log.samples[0].messages[3].text)["gene_names"]) == 2500


@pytest.mark.parametrize("options", [{}, {"score_on_error": True}])
def test_a_failing_provider_leaves_no_score(evaluate, db, options):
    log = evaluate("circuit", lambda turn: 1 / 0 if turn else call("observe_initial", {}), options=options)
    assert log.status == "error"
    assert [record["status"] for record in records(db)] == ["error"]
    assert all(math.isnan(value) for score in (log.samples[0].scores or {}).values() for value in score.value.values())


def test_a_retried_sample_is_scored_beside_its_error(evaluate, db):
    replies = [call("end_episode", {}), None]
    log = evaluate("circuit", lambda _: replies.pop() or 1 / 0, options={"retry_on_error": 1})
    assert means(log)["earned"] == 0
    assert sorted(record["status"] for record in records(db)) == ["error", "scored"]


def test_no_arguments_turn_a_poor_episode_into_an_error(evaluate, db):
    odd = [{"action_id": "\ud800"}, {"action_id": math.inf}, {"kwargs": 1, "self": None}]
    replies = [*(call("run_experiment", arguments) for arguments in odd), call("end_episode", {})]
    evaluate("circuit", replies.__getitem__)
    assert [(record["status"], record["ending"]) for record in records(db)] == [("scored", "finished")]


def test_a_dead_server_fails_the_sample(evaluate, server):
    doomed = Server(db=None, token=server.token)

    def reply(turn):
        doomed.close()
        return call("observe_initial", {})

    log = evaluate("circuit", reply, url=doomed.url)
    assert log.status == "error"
    assert "no answer from the LUCA server" in log.error.message
    assert not log.samples[0].scores


def test_seeds_are_read_as_inspect_passes_them(server):
    def seeds(given):
        return [sample.metadata["seed"] for sample in inspect_tasks.circuit(seeds=given, url=server.url).dataset]

    assert seeds("0-2, 7") == seeds(["7", "0-2", 1]) == [0, 1, 2, 7]
    assert seeds(0) == [0]
    for wrong in ["3-1", "", "-1", "a", [], "0-99999999999999999999"]:
        with pytest.raises(ValueError, match="seeds"):
            seeds(wrong)


def test_another_solver_gets_the_tools_and_its_log_can_be_scored_again(scripts, evaluate):
    script = scripts["circuit"]
    calls = [call(**each) for each in script.calls if each["arguments"].get("action_id") != "no-such-action"]
    replies = [*calls, counted(ModelOutput.from_content("mockllm", "Done."))]
    log = evaluate("circuit", replies.__getitem__, options={"solver": generate()}, **script.settings)
    assert means(log) == script.scores
    again = inspect_ai.score(log, inspect_tasks.episode_scores(["composite"]), action="overwrite", display="log")
    assert means(again) == {"composite": script.scores["composite"]}


@pytest.mark.parametrize("tool", [None, "observe_initial"])
def test_a_model_that_never_ends_is_treated_as_luca_run_treats_it(evaluate, tmp_path, db, tool):
    chats = []

    class Provider(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            chats.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
            called = [{"id": f"c{len(chats)}", "type": "function", "function": {"name": tool, "arguments": "{}"}}]
            message = {"role": "assistant", "content": "Hmm.", "tool_calls": called if tool else None}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Provider) as provider:
        Thread(target=provider.serve_forever).start()
        env = {**os.environ, "VLLM_BASE_URL": f"http://127.0.0.1:{provider.server_port}/v1", "VLLM_API_KEY": "none"}
        try:
            output(
                LUCA,
                "run",
                "--world=circuit",
                "--budget=1",
                "--seeds=0",
                "--agent=vllm/m",
                "--db",
                tmp_path / "run.db",
                env=env,
            )
        finally:
            provider.shutdown()

    text = counted(ModelOutput.from_content("mockllm", "Hmm."))
    log = evaluate("circuit", lambda _: call(tool, {}) if tool else text.model_copy(deep=True), budget=1)
    messages = log.samples[0].messages
    assert sum(m.role == "assistant" for m in messages) == len(chats)
    assert records(db)[0]["ending"] == records(tmp_path / "run.db")[0]["ending"]
    told = ("system", "user")
    assert [(m.role, m.text) for m in messages if m.role in told] == [
        (m["role"], m["content"]) for m in chats[-1] if m["role"] in told
    ]
