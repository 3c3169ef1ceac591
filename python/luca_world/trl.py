"""An environment for TRL's GRPOTrainer. It does not import TRL.

GRPOTrainer(..., train_dataset=Dataset.from_dict({"seed": range(10_000)}), environment_factory=environment())
"""

from __future__ import annotations

import copyreg
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from luca_world import _http
from luca_world.episode import Episode, open_unskipped
from luca_world.server import Server, resolve


class _Factory(type):
    """The type of the classes that `environment` makes, which pickle as the arguments that made them."""


class Environment(metaclass=_Factory):
    """One rollout at a time. TRL offers the model every other public method as a tool; `environment` adds them."""

    _world: ClassVar[Mapping[str, Any]]
    _options: ClassVar[Mapping[str, Any]]
    _tools: ClassVar[list[Mapping[str, Any]]]
    _episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        """The rollout's episode. In a reward function, `episode.end()` gives all its scores."""
        if self._episode is None:
            raise RuntimeError("call reset first")
        return self._episode

    def reset(self, **row: Any) -> str:
        """Open the episode that a row of the dataset names, and return its prompt."""
        if row.get("seed") is None:
            raise ValueError("give the dataset a seed column, so that the rollouts of one group share a world")
        if row.get("world") not in (None, self._world["name"]):
            raise ValueError(f"this row is of the {row['world']} world: give TRL a dict, with a factory for each world")
        if self._episode is not None:
            self._episode.abandon("its reward was never asked for")  # which leaves an ended one alone
        columns = {"seed", "split", *(setting["name"] for setting in self._world["settings"])}
        given = {name: value for name, value in row.items() if name in columns and value is not None}
        self._episode = open_unskipped(self._world["name"], **{**self._options, **given})
        if lacking := [tool["name"] for tool in self._episode.tools if not hasattr(self, tool["name"])]:
            self._episode.abandon("its model was not offered its tools")
            raise ValueError(
                f"this row needs {', '.join(lacking)}, which the reward does not offer under the factory's settings: "
                "give the factory this row's settings, or name no reward"
            )
        return self._episode.prompt

    def get_reward(self) -> float:
        """End the episode and pay its reward, with any step rewards.

        TRL turns a tool's exception into a message to the model, so this is where a dead server raises.
        """
        self.episode.end()
        steps = self.episode.step_rewards() if self._options.get("step_reward") else []
        return sum(steps, float(self.episode.reward or 0))


def environment(
    world: str = "organism",
    *,
    reward: str | Mapping[str, float] | None = None,
    split: str = "train",
    agent: str = "trl",
    server: Server | str | None = None,
    **settings: object,
) -> type[Environment]:
    """Make the class to pass as `environment_factory`, with a method for each tool that the episodes offer.

    `reward` names a score, or weighs several, to pay in place of `earned`; the rest is as for `Episode`.
    The dataset needs a `seed` column. A column named `split`, or after a setting, overrides it for its row.
    """
    server = resolve(server)
    options = {**settings, "reward": reward, "split": split, "agent": agent}
    briefing, about = server.briefing(world, **options), server.world(world)
    # TRL fixes the tools before it sees a row, and what the default reward asks for depends on the row's settings.
    return _make(about, {**options, "server": server}, (briefing if reward else about)["tools"])


def _make(world: Mapping[str, Any], options: Mapping[str, Any], tools: list[Mapping[str, Any]]) -> type[Environment]:
    members = {"_world": world, "_options": options, "_tools": tools, "__module__": __name__}
    methods = {tool["name"]: _method(tool) for tool in tools}
    return type(f"Luca{world['name'].title()}", (Environment,), {**members, **methods})


def _reduce(kind: Any) -> Any:
    return (_make, (kind._world, kind._options, kind._tools)) if "_tools" in vars(kind) else kind.__qualname__


copyreg.pickle(_Factory, _reduce)


def _method(tool: Mapping[str, Any]) -> Callable[..., str]:
    """A method that forwards whatever it is given. Transformers reads its schema from its signature and docstring."""

    def method(self: Environment, /, **arguments: object) -> str:
        return _http.encode(self.episode.call(tool["name"], arguments))

    properties = tool["input_schema"].get("properties", {})
    hints = {name: _hint(schema) for name, schema in properties.items()}
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    parameters += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hints[name]) for name in hints]
    described = "".join(f"\n    {name}: {_describe(schema)}" for name, schema in properties.items())

    method.__name__ = method.__qualname__ = tool["name"]
    method.__doc__ = tool["description"] + (f"\n\nArgs:{described}" if described else "")
    method.__annotations__ = hints
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return method


def _hint(schema: Mapping[str, Any]) -> Any:
    if schema["type"] == "array":
        return list.__class_getitem__(_hint(schema["items"]))
    return {"string": str, "number": float, "integer": int, "boolean": bool, "object": dict}[schema["type"]]


def _describe(schema: Mapping[str, Any]) -> str:
    """An argument's description, with what its type hint cannot say."""
    text = str(schema["description"])
    if "enum" in schema:
        return f"{text} (choices: {_http.encode(schema['enum'])})"
    if "properties" in schema.get("items", {}):
        return f"{text} Each item has these fields: {_http.encode(schema['items']['properties'])}"
    return text
