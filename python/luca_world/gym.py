"""Gymnasium environments, with arrays for observations and actions. docs/vector.md describes them.

envs = luca_world.vector("circuit", 4096)
"""

from __future__ import annotations

import json
import mmap
import operator
import os
import secrets
import subprocess
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from luca_world import _program
from luca_world._http import ServerError
from luca_world.episode import SEEDS

Arrays = dict[str, NDArray[Any]]
Info = dict[str, Any]


def vector(world: str, num_envs: int, *, split: str = "train", **settings: object) -> VectorEnv:
    """Make a `gymnasium.vector.VectorEnv` of circuits, or of organisms to diagnose. It stores no episodes."""
    return VectorEnv(world, num_envs, split=split, **settings)


class VectorEnv(gymnasium.vector.VectorEnv[Arrays, Mapping[str, Any], NDArray[Any]]):
    """Episodes that step together in a luca process, through arrays that it shares with this one."""

    metadata: dict[str, Any] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 - as Gymnasium declares it
    settings: dict[str, str]
    budget: int

    def __init__(self, world: str, num_envs: int, *, split: str = "train", **settings: object) -> None:
        self.num_envs = operator.index(num_envs)
        self._process = subprocess.Popen(
            [_program.path(), "vector"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that interrupting a notebook's cell spares it
        )
        self._owner = os.getpid()
        self._stop = weakref.finalize(self, _stop, self._process, self._owner)
        self._awaited = self._started = False
        given = {name: _spell(value) for name, value in settings.items() if value is not None}
        batch = self._exchange({"world": world, "num_envs": self.num_envs, "split": split, "settings": given})
        self.settings, self.budget = batch["settings"], batch["budget"]

        with Path(batch["file"]).open("r+b") as file:
            memory = mmap.mmap(file.fileno(), 0)
        with suppress(PermissionError):  # on Windows, where the program removes it as it exits
            Path(batch["file"]).unlink()
        self._arrays: dict[str, Arrays] = {}
        for field in batch["arrays"]:
            array = np.ndarray((self.num_envs, *field.get("shape", ())), field["dtype"], memory, field["offset"])
            self._arrays.setdefault(field["role"], {})[field["name"]] = array

        def space(role: str) -> spaces.Dict:
            return spaces.Dict({field["name"]: _space(field) for field in batch["arrays"] if field["role"] == role})

        self.single_observation_space, self.single_action_space = space("observation"), space("action")
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._choices = {field["name"]: np.array(field["choices"]) for field in batch["arrays"] if "choices" in field}

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Info]:
        """Start every episode anew: on the seeds listed, or on `seed`, `seed + 1` and so on.

        An environment's next seed is always its last plus `num_envs`. Unless given, the first are random.
        """
        if options:
            raise ValueError(f"reset takes no options, so not {', '.join(options)}")
        self._wait()
        seeds = self._arrays["control"]["seed"]
        if seed is None and self._started:
            seeds[:] = (seeds + self.num_envs) % SEEDS
        else:
            given = np.asarray(secrets.randbelow(SEEDS) if seed is None else seed)
            whole = given.dtype.kind in "iu" and given.shape in ((), seeds.shape)
            if not whole or given.min() < 0 or given.max() >= SEEDS:
                raise ValueError(f"give one seed or {self.num_envs}, each a whole number from 0 to {SEEDS - 1}")
            seeds[:] = given if given.ndim else (int(given) + np.arange(self.num_envs)) % SEEDS
            super().reset(seed=int(seeds[0]))
        self._exchange("reset")
        self._started = True
        return self._copy("observation"), self._info()

    def step(self, actions: Mapping[str, Any]) -> tuple[Arrays, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        """Carry out an action in each episode. A part that is left out of the actions counts as zeros."""
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset before step")
        self._wait()
        self._write(actions)
        self._exchange("step")
        control, info = self._copy("control"), self._info()
        ended = control["terminated"] | control["truncated"]
        if ended.any():
            scores = self._copy("scores")
            for name, values in list(scores.items()):
                has = scores[f"_{name}"] = ended & ~np.isnan(values)
                values[~has] = 0
            truth = _masked(self._copy("truth"), ended)
            info |= _masked({"seed": control["seed"] * ended, "scores": scores, "truth": truth}, ended)
        return self._copy("observation"), control["reward"], control["terminated"], control["truncated"], info

    def close_extras(self, **kwargs: Any) -> None:
        self._stop()

    def __enter__(self) -> VectorEnv:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, actions: Mapping[str, Any]) -> None:
        arrays = self._arrays["action"]
        if not isinstance(actions, Mapping) or not actions or actions.keys() - arrays.keys():
            raise ValueError(f"the actions must be a dict of arrays, with keys from {', '.join(arrays)}")
        for name, array in arrays.items():
            if name not in actions:
                array.fill(0)
                continue
            given, choices = np.asarray(actions[name]), self._choices.get(name)
            if given.shape != array.shape:
                raise ValueError(f"{name} must have the shape {array.shape}, not {given.shape}")
            if choices is not None and (given.dtype.kind not in "iub" or given.min() < 0 or (given >= choices).any()):
                raise ValueError(f"{name} must hold whole numbers from 0, below {choices.squeeze()}")
            np.copyto(array, given)

    def _copy(self, role: str) -> Arrays:
        return {name: array.copy() for name, array in self._arrays[role].items()}

    def _info(self) -> Info:
        every = np.ones(self.num_envs, bool)
        refused = self._arrays["control"]["refused"].copy()
        return _masked({"action_mask": _masked(self._copy("action_mask"), every), "refused": refused}, every)

    def _exchange(self, message: object) -> Any:
        assert self._process.stdin is not None
        self._wait()
        self._awaited = True
        with suppress(BrokenPipeError):  # which the wait explains
            os.write(self._process.stdin.fileno(), json.dumps(message).encode() + b"\n")
        return self._wait()

    def _wait(self) -> Any:
        """Take the reply that is due, if one is. After an interruption, the arrays are not ours until it comes."""
        if not self._stop.alive or os.getpid() != self._owner:
            raise gymnasium.error.ClosedEnvironmentError("the environment is closed, or is another process's")
        if not self._awaited:
            return None
        assert self._process.stdout is not None and self._process.stderr is not None
        line = self._process.stdout.readline()
        self._awaited = False
        if not line:
            said = self._process.stderr.read().decode(errors="replace").strip()
            self._stop()
            raise ServerError(f"the luca program ended with status {self._process.returncode}: {said[:2000]}")
        reply = json.loads(line)
        if reply and "error" in reply:
            self._stop()
            raise ValueError(reply["error"])
        return reply


