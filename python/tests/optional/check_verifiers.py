"""Plays luca_verifiers through the stock vf-eval. verifiers is large and needs mcp 2, so this runs apart:

pip install ".[verifiers]" pytest uv && LUCA_BINARY=$(which luca) pytest python/tests/optional/check_verifiers.py
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from support import output, records


def test_a_rollout_matches_luca_run(script, server, db, tmp_path):
    asked = []

    class Provider(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            turn = sum(message["role"] == "assistant" for message in asked[-1]["messages"])
            call = script.calls[turn]
            function = {"name": call["tool"], "arguments": json.dumps(call["arguments"], ensure_ascii=False)}
            message = {
                "role": "assistant",
                "tool_calls": [{"index": 0, "id": f"c{turn}", "type": "function", "function": function}],
            }
            streams = asked[-1].get("stream")
            choice = {"index": 0, "delta" if streams else "message": message, "finish_reason": "tool_calls"}
            kind = "chat.completion.chunk" if streams else "chat.completion"
            reply = json.dumps({"id": "r", "object": kind, "created": 0, "model": "m", "choices": [choice]})
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
            self.end_headers()
            self.wfile.write((f"data: {reply}\n\ndata: [DONE]\n\n" if streams else reply).encode())

    settings = {name: value for name, value in script.settings.items() if name not in ("seed", "split")}
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        Thread(target=provider.serve_forever).start()
        options = {
            "model": "m",
            "client.base-url": f"http://127.0.0.1:{provider.server_port}/v1",
            "client.api-key-var": "KEY",
            "sampling.temperature": 0.5,
            "select.include.idx": script.settings["seed"],
            "num-rollouts": 2,
            "env.taskset.world": script.world,
            "env.taskset.settings": json.dumps(settings),
            "env.taskset.task.url": server.url,
        }
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        try:
            command = Path(sys.executable).with_name("vf-eval")
            output(command, "luca-verifiers", "--no-push", *flags, cwd=tmp_path, env={**os.environ, "KEY": "none"})
        finally:
            provider.shutdown()

    assert len(asked) == 2 * len(script.calls)
    assert {tool["function"]["name"] for tool in asked[0]["tools"]} <= {"get_instructions"} | {
        tool["name"] for tool in server.world(script.world)["tools"]
    }
    script.assert_stored(db, times=2)
    assert {(r["agent"], r["agent_settings"]["temperature"]) for r in records(db)} == {("verifiers/m", "0.5")}
    episodes = [json.loads(line) for file in tmp_path.rglob("traces.jsonl") for line in file.read_text().splitlines()]
    rewards = [trace["rewards"]["reward"]["score"] for episode in episodes for trace in episode["traces"]]
    assert rewards == [script.scores["earned"]] * 2
