import json
import math
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate
from support import LUCA, output, records

from luca_world import Server, inspect_tasks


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
        [log] = inspect_ai.eval(task, model, log_dir=str(tmp_path / "logs"), display="none", **options or {})
        return log

    return evaluate


def means(log):
    found = {score.name: score.metrics["mean"].value for score in log.results.scores}
    return {name: value for name, value in found.items() if not math.isnan(value)}


def test_each_epoch_matches_luca_run(script, evaluate, server, db):
    log = evaluate(script.world, lambda turn: call(**script.calls[turn]), options={"epochs": 2}, **script.settings)
    assert log.status == "success"
    assert means(log) == script.scores
    for sample in log.samples:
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
    ("stop", "ending"),
    [("model_length", "context_limit"), ("max_tokens", "output_limit"), ("content_filter", "refusal")],
)
def test_the_record_says_why_a_model_stopped(evaluate, db, stop, ending):
    evaluate("circuit", lambda _: counted(ModelOutput.from_content("mockllm", "Hmm.", stop_reason=stop)))
    assert [(record["status"], record["ending"]) for record in records(db)] == [("scored", ending)]


def test_a_large_result_is_not_cut_short(evaluate):
    log = evaluate("organism", lambda turn: call("end_episode" if turn else "get_organism_info", {}), genes=2500)
    assert len(json.loads(log.samples[0].messages[3].text)["gene_names"]) == 2500


def test_a_failing_provider_leaves_no_score(evaluate, db):
    log = evaluate("circuit", lambda turn: 1 / 0 if turn else call("observe_initial", {}))
    assert log.status == "error"
    assert [record["status"] for record in records(db)] == ["error"]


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
    again = inspect_ai.score(log, inspect_tasks.episode_scores(["composite"]), action="overwrite", display="none")
    assert means(again) == {"composite": script.scores["composite"]}


@pytest.mark.parametrize("tool", [None, "observe_initial"])
def test_a_model_that_never_ends_is_treated_as_luca_run_treats_it(evaluate, tmp_path, db, tool):
    chats = []

    class Provider(BaseHTTPRequestHandler):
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
