"""The package, installed into a new virtual environment outside the checkout."""

import json
import os
import re
import runpy
import sys
import venv
from pathlib import Path

import pytest
from support import LUCA, ROOT, output, records

BIN = "Scripts" if os.name == "nt" else "bin"


@pytest.fixture(autouse=True, scope="module")
def as_a_user():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("LUCA_BINARY", "LUCA_PYTHON", "PYTHONPATH"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The wheel is built as `pip install git+URL` builds it, from a commit of the files as they are now."""
    folder = tmp_path_factory.mktemp("install")
    output("git", "init", "--bare", folder / "luca.git")
    git = ["git", "--git-dir", folder / "luca.git", "--work-tree", ROOT, "-c", "core.compression=0"]
    output(*git, "add", "--all", cwd=ROOT)
    output(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", "Test", cwd=ROOT)
    output(sys.executable, "-m", "pip", "wheel", "git+" + (folder / "luca.git").as_uri(), cwd=folder)

    [wheel] = folder.glob("*.whl")
    version = output(LUCA, "--version").split()[-1]
    assert wheel.name.startswith(f"luca_world-{version}-py3-none-")
    assert not wheel.name.endswith("-any.whl")

    home = folder / "a venv"
    venv.create(home, symlinks=os.name != "nt")
    output(sys.executable, "-m", "pip", "--python", home / BIN / "python", "install", wheel, cwd=folder)
    return home


def test_luca_run_and_the_manuals_agent(home, tmp_path):
    luca, python = home / BIN / "luca", home / BIN / "python"
    assert "causal-sweep" in output(luca, "run", "--seeds=0", "--tier=easy", "--db=builtin.db", cwd=tmp_path)

    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    agent = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(agent.splitlines()) <= 10
    # The environment is not on the PATH, and its Python must be the one that plays all the same.
    (tmp_path / "my_agent.py").write_text(f"import sys\nassert sys.prefix == {str(home)!r}\n{agent}")
    output(luca, "run", "--agent=my_agent.py:run", "--seeds=0-2", "--tier=easy", "--mode=healthy", cwd=tmp_path)
    scores = {record["seed"]: record["scores"] for record in records(tmp_path / "luca.db")}
    assert len(scores) == 3
    assert all(s["composite"] > 0 for s in scores.values())

    program = """if True:
        import importlib.metadata as m, importlib.resources as r, json, luca_world, my_agent
        assert [d.name for d in m.distributions()] == ["luca-world"]
        assert r.files("luca_world").joinpath("py.typed").is_file()
        assert "luca_verifiers/__init__.py" in map(str, m.files("luca-world"))
        with luca_world.Session(tier="easy", seed=2) as session:
            my_agent.run(session)
        print(json.dumps(session.scores))
    """
    assert json.loads(output(python, "-c", program, cwd=tmp_path)) == scores[2]


def test_inspect_eval_finds_the_installed_tasks(home, tmp_path):
    # The stock mock model, except that it counts tokens without downloading a tokenizer.
    (tmp_path / "sitecustomize.py").write_text(
        "from inspect_ai.model._providers.mockllm import MockLLM\n"
        "async def count(self, text): return len(text) // 4\n"
        "MockLLM.count_text_tokens = count\n"
    )
    packages = next(home.glob("**/site-packages"))
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(packages), str(tmp_path)])}
    tasks = ["luca_world/organism", "luca_world/circuit"]
    options = ["--model=mockllm/model", "--display=log", "--log-format=json", "-T", "seeds=0-1,5", "-T", "budget=6"]
    output(Path(sys.executable).with_name("inspect"), "eval", *tasks, *options, cwd=tmp_path, env=env)

    logs = [json.loads(path.read_bytes()) for path in (tmp_path / "logs").glob("*.json")]
    assert {log["eval"]["task"]: log["status"] for log in logs} == dict.fromkeys(tasks, "success")
    stored = sorted((r["world"], r["seed"], r["status"], r["budget"]) for r in records(tmp_path / "luca.db"))
    assert stored == [(world, seed, "scored", 6) for world in ("circuit", "organism") for seed in (0, 1, 5)]


def test_only_a_static_build_claims_to_run_on_any_linux():
    tag = runpy.run_path(str(ROOT / "python" / "hatch_build.py"))["platform_tag"]
    assert tag("linux", "arm64", cgo=False) == "manylinux_2_17_aarch64.musllinux_1_1_aarch64"
    assert tag("linux", "amd64", cgo=True) == "linux_x86_64"
    with pytest.raises(ValueError, match="windows/amd64"):
        tag("plan9", "amd64", cgo=False)
