"""Trains a small policy with NumPy alone on the train split, and scores it on the test split as it goes.

    pip install ".[vector]"
    python examples/train_numpy.py circuit
    python examples/train_numpy.py organism

Each policy has a network that reads the measurements, and learns from the truth that an episode's end
reveals. It is told neither world's equations.
"""

import argparse
import time
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

import luca_world
from luca_world.gym import Arrays, VectorEnv

Array = NDArray[Any]

rng = np.random.default_rng(0)


class Adam:
    def __init__(self, parameters: list[Array]) -> None:
        self.parameters, self.steps = parameters, count(1)
        self.means, self.squares = [0 * p for p in parameters], [0 * p for p in parameters]

    def descend(self, gradients: list[Array], rate: float) -> None:
        step = next(self.steps)
        rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for parameter, gradient, mean, square in zip(self.parameters, gradients, self.means, self.squares):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-12)


class Network:
    """A perceptron whose hidden units are SiLUs."""

    def __init__(self, *sizes: int) -> None:
        self.weights = [rng.normal(0, m**-0.5, (m, n)).astype("f") for m, n in zip(sizes, sizes[1:])]
        self.biases = [np.zeros(n, "f") for n in sizes[1:]]
        self.optimiser = Adam(self.weights + self.biases)

    def __call__(self, x: Array) -> Array:
        self.inputs, self.gates = [x], []
        for weights, biases in zip(self.weights[:-1], self.biases):
            x = x @ weights + biases
            self.gates.append(0.5 + 0.5 * np.tanh(0.5 * x))
            x *= self.gates[-1]
            self.inputs.append(x)
        output: Array = x @ self.weights[-1] + self.biases[-1]
        return output

    def learn(self, error: Array, rate: float) -> None:
        """Take a step, given the loss's gradient at the last output."""
        errors = [error]
        for weights, x, gate in zip(self.weights[:0:-1], self.inputs[::-1], self.gates[::-1]):
            errors.insert(0, (errors[0] @ weights.T) * (gate + x * (1 - gate)))
        gradients = [x.T @ e for x, e in zip(self.inputs, errors)] + [e.sum(axis=0) for e in errors]
        self.optimiser.descend(gradients, rate)


def softmax(logits: Array) -> Array:
    weights: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


