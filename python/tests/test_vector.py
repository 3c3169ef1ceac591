import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import ROOT, output

import luca_world.gym
from luca_world import CircuitSession, ServerError, Session, vector

ROWS = 40  # enough for more than one core to take part
VERBS = {"gene": [None, "BLOCK", "BOOST", "DAMPEN"], "signal": [None, "ACTIVATE", "DEACTIVATE"]}


def row_of(info, row):
    has = {key: value for key, value in info.items() if key[0] != "_" and info[f"_{key}"][row]}
    return {key: row_of(value, row) if isinstance(value, dict) else value[row] for key, value in has.items()}


def play(envs, choose, steps, seed):
    """Each finished episode's first observation, then its actions with what followed them."""
    observations, info = envs.reset(seed=seed)
    going = [[{name: array[row] for name, array in observations.items()}] for row in range(ROWS)]
    finished, ended = [], np.zeros(ROWS, bool)
    for _ in range(steps):
        actions, masks, starting = choose(), info["action_mask"], ended
        observations, rewards, ended, truncated, info = envs.step(actions)
        assert observations in envs.observation_space
        assert not truncated.any()
        assert not rewards[~ended].any()
        assert "truth" not in info or not any(v[~ended].any() for v in info["truth"].values())
        for row in range(ROWS):
            seen = {name: array[row] for name, array in observations.items()}
            if starting[row]:
                going[row] = [seen]
                continue
            action, told = {name: array[row] for name, array in actions.items()}, row_of(info, row)
            [discrete] = (name for name in masks if name[0] != "_")
            assert told["refused"] == (not masks[discrete][row, action[discrete]])
            going[row].append((action, seen, rewards[row], told))
            if ended[row]:
                assert (told["seed"] - seed) % ROWS == row
                finished.append(going[row])
    assert len({episode[-1][-1]["seed"] for episode in finished}) == len(finished) > ROWS / 2
    return finished


def same(array, numbers):
    return array.tolist() == np.float32(numbers).tolist()


def test_circuits_give_the_numbers_of_a_session(server):
    rng = np.random.default_rng(0)
    with vector("circuit", ROWS, budget=5, split="test") as envs:
        episodes = play(
            envs,
            lambda: {"experiment": rng.choice([0, 5, 7, 11, 12], ROWS), "prediction": rng.normal(0, 0.3, (ROWS, 8, 2))},
            14,
            seed=7,
        )
    assert any(told["refused"] for episode in episodes for *_, told in episode[1:])
    for first, *steps, (answer, last, reward, final) in episodes:
        session = CircuitSession(server=server, seed=final["seed"], budget=5)
        about, taken = session.observe_initial(), [[] for _ in range(12)]
        assert same(first["initial_reading"], about["initial_observations"][0]["values"])
        for action, seen, _, told in steps:
            result = session.run_experiment(about["experiments"][action["experiment"]]["id"])
            assert told["refused"] == ("error" in result)
            assert seen["budget_remaining"] == session.budget_remaining
            if not told["refused"]:
                assert same(seen["last_reading"], result["values"])
                taken[action["experiment"]].append(result["values"])
        assert last["runs"].tolist() == list(map(len, taken))
        assert np.allclose(last["readings"], [np.mean(values or [[0, 0]], axis=0) for values in taken], atol=1e-6)
        session.submit_prediction(answer["prediction"])
        assert final["scores"] == session.end()
        assert reward == session.scores["earned"]
        truth = server.request("GET", f"/v1/episodes/{session.id}")["truth"]
        assert final["truth"]["targets"].tolist() == truth["targets"]
        assert final["truth"]["coefficients"].tolist() == list(truth["coefficients"].values())


@pytest.mark.parametrize("settings", [{"tier": "hard"}, {"variant": "backwards", "rules": "published", "genes": 10}])
def test_diagnoses_give_the_numbers_of_a_session(server, settings):
    rng = np.random.default_rng(0)
    with vector("organism", ROWS, budget=3, **settings) as envs:
        choices, diagnoses = envs.single_action_space["interventions"].nvec, envs.single_action_space["diagnosis"].n

        def choose():
            doses = rng.integers(choices, size=(ROWS, len(choices))) * (rng.random((ROWS, len(choices))) < 0.12)
            return {"interventions": doses, "diagnosis": rng.integers(diagnoses, size=ROWS) * (rng.random(ROWS) < 0.2)}

        episodes = play(envs, choose, 9, seed=100)
    assert any(episode[-1][2] > 0 for episode in episodes)
    for first, *steps, (answer, last, reward, final) in episodes:
        asked = {"mode": "disease", "tasks": "diagnose", "split": "train", "budget": 3, **settings}
        session = Session(server=server, seed=final["seed"], **asked)
        about = session.get_info()
        genes, signals = about["gene_names"], [signal["label"] for signal in about["signals"]]
        labels, verbs = about["observable_phenotypes"], [VERBS["gene"]] * len(genes) + [VERBS["signal"]] * len(signals)
        assert same(first["baseline"], [about["baseline_phenotypes"][label] for label in labels])
        assert same(first["signal_modes"], [1 if s["mode"] == "activates" else -1 for s in about["signals"]])
        sums, runs = np.zeros_like(last["readings"]), np.zeros_like(last["runs"])
        for action, seen, _, told in steps:
            dosed = [(i, choice) for i, choice in enumerate(action["interventions"]) if choice]
            result = session.run_experiment({(genes + signals)[i]: verbs[i][choice] for i, choice in dosed})
            assert told["refused"] == ("error" in result)
            assert seen["budget_remaining"] == session.budget_remaining
            if not told["refused"]:
                assert same(seen["last_reading"], [result["phenotypes"][label] for label in labels])
                assert seen["last_settled"] == (result["status"] == "converged")
                for i, choice in dosed if len(dosed) == 1 else []:
                    sums[i, choice - 1] += seen["last_reading"]
                    runs[i, choice - 1] += 1
        assert (last["runs"] == runs).all()
        assert np.allclose(last["readings"] * runs[..., None], sums)
        faults = [
            None,
            *((g, kind) for g in genes for kind in ("LOCK_HI", "LOCK_LO")),
            *((s, "PERSIST") for s in signals),
        ]
        session.submit_malfunction_hypothesis(*faults[answer["diagnosis"]])
        assert final["scores"] == session.end()
        assert reward == session.scores["earned"]
        fault = server.request("GET", f"/v1/episodes/{session.id}")["truth"]["fault"]
        assert faults[final["truth"]["diagnosis"]] == (fault["target"], fault["type"])
        assert (genes + signals)[final["truth"]["target"]] == fault["target"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["luca/Circuit-v0", "luca/Diagnosis-v0"])
