"""`luca run --agent FILE.py:FUNCTION`, from the plain program, with a Python that has no packages."""

import os
import subprocess
import venv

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

    def run(files, agent="agent.py:run", seeds="0", **more):
        for name, source in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        command = [LUCA, "run", "--agent", agent, "--seeds", seeds, "--tier=easy", "--mode=healthy", "--workers=1"]
        done = subprocess.run(command, cwd=tmp_path, env=env | more, capture_output=True, encoding="utf-8")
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
    assert run({"agent.py": source}, LUCA_SECRET="a secret that is long enough").returncode == 0
    [record] = records(db)
    assert (record["status"], record["ending"]) == ("scored", "crashed")
    assert record["scores"]["composite"] > 0
    assert "ZeroDivisionError" in record["detail"]
    assert record["output"].startswith("β is high")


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
