"""Prints as JSON how fast a Session is, with its own server storing to luca.db: python_speed.py GENES EPISODES"""

import json
import sys
import time

import luca_world

genes, episodes = map(int, sys.argv[1:])
start = time.perf_counter()
server = luca_world.Server()
ready = time.perf_counter()
calls, calling = 0, 0.0
for seed in range(episodes):
    with luca_world.Session(seed=seed, genes=genes, server=server) as session:
        names = session.get_info()["gene_names"]
        before = time.perf_counter()
        for name in names:
            assert "phenotypes" in session.run_experiment({name: "BLOCK"})
        calls, calling = calls + len(names), calling + time.perf_counter() - before
end = time.perf_counter()
metrics = {"start-ms": (ready - start) * 1e3, "µs/call": calling / calls * 1e6, "episodes/s": episodes / (end - ready)}
print(json.dumps(metrics))
