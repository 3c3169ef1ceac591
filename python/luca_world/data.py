"""Tables: of stored results for an analyst, and of episodes to play for a trainer."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from luca_world import _program
from luca_world.server import Server, resolve

if TYPE_CHECKING:
    from pandas import DataFrame


def load(db: str | os.PathLike[str] = "luca.db", table: str = "episodes", **filters: object) -> DataFrame:
    """Read a tidy table from a database or an export, as `luca export --table` gives it.

    Args:
        table: "episodes", "experiments" or "turns".
        **filters: That command's flags, such as `agent="bayes"`, `tier=["easy", "hard"]` or `min_score=0.5`.

    Raises:
        ValueError: The file cannot be read, an option is wrong, or no episode matches.
    """
    import pandas

    command = [_program.path(), "export", f"--db={Path(db).expanduser()}", f"--table={table}", "--format=jsonl"]
    for name, given in filters.items():
        values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        if not values:
            raise ValueError(f"{name} is empty, so no episode matches")
        if name == "seeds":
            values = [",".join(map(str, values))]
        command += [f"--{name.replace('_', '-')}={value}" for value in values if value is not None]
    done = subprocess.run(command, capture_output=True)
    if done.returncode != 0:
        raise ValueError(done.stderr.decode(errors="replace").strip().removeprefix("luca: "))
    # pandas' own reader would take an id such as 12e4… for a number, and round the scores.
    return pandas.DataFrame(map(json.loads, done.stdout.splitlines()))


def curriculum(
    world: str | None = None,
    *,
    seeds_per_level: int = 1000,
    levels: Iterable[str] | None = None,
    server: Server | str | None = None,
) -> list[dict[str, Any]]:
    """List a trainer's dataset, from the easiest level to the hardest, for `datasets.Dataset.from_list`.

    Each row has `level`, `world`, a `seed` of its own, and a column for each setting that any of the levels
    gives; it is None where this level does not. `environment` repeats the world, as TRL names that column.

    Args:
        world: Only this world's levels.
        levels: Only the levels with these names, in this order.
    """
    with Server(db=None) if server is None else nullcontext(resolve(server)) as asked:
        if world is not None:
            asked.world(world)  # which names the choices
        known = {x["name"]: x for x in asked.request("GET", "/v1/curriculum")["levels"] if world in (None, x["world"])}
    names = list(known if levels is None else [levels] if isinstance(levels, str) else levels)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"unknown level {unknown[0]!r}: choose from {', '.join(known)}")
    blank = dict.fromkeys(setting for name in names for setting in known[name]["settings"] or {})
    rows: list[dict[str, Any]] = []
    for level in map(known.__getitem__, names):
        row = {"level": level["name"], "world": level["world"], "environment": level["world"], **blank}
        row |= level["settings"] or {}
        rows += [{**row, "seed": seed} for seed in range(len(rows), len(rows) + seeds_per_level)]
    return rows
