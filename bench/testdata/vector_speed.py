"""Prints the steps a second of the vector environments and of EnvPool's CartPole, as JSON.

They take turns, so that a busy machine slows them alike. CPU time includes the luca process's.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import envpool
import numpy as np

import luca_world

rows, rounds = int(sys.argv[1]), 7
rng = np.random.default_rng(0)


def cartpole():
    envs = envpool.make_gymnasium("CartPole-v1", num_envs=rows, seed=0)
    envs.reset()
    actions = rng.integers(2, size=(50, rows), dtype=np.int32)
    return envs, actions, len(actions)


def circuit():
    """Eight different experiments and a prediction. The step that starts the next episode is timed, and not counted."""
    envs = luca_world.vector("circuit", rows)
    envs.reset(seed=0)
    plans = [*rng.random((12, rows)).argsort(axis=0)[:8], np.full(rows, 12), np.zeros(rows, int)]
    return envs, [{"experiment": plan, "prediction": rng.uniform(-1, 1, (rows, 8, 2))} for plan in plans] * 20, 180


def diagnosis():
    """The whole budget on single interventions, and a diagnosis, at the medium tier."""
    envs = luca_world.vector("organism", rows)
    envs.reset(seed=0)
    choices, actions = envs.single_action_space["interventions"].nvec, []
    for step in range(envs.budget + 2):
        doses, target = np.zeros((rows, len(choices)), int), rng.integers(len(choices), size=rows)
        doses[np.arange(rows), target] = rng.integers(1, choices[target])
        actions.append({"interventions": doses, "diagnosis": np.full(rows, int(step == envs.budget))})
    return envs, actions, envs.budget + 1


def cpu_seconds(envs):
    if not hasattr(envs, "_process"):
        return time.process_time()
    fields = Path(f"/proc/{envs._process.pid}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rates(envs, actions, counted):
    wall, cpu = time.perf_counter(), cpu_seconds(envs)
    repeats = max(1, 4096 // rows)
    for action in [*actions] * repeats:
        envs.step(action)
    counted *= repeats
    return rows * counted / (time.perf_counter() - wall), rows * counted / (cpu_seconds(envs) - cpu)


contenders = {make.__name__: make() for make in (cartpole, circuit, diagnosis)}
taken = [{name: rates(*each) for name, each in contenders.items()} for _ in range(rounds)]
metrics = {}
for name in contenders:
    for clock, unit in enumerate(["s", "cpu-s"]):
        metrics[f"{name}-steps/{unit}"] = statistics.median(r[name][clock] for r in taken)
        if name != "cartpole":
            metrics[f"{name}/cartpole-by-{unit}"] = statistics.median(
                r[name][clock] / r["cartpole"][clock] for r in taken
            )
print(json.dumps(metrics))
