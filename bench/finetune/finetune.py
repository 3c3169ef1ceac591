"""Fine-tune SmolLM2-135M-Instruct on exported demonstrations, and serve it to `luca run`.

This is sized for one CPU core. It needs torch and transformers, and docs/training.md has the commands.
"""

import argparse
import copy
import functools
import json
import random
import re
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
FROZEN_LAYERS = 12  # of 30
PROMPT_REFRESH = 8  # steps for which the shared prompt's keys and values are reused
MAX_NEW_TOKENS = 160

Message = dict[str, Any]
tokenizer = AutoTokenizer.from_pretrained(BASE)


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def render(message: Message, tools: list[Message]) -> str:
    """Return a message's text. The model's own chat template has no place for tools."""
    text: str = message.get("content") or ""
    if message["role"] == "system":
        listed = "\n".join(compact(tool["function"]) for tool in tools)
        text += (
            f'\n\n## Tools\n\n{listed}\n\nCall one like this: <tool_call>{{"name":...,"arguments":{{...}}}}</tool_call>'
        )
    for call in message.get("tool_calls") or []:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        if isinstance(arguments, str):
            arguments = json.loads(arguments)
        text += f"<tool_call>{compact({'name': name, 'arguments': arguments})}</tool_call>"
    return text


def header(role: str) -> list[int]:
    return list(tokenizer.encode(f"<|im_start|>{'user' if role == 'tool' else role}\n"))


def encode(messages: list[Message], tools: list[Message]) -> tuple[list[int], list[bool]]:
    """Return a conversation's tokens, and whether the model wrote each."""
    tokens: list[int] = []
    written: list[bool] = []
    for message in messages:
        for part, own in (
            (header(message["role"]), False),
            (tokenizer.encode(render(message, tools) + "<|im_end|>"), message["role"] == "assistant"),
            (tokenizer.encode("\n"), False),
        ):
            tokens += part
            written += [own] * len(part)
    return tokens, written


def train(demos: Path, out: Path, steps: int) -> None:
    """Take a step on each demonstration, with a loss on the assistant's tokens alone."""
    rows = [json.loads(line) for line in demos.read_text().splitlines()]
    random.Random(0).shuffle(rows)
    prompt, _ = encode(rows[0]["messages"][:2], rows[0]["tools"])
    model = AutoModelForCausalLM.from_pretrained(BASE, dtype=torch.float32).requires_grad_(False)
    trained = model.model.layers[FROZEN_LAYERS:].requires_grad_(True)
    optimizer = torch.optim.AdamW(trained.parameters(), lr=3e-4, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 5, 1 - step / steps))
    for step in range(steps):
        if step % PROMPT_REFRESH == 0:
            with torch.no_grad():
                shared = model.model(torch.tensor([prompt]), use_cache=True).past_key_values
        row = rows[step % len(rows)]
        tokens, written = encode(row["messages"][:-1], row["tools"])  # less the final scores
        if tokens[: len(prompt)] != prompt:
            raise SystemExit("the demonstrations must share one prompt: export one condition")
        rest, mask = torch.tensor(tokens[len(prompt) :]), torch.tensor(written[len(prompt) + 1 :])
        hidden = model.model(rest[None, :-1], past_key_values=copy.deepcopy(shared)).last_hidden_state[0]
        loss = torch.nn.functional.cross_entropy(model.lm_head(hidden[mask]), rest[1:][mask])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        print(f"step {step + 1}: loss {loss.item():.3f}, {time.process_time():.0f} CPU-seconds", flush=True)
        if step % 20 == 19 or step == steps - 1:
            model.save_pretrained(out)


def parse(text: str) -> Message:
    """Return the message for a reply. Anything but one well-formed call stays text."""
    match = re.fullmatch(r"(.*?)<tool_call>(.*)</tool_call>\s*", text, re.DOTALL)
    try:
        call = json.loads(match[2] if match else "")
        function = {"name": str(call["name"]), "arguments": compact(call["arguments"])}
    except (ValueError, KeyError, TypeError):
        return {"role": "assistant", "content": text}
    calls = [{"id": f"call{time.time_ns()}", "type": "function", "function": function}]
    return {"role": "assistant", "content": match[1] if match else "", "tool_calls": calls}


def serve(weights: str, port: int) -> None:
    """Answer Chat Completions requests one at a time, greedily, and with no grammar."""
    model = AutoModelForCausalLM.from_pretrained(weights, dtype=torch.float32)
    cache = DynamicCache(config=model.config)
    cached: list[int] = []

    @functools.cache
    @torch.no_grad()
    def complete(prompt: tuple[int, ...]) -> list[int]:
        limit = min(len(cached), len(prompt) - 1)
        kept = next((i for i in range(limit) if cached[i] != prompt[i]), limit)
        if kept < len(cached):
            cache.crop(kept - len(cached))
        del cached[kept:]
        fresh, reply = list(prompt[kept:]), []
        while len(reply) < MAX_NEW_TOKENS and reply[-1:] != [tokenizer.eos_token_id]:
            logits = model(torch.tensor([fresh]), past_key_values=cache, logits_to_keep=1).logits
            cached.extend(fresh)
            fresh = [int(logits[0, -1].argmax())]
            reply += fresh
        return reply

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = encode(request["messages"], request["tools"])[0] + header("assistant")
            reply = complete(tuple(prompt))
            message = parse(tokenizer.decode(reply, skip_special_tokens=True))
            ending = "tool_calls" if "tool_calls" in message else "stop" if len(reply) < MAX_NEW_TOKENS else "length"
            usage = {"prompt_tokens": len(prompt), "completion_tokens": len(reply)}
            body = compact({"choices": [{"message": message, "finish_reason": ending}], "usage": usage}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("train")
    command.add_argument("demos", type=Path)
    command.add_argument("out", type=Path)
    command.add_argument("--steps", type=int, default=100)
    command.set_defaults(run=train)
    command = commands.add_parser("serve")
    command.add_argument("weights", nargs="?", default=BASE)
    command.add_argument("--port", type=int, default=8000)
    command.set_defaults(run=serve)
    arguments = vars(parser.parse_args())
    torch.manual_seed(0)
    torch.set_num_threads(1)
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