def test_gymnasiums_checker_passes_and_its_wrappers_work(name):
    with gymnasium.make(name) as env:
        check_env(env.unwrapped)
    ours = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(name, 3))
    theirs = gymnasium.make_vec(name, 3, "sync")
    assert isinstance(ours.unwrapped, luca_world.gym.VectorEnv)
    ours.reset(seed=5), theirs.reset(seed=5), ours.action_space.seed(0)
    ended = np.zeros(3, bool)
    while not ended.any():
        actions = ours.action_space.sample()
        (seen, rewards, ended, _, info), expected = ours.step(actions), theirs.step(actions)
        assert gymnasium.utils.env_checker.data_equivalence((seen, rewards, ended), expected[:3], exact=True)
    assert (info["episode"]["r"] == rewards).all()
    assert info["scores"].keys() >= expected[4]["scores"].keys()
    ours.close(), theirs.close()


def test_seeds(monkeypatch):
    def first(seed, **options):
        with vector("circuit", 2, **options) as envs:
            return [envs.reset(seed=each)[0]["initial_reading"].tolist() for each in (seed, None)]

    assert first(3) == first([3, 4]) == first(np.uint8(3))
    assert first(3)[1] == first(5)[0]
    assert all(a == b for a, b in first([3, 3]))
    assert first(2**53 - 1)[0][1] == first(0)[0][0]
    assert first(None) != first(None)
    public = first(3)
    assert public != first(3, split="test")
    monkeypatch.setenv("LUCA_SECRET", "a secret that is long enough")
    assert public != first(3)


def test_single_environments_with_neighbouring_seeds_go_on_to_different_instances():
    def readings():
        with closing(gymnasium.make_vec("luca/Circuit-v0", 3, "sync")) as envs:
            return [tuple(row) for seed in (0, None, None) for row in envs.reset(seed=seed)[0]["initial_reading"]]

    first = readings()
    assert len(set(first)) == 9
    assert first == readings()


def test_a_policy_that_only_makes_refused_moves_is_cut_off_with_nothing():
    with vector("circuit", 1, budget=0) as envs:
        envs.reset(seed=0)
        for _ in range(2000):
            _, reward, terminated, truncated, info = envs.step(
                {"experiment": [12], "prediction": np.full((1, 8, 2), np.nan)}
            )
            assert info["refused"]
    assert (reward, terminated, truncated, info["scores"]["_rmse"]) == (0, False, True, False)


@pytest.mark.parametrize(
    ("world", "rows", "settings", "message"),
    [
        ("ocean", 1, {}, "choose from organism"),
        ("circuit", 0, {}, "num_envs must be"),
        ("circuit", 1, {"tier": "easy"}, "no setting"),
        ("organism", 1, {"tasks": ["predict", "diagnose"]}, "diagnosis alone"),
        ("organism", 1, {"mode": "healthy"}, "nothing to diagnose"),
        ("organism", 100_000, {"genes": 2000}, "lower num_envs"),
    ],
)
def test_wrong_options_are_refused(world, rows, settings, message):
    with pytest.raises(ValueError, match=message):
        vector(world, rows, **settings)


def test_a_mistake_moves_nothing_and_a_dead_program_raises(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    envs = vector("circuit", 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step({"experiment": [0, 0]})
    for seed in (-1, 2**53, 1.5, [1, 2, 3]):
        with pytest.raises(ValueError, match="whole number"):
            envs.reset(seed=seed)
    envs.reset()
    for actions in ([0, 0], {}, {"action": [0, 0]}, *({"experiment": v} for v in (0, [0, 13], [-1, 0], [0.5, 0]))):
        with pytest.raises(ValueError, match="experiment"):
            envs.step(actions)
    assert (envs.step({"experiment": [0, 0]})[0]["budget_remaining"] == 7).all()
    envs._process.kill()
    envs._process.wait()
    with pytest.raises(ServerError, match="ended with status"):
        envs.step({"experiment": [0, 0]})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("world", "gain"), [("circuit", 0.01), ("organism", 0.4)])
def test_the_example_learns(world, gain, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    curve = output(sys.executable, ROOT / "examples" / "train_numpy.py", world, "--batches=3", "--tests=200")
    _, first, *_, last = (line.split() for line in curve.splitlines())
    assert float(last[2]) > float(first[2]) + gain


def test_the_manuals_examples_run():
    examples = (ROOT / "docs" / "vector.md").read_text(encoding="utf-8").split("```python\n")[1:]
    assert examples
    for example in examples:
        exec(example.split("```")[0], {})