class Env(gymnasium.Env[Arrays, Mapping[str, Any]]):
    """One episode at a time, for tools that take no vector environment. It has the options of `vector`."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": []}  # type: ignore[misc]

    def __init__(self, world: str, **options: Any) -> None:
        self._batch = VectorEnv(world, 1, **options)
        self._ended = False
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, Info]:
        """Without a seed, draw one. Libraries seed their copies 1 apart, so counting up would give all the same run."""
        super().reset(seed=seed)
        drawn = int(self.np_random.integers(SEEDS)) if seed is None else seed
        observation, info = self._batch.reset(seed=drawn, options=options)
        self._ended = False
        return _first(observation), _first(info)

    def step(self, action: Mapping[str, Any]) -> tuple[Arrays, float, bool, bool, Info]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("the episode has ended: call reset")
        observation, reward, terminated, truncated, info = self._batch.step({k: [v] for k, v in action.items()})
        self._ended = bool(terminated[0] or truncated[0])
        return _first(observation), float(reward[0]), bool(terminated[0]), bool(truncated[0]), _first(info)

    def close(self) -> None:
        self._batch.close()


def _spell(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, (list, tuple, set)) else str(value)


def _space(field: Mapping[str, Any]) -> spaces.Space[Any]:
    if "choices" not in field:
        kind = np.dtype(field["dtype"]).type
        return spaces.Box(kind(field["low"]), kind(field["high"]), field["shape"], kind)
    return spaces.MultiDiscrete(field["choices"]) if "shape" in field else spaces.Discrete(*field["choices"])


def _masked(info: Mapping[str, Any], rows: NDArray[Any]) -> Info:
    """Gymnasium's form for a batch's info: beside each key, `_key` says which environments have it."""
    return {**info, **{f"_{key}": rows.copy() for key in info}}


def _first(batch: Mapping[str, Any]) -> Info:
    had = {key: value for key, value in batch.items() if key[0] != "_" and batch.get(f"_{key}", [True])[0]}
    return {key: _first(value) if isinstance(value, dict) else value[0] for key, value in had.items()}


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with suppress(subprocess.TimeoutExpired):  # as when a forked child holds its input open
            process.communicate(timeout=1)
            return
        process.kill()
        process.communicate()


for _name, _world in (("luca/Circuit-v0", "circuit"), ("luca/Diagnosis-v0", "organism")):
    gymnasium.register(_name, f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv", kwargs={"world": _world})
