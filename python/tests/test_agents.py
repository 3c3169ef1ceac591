"""`luca run --agent FILE.py:FUNCTION`, from the plain program, with a Python that has no packages."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import LUCA, ROOT, records

AGENT = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture
def run(tmp_path, bare_python):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH" and not k.startswith("LUCA_")}
    env |= {"PATH": str(bare_python), "TMPDIR": str(scratch)}

    def run(files, agent="agent.py:run", seeds="0", flags=(), **more):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        command = [LUCA, "run", "--agent", agent, "--seeds", seeds, "--tier=easy", "--mode=healthy", "--workers=1"]
        done = subprocess.run([*command, *flags], cwd=tmp_path, env=env | more, capture_output=True, encoding="utf-8")
        assert not list(scratch.iterdir())
        return done

    return run


@pytest.mark.parametrize(
    ("source", "agent", "message"),
    [
        (AGENT, "absent.py:run", "cannot read the agent's file"),
        (AGENT, "agent.py", "--agent agent.py:run"),
        (AGENT, "agent.py:play", "has no function play; it defines run"),
        ("def run(session)\n", "agent.py:run", "SyntaxError"),
        ("import numpy\n" + AGENT, "agent.py:run", "No module named 'numpy'"),
        (AGENT + "raise SystemExit\n", "agent.py:run", "exits while it is being imported"),
        ("def run(): pass", "agent.py:run", "must take the session"),
        ("def run(session): yield", "agent.py:run", "is a generator"),
    ],
)
def test_an_agent_that_cannot_play_is_refused_before_anything_is_stored(run, db, source, agent, message):
    done = run({"agent.py": source}, agent)
    assert done.returncode == 1
    assert message in done.stderr
    assert "run_agent.py" not in done.stderr
    assert not db.exists()


def test_a_missing_python_is_named(run):
    assert "LUCA_PYTHON" in run({"agent.py": AGENT}, LUCA_PYTHON="no-such-python").stderr


def test_agents_as_people_write_them_score_alike(run, db):
    typed = """from __future__ import annotations
import dataclasses, pickle, luca_world
@dataclasses.dataclass
class Note:
    session: luca_world.Session | None
assert pickle.loads(pickle.dumps(Note(None)))
"""
    files = {
        "agent.py": AGENT,
        "example.py": (ROOT / "examples" / "additive.py").read_text(),
        "my agents é/windows.py": b"\xef\xbb\xbf" + AGENT.replace("\n", "\r\n").encode(),
        "elsewhere/json.py": AGENT,
        "typed.py": typed + AGENT,
        "waits.py": "async " + AGENT,
        "guarded.py": AGENT + "if __name__ == '__main__':\n    raise SystemExit(3)\n",
        "ends.py": AGENT + "    assert session.end()['composite'] > 0\n    print('ended')\n",
    }
    for name in files:
        done = run(files, f"{name}:run")
        assert done.returncode == 0, done.stderr
    stored = records(db)
    assert {record["agent"] for record in stored} == {f"{name}:run" for name in files}
    assert all(record["scores"] == stored[0]["scores"] for record in stored)
    assert {record["ending"] for record in stored} == {"stopped", "finished"}
    assert stored[0]["scores"]["composite"] > 0


def test_a_crash_is_scored_on_what_it_did_and_shows_no_secret(run, db):
    source = "import os\nassert not os.getenv('LUCA_SECRET')\n" + AGENT + "    print('β is high')\n    1 / 0\n"
    assert "ZeroDivisionError" in run({"agent.py": source}, LUCA_SECRET="a secret that is long enough").stderr
    [record] = records(db)
    assert (record["status"], record["ending"]) == ("scored", "crashed")
    assert record["scores"]["composite"] > 0
    assert "ZeroDivisionError" in record["detail"]
    assert record["output"].startswith("β is high")


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize(
    "mishap",
    [
        "signal.signal(signal.SIGALRM, ring); signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01); wait(session)",
        "os.closerange(3, 1000); session.get_info()",
        "session.url += '/nowhere'; session.get_info()",
        "os.kill(os.getpid(), signal.SIGKILL)",
    ],
)
def test_whatever_an_agent_does_to_itself_it_is_scored(run, db, mishap):
    helpers = """import os, signal, socket
def ring(*_):
    raise TimeoutError
def wait(session):  # in a call that is never answered
    silent = socket.create_server(("127.0.0.1", 0))
    session.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
    session.get_info()
"""
    run({"agent.py": f"{helpers}{AGENT}    {mishap}\n"})
    [record] = records(db)
    assert (record["status"], record["ending"]) == ("scored", "crashed")
    assert record["scores"]["composite"] > 0


def test_nothing_carries_over_and_each_episode_exits_as_a_program_does(run, db, tmp_path):
    source = """import json, os, random
import numpy.random
import notes
def run(session):
    print(notes.seen, hasattr(json, "seen"), os.getenv("SEEN"), os.path.exists("agent.py"))
    print(random.random(), numpy.random.random())
    notes.seen.append(1)
    json.seen = os.environ["SEEN"] = "yes"
    os.chdir("/")
    notes.finish()
"""
    notes = """import atexit, os, threading
seen, log = [], os.path.abspath("log")
def note(text):
    with open(log, "a") as file:
        file.write(text)
def leave_open():
    seen.append(open(log, "a"))
    seen[-1].write("c")
ways = [lambda: atexit.register(note, "a"), threading.Timer(0.05, note, "b").start, leave_open]
finish = ways[os.path.getsize(log)]
"""
    run({"agent.py": source, "notes.py": notes, "log": ""}, seeds="0-2", LUCA_PYTHON=sys.executable)
    printed = [record["output"].splitlines() for record in records(db)]
    assert [lines[0] for lines in printed] == ["[] False None True"] * 3
    assert len({draw for lines in printed for draw in lines[1].split()}) == 6
    assert (tmp_path / "log").read_text() == "abc"


def test_the_time_limit_stops_an_agent_with_its_children(run, db, tmp_path):
    source = """import subprocess, sys, time
def run(session):
    print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    time.sleep(600)
"""
    run({"agent.py": source}, flags=["--time-limit=3s"])
    [record] = records(db)
    assert (record["status"], record["ending"]) == ("scored", "time_limit")
    child = Path("/proc", record["output"].strip(), "stat")
    assert not child.exists() or ") Z " in child.read_text()


def test_an_import_that_fails_later_is_not_a_score_of_0(run, db):
    source = "open('lock', 'x')\n" + AGENT
    assert run({"agent.py": source}).returncode == 1
    [record] = records(db)
    assert record["status"] == "error"
    assert "FileExistsError" in record["detail"]


def test_an_edit_to_the_file_or_to_a_module_beside_it_is_a_new_agent(run, db):
    files = {"agent.py": "from lab.method import run\n", "lab/method.py": AGENT, "unused.py": ""}
    for edit, episodes in [({}, 1), ({"unused.py": "x = 1"}, 1), ({"lab/method.py": AGENT + "x = 1"}, 2)]:
        assert run(files | edit, "./agent.py:run" if edit else "agent.py:run").returncode == 0
        assert len(records(db)) == episodes
    run(files | {"agent.py": files["agent.py"] + "x = 1"})
    assert len(records(db)) == 3


def test_an_edit_during_the_run_is_not_scored_as_the_old_agent(run, db):
    assert run({"agent.py": "def run(session): open(__file__, 'a').write(' ')"}, seeds="0-1").returncode == 1
    assert sorted(record["status"] for record in records(db)) == ["error", "scored"]
