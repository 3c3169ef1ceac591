import json
import os
import sys

import pytest
from support import LUCA, TESTS, flags, output

from luca_world import Episode

CLIENTS = {
    ("python", 1): ([sys.executable, TESTS / "clients" / "mcp_client.py"], {}),
    ("python", 2): ([sys.executable, TESTS / "clients" / "mcp_client.py"], {"PYTHONPATH": str(TESTS / ".mcp2")}),
    ("typescript", 1): (["node", TESTS / "clients" / "mcp_client.js", 1], {}),
    ("typescript", 2): (["node", TESTS / "clients" / "mcp_client.js", 2], {}),
}


@pytest.mark.parametrize(("language", "major"), CLIENTS)
def test_the_official_client_matches_luca_run_over_http_and_stdio(language, major, scripts, server, db):
    jobs, expected = [], []
    for script in scripts.values():
        episode = Episode(script.world, server=server, **script.settings)
        stdio = [LUCA, "mcp", f"--db={db}", f"--world={script.world}", "--agent=stdio", *flags(script.settings)]
        calls = [*script.calls, {"tool": "no_such_tool", "arguments": {}}]
        jobs += [{"url": episode.url + "/mcp", "calls": calls}, {"command": stdio, "calls": calls}]
        expected += [(script, episode)] * 2

    command, env = CLIENTS[language, major]
    plays = json.loads(output(*command, input=json.dumps(jobs), env={**os.environ, **env}))

    for seen, (script, episode) in zip(plays, expected, strict=True):
        assert seen["major"] == major
        assert seen["results"].pop()["isError"]
        assert seen["instructions"] == episode.prompt
        assert set(seen["tools"]) == {"get_instructions"} | {tool["name"] for tool in episode.tools}
        assert [r["structuredContent"] for r in seen["results"]] == script.results
        assert [json.loads(r["content"][0]["text"]) for r in seen["results"]] == script.results
        assert [bool(r.get("isError")) for r in seen["results"]] == ["error" in r for r in script.results]
    for script in scripts.values():
        script.assert_stored(db, times=2)
