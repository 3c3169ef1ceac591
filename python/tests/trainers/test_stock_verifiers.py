"""luca_verifiers under verifiers' own vf-eval, with a provider whose replies are scripted."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from support import records, trainer_module

from luca_world import CircuitSession

trainer_module("verifiers")


@pytest.fixture
def evaluate(server, tmp_path):
    # verifiers has uv fetch the newest libraries for its chat loop. This uv offers the pinned ones that we run on.
    uv = tmp_path / ".local" / "bin" / "uv"
    uv.parent.mkdir(parents=True)
    uv.write_text(f"#!/bin/sh\necho --script\necho '{sys.executable}'\n")
    uv.chmod(0o755)

    def evaluate(script, reply, flags=(), **settings):
        """Give the requests that were made and the traces. `reply` maps a turn to a call, or to a failure's status."""
        asked = []

        class Provider(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                asked.append(request)
                turn = sum(message["role"] == "assistant" for message in request["messages"])
                said, streams = reply(turn), request.get("stream")
                if isinstance(said, int):
                    return self.send_error(said, explain="context_length_exceeded" if said == 400 else None)
                function = {"name": said["tool"], "arguments": json.dumps(said["arguments"], ensure_ascii=False)}
                call = {"index": 0, "id": f"c{turn}", "type": "function", "function": function}
                message = {"role": "assistant", "tool_calls": [call]}
                choice = {"index": 0, "delta" if streams else "message": message, "finish_reason": "tool_calls"}
                kind = "chat.completion.chunk" if streams else "chat.completion"
                body = json.dumps({"id": "r", "object": kind, "created": 0, "model": "m", "choices": [choice]})
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
                self.end_headers()
                return self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if streams else body).encode())

        settings |= {name: value for name, value in script.settings.items() if name not in ("seed", "split")}
        with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
            Thread(target=provider.serve_forever, args=[0.01]).start()
            options = {
                "model": "m",
                "client.base-url": f"http://127.0.0.1:{provider.server_port}/v1",
                "client.api-key-var": "KEY",
                "sampling.temperature": 0.5,
                "select.include.idx": script.settings["seed"],
                "env.taskset.world": script.world,
                "env.taskset.settings": json.dumps(settings),
                "env.taskset.task.url": server.url,
            }
            command = [Path(sys.executable).with_name("vf-eval"), "luca-verifiers", "--no-push", *flags]
            command += [word for name, value in options.items() for word in (f"--{name}", str(value))]
            try:
                subprocess.run(command, cwd=tmp_path, env=os.environ | {"KEY": "none", "HOME": tmp_path}, check=False)
            finally:
                provider.shutdown()
        lines = [line for file in tmp_path.rglob("traces.jsonl") for line in file.read_text().splitlines()]
        return asked, [trace for line in lines for trace in json.loads(line)["traces"]]

    return evaluate


def test_a_rollout_matches_luca_run(script, evaluate, server, db):
    asked, traces = evaluate(script, script.calls.__getitem__, ["--num-rollouts", "2"])
    assert len(asked) == 2 * len(script.calls)
    offered = {tool["name"] for tool in server.world(script.world)["tools"]}
    assert {tool["function"]["name"] for tool in asked[0]["tools"]} == {"get_instructions", *offered}
    script.assert_stored(db, times=2)
    assert {(r["agent"], r["agent_settings"]["temperature"]) for r in records(db)} == {("verifiers/m", "0.5")}
    assert [trace["rewards"]["reward"]["score"] for trace in traces] == [script.scores["earned"]] * 2


def test_a_model_that_fills_its_window_is_paid_for_what_it_did(scripts, evaluate, server, db):
    script, options = scripts["circuit"], {"call_cost": 0.25, "step_reward": True, "agent_settings": {"run": 7}}
    limit = ["--env.agent.timeout.rollout", "900"]
    _, [trace] = evaluate(script, [*script.calls[:3], 400].__getitem__, limit, **options)
    [record] = records(db)
    assert (record["status"], record["ending"]) == ("scored", "stopped")
    assert record["agent_settings"].items() >= {"run": "7", "temperature": "0.5", "time_limit": "900"}.items()
    with CircuitSession(server=server, **script.settings, **options) as session:
        for call in script.calls[:3]:
            session.call(**call)
    assert trace["rewards"]["reward"]["score"] == pytest.approx(sum(session.step_rewards()) - 0.75) != -0.75


@pytest.mark.parametrize(
    "replies", [[{"tool": "observe_initial", "arguments": {}}, 401], [400]], ids=["key revoked", "prompt too long"]
)
def test_a_rollout_that_is_denied_its_model_has_no_score(scripts, evaluate, db, replies):
    _, [trace] = evaluate(scripts["circuit"], replies.__getitem__)
    assert not any(trace["rewards"].values())
    assert [record["status"] for record in records(db)] == ["error"]
