import gc
import sys

import pytest

pytest.register_assert_rewrite("support")

from support import Script  # noqa: E402

import luca_world  # noqa: E402

# The clients import millions of objects, which the collector would otherwise walk again and again.
gc.set_threshold(100_000)
sys.modules["gradio"] = None  # which OpenEnv can do without, and which takes most of the time to import it


@pytest.fixture(scope="session")
def scripts(tmp_path_factory):
    conditions = {
        "organism": {"tier": "easy", "mode": "disease", "genes": 12},
        "circuit": {},
        "pathway": {"tier": "easy"},
    }
    folder = tmp_path_factory.mktemp("scripts")
    return {w: Script(w, {**s, "seed": 3, "split": "train"}, folder / f"{w}.db") for w, s in conditions.items()}


@pytest.fixture(params=["organism", "circuit", "pathway"])
def script(request, scripts):
    return scripts[request.param]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "luca.db"


@pytest.fixture
def server(db, monkeypatch):
    with luca_world.Server(db=db) as server:
        monkeypatch.setenv("LUCA_TOKEN", server.token)
        yield server
