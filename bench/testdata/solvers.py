"""Time careful NumPy and SciPy solvers on an exported organism.

Reads single-gene experiments from standard input, as JSON pairs of a gene's
index and the level that it is held at. Prints each solver's best time for one
measurement, and its noiseless answers so that they can be compared with ours.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]

STOPPING_STEP = 1e-6  # which leaves phenotypes within 1e-5 of the limit
MAX_STEPS = 5000
DENSE_LIMIT = 2000  # genes; above it a dense matrix is far slower than a sparse one
ROUNDS = 5


class Solver:
    def __init__(self, organism: dict[str, Any], dense: bool) -> None:
        index = {gene["id"]: i for i, gene in enumerate(organism["genes"])}
        dynamics, n = organism["dynamics"], len(index)
        beta, self.noise = dynamics["sigmoid_steepness"], dynamics["noise_sigma"]
        rows, columns, weights = zip(
            *((index[g], index[e["src"]], e["weight"]) for g, r in dynamics["rule"].items() for e in r["inputs"]),
            strict=True,
        )
        # Weights and drive are scaled by -beta, so a step is 1 / (1 + exp(Ws + d)).
        matrix = sparse.csr_array((-beta * np.array(weights), (np.int32(rows), np.int32(columns))), shape=(n, n))
        self.matrix = matrix.toarray() if dense else matrix
        drive = np.array([dynamics["rule"][g]["bias"] for g in index])
        for signal in organism["signals"]:
            sign = 1 if signal["mode"] == "activates" else -1
            drive[[index[g] for g in signal["targets"]]] += sign * signal["strength"]
        self.drive = -beta * drive
        self.readout = np.zeros((3, n))
        for row, phenotype in zip(self.readout, organism["phenotypes"], strict=True):
            row[[index[g] for g in phenotype["readout"]["depends_on"]]] = phenotype["readout"]["weights"]
        self.readout *= -beta
        self.bias = -beta * np.array([p["readout"]["bias"] for p in organism["phenotypes"]])
        self.readout_noise = self.noise * np.linalg.norm(self.readout, axis=1)
        self.rest = np.array([organism["baseline_state"][g] for g in index])
        self.random = np.random.default_rng(0)

    def settle(self, gene: int, level: float) -> Vector:
        """Return the readouts' sums at the steady state."""
        state = self.rest.copy()
        state[gene] = level
        for _ in range(MAX_STEPS):
            new = self.matrix @ state
            new += self.drive
            np.exp(new, out=new)
            new += 1
            np.reciprocal(new, out=new)
            new[gene] = level
            state -= new
            step = np.abs(state, out=state).max()
            state = new
            if step < STOPPING_STEP:
                break
        sums: Vector = self.readout @ state + self.bias
        return sums

    def measure(self, gene: int, level: float) -> Vector:
        noise = self.random.standard_normal((2, 3))
        reading = 1 / (1 + np.exp(self.settle(gene, level) + self.readout_noise * noise[0]))
        rounded: Vector = (reading + 2 * self.noise * noise[1]).clip(0, 1).round(4)
        return rounded


def main() -> None:
    organism = json.loads(Path(sys.argv[1]).read_text())
    experiments = json.load(sys.stdin)
    results = {}
    for name, dense in (("numpy", True), ("scipy", False)):
        if dense and len(organism["genes"]) > DENSE_LIMIT:
            continue
        solver, times = Solver(organism, dense), []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for gene, level in experiments:
                solver.measure(gene, level)
            times.append((time.perf_counter() - start) / len(experiments))
        answers = [(1 / (1 + np.exp(solver.settle(gene, level)))).tolist() for gene, level in experiments]
        results[name] = {"seconds": min(times), "answers": answers}
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
