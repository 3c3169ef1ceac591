"""What the tests share. `go test ./python` runs them, with LUCA_BINARY set."""

import json
import os
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
ROOT = TESTS.parent.parent
LUCA = os.environ["LUCA_BINARY"]


def trainer_module(name):
    """Import what only the trainers' environment has. Without it a test is skipped, except in CI."""
    if os.environ.get("CI"):
        return import_module(name)
    return pytest.importorskip(name, reason=f"needs {name}, which python/tests/trainers/install provides")


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def records(db):
    return [json.loads(line) for line in output(LUCA, "export", "--db", db).splitlines()]


def flags(settings):
    return [f"--{name}={value}" for name, value in settings.items()]


class Script:
    """One episode as `luca run` played it, which every other route must match."""

    def __init__(self, world, settings, db):
        self.world, self.settings = world, settings
        agent = f"{TESTS / 'scripted.py'}:run"
        given = {("seeds" if name == "seed" else name): value for name, value in settings.items()}
        output(LUCA, "run", "--db", db, "--world", world, "--agent", agent, *flags(given))
        [self.record] = records(db)
        self.calls = [{"tool": call["tool"], "arguments": call["arguments"]} for call in self.record["calls"]]
        self.results = [call["result"] for call in self.record["calls"]]
        self.scores = self.record["scores"]
        assert self.record["ending"] == "finished"
        assert self.scores["composite"] > 0
        assert sum("error" in result for result in self.results) == 1

    def assert_stored(self, db, times=1):
        stored = [record for record in records(db) if record["world"] == self.world]
        assert len(stored) == times
        for record in stored:
            for field in ("seed", "split", "status", "ending", "scores", "truth", "calls"):
                assert record[field] == self.record[field], field