class CircuitPolicy:
    """Learns a list of experiments by REINFORCE, and predicts with the network."""

    rows, batches = 4096, 2400

    def __init__(self, envs: VectorEnv) -> None:
        self.plan = np.zeros((envs.budget, 12))  # logits, for each step and experiment
        self.optimiser = Adam([self.plan])
        self.reader = Network(38, 96, 96, 96, 16)

    def play(self, envs: VectorEnv, seed: int, rate: float = 0) -> Array:
        """Play an episode in each environment and return the rewards. At a rate above 0, explore and learn."""
        seen, info = envs.reset(seed=seed)
        surprises = []
        for logits in self.plan:
            chances = softmax(np.where(info["action_mask"]["experiment"][:, :12], logits, -np.inf))
            drawn = (chances.cumsum(axis=1) > 0.999999 * rng.random((len(chances), 1))) if rate else chances
            choice = drawn.argmax(axis=1)
            surprises.append(np.eye(12)[choice] - chances)
            seen, _, _, _, info = envs.step({"experiment": choice})
        x = np.hstack([2 * seen["initial_reading"], 2 * seen["readings"].reshape(-1, 24), seen["runs"] / 4])
        answer = {"experiment": np.full(len(x), 12), "prediction": self.reader(x).reshape(-1, 8, 2) / 2}
        _, rewards, _, _, info = envs.step(answer)
        if rate:
            self.optimiser.descend([(rewards.mean() - rewards) @ np.array(surprises)], 0.015 * rate)
            targets = info["truth"]["targets"].reshape(-1, 16).astype("f")
            for part in np.split(np.arange(len(x)), len(x) // 256):
                error = self.reader(x[part]) / 2 - targets[part]
                self.reader.learn(error * (rewards[part, None] / rewards.mean()).astype("f"), 0.004 * rate)
        return rewards


class DiagnosisPolicy:
    """Turns each target off, turns on those that it then suspects most, and names the likeliest fault."""

    rows, batches = 512, 100

    def __init__(self, envs: VectorEnv) -> None:
        self.reader = Network(12, 48, 48, 2)  # one for all targets: how likely each is to be stuck on, and off

    def play(self, envs: VectorEnv, seed: int, rate: float = 0) -> Array:
        seen, _ = envs.reset(seed=seed)
        rows, targets = seen["runs"].shape[:2]
        is_gene = np.arange(targets) < targets - seen["signal_modes"].shape[1]
        off, on = np.diag(np.where(is_gene, 1, 2)), np.diag(np.where(is_gene, 2, 1))
        possible = np.stack([np.ones(targets, bool), is_gene], axis=1)  # in the order of the diagnoses

        def believe(x: Array) -> Array:
            logits = np.where(possible, self.reader(x.reshape(-1, 12)).reshape(-1, targets, 2), -np.inf)
            return softmax(logits.reshape(len(x), -1)).reshape(logits.shape)

        for doses in off:
            seen, *_ = envs.step({"interventions": np.tile(doses, (rows, 1))})
        swept = self.features(seen, is_gene)
        for suspects in np.argsort(-believe(swept).sum(axis=2)).T[: envs.budget - targets]:
            seen, *_ = envs.step({"interventions": on[suspects]})
        final = self.features(seen, is_gene)
        _, rewards, _, _, info = envs.step({"diagnosis": 1 + believe(final)[:, possible].argmax(axis=1)})
        if rate:
            truth = np.zeros((rows, targets, 2), "f")
            truth[:, possible] = np.eye(possible.sum())[info["truth"]["diagnosis"] - 1]
            for part in np.split(np.arange(rows), rows // 64):
                error = believe(np.vstack([swept[part], final[part]])) - np.vstack([truth[part]] * 2)
                self.reader.learn(error.reshape(-1, 2), 0.01 * rate)
        return rewards

    @staticmethod
    def features(seen: Arrays, is_gene: Array) -> Array:
        """For each target: the illness, with the worst phenotype first, and how far its two verbs added to it."""
        illness, tried = seen["baseline"][:, None, None] - 0.5, seen["runs"][:, :, :2, None]
        effects = (seen["readings"][:, :, :2] - 0.5 - illness) * np.sign(illness) * tried
        parts = np.concatenate([np.abs(illness).repeat(len(is_gene), axis=1), effects], axis=2)
        parts = np.take_along_axis(parts, np.argsort(-np.abs(illness)), axis=3).reshape(*tried.shape[:2], 9)
        return np.dstack([8 * parts, tried[..., 0], np.tile(is_gene, (len(parts), 1))])


def main() -> None:
    kinds: dict[str, type[CircuitPolicy | DiagnosisPolicy]] = {"circuit": CircuitPolicy, "organism": DiagnosisPolicy}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("world", choices=kinds)
    parser.add_argument("--batches", type=int, help="how long to train")
    parser.add_argument("--tests", type=int, default=10_000, help="test seeds to score on, from 0")
    args = parser.parse_args()

    kind, began = kinds[args.world], time.monotonic()
    batches = args.batches or kind.batches
    train, test = (
        luca_world.vector(args.world, kind.rows),
        luca_world.vector(args.world, args.tests, split="test"),
    )
    policy = kind(train)
    print("seconds  episodes  earned")
    for batch in range(batches + 1):
        if batch in {batches * percent // 100 for percent in (0, 1, 3, 10, 30, 60, 100)}:
            rewards = policy.play(test, seed=0)
            margin = 1.96 * rewards.std() / len(rewards) ** 0.5
            print(
                f"{time.monotonic() - began:7.0f} {batch * kind.rows:9,}  {rewards.mean():.3f} ± {margin:.3f}",
                flush=True,
            )
        if batch < batches:
            policy.play(train, seed=batch * kind.rows, rate=1 - batch / batches)


if __name__ == "__main__":
    main()
