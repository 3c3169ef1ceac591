"""All that affects a model's play under Inspect, as an agent's settings, so that different treatments never pool.

It is taken from what is fixed before play: the eval's options and solvers, and a sample's first requests.
What a solver does later depends on the play, and grouping by that would bias every mean.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, Union

from inspect_ai._util.registry import registry_lookup  # the public registry_create would run the solver's factory
from inspect_ai.log import EvalPlan, EvalSpec
from inspect_ai.model import ChatMessage, GenerateConfig
from inspect_ai.tool import ToolInfo
from pydantic import BaseModel

Settings = dict[str, Union[str, float]]

# These change how a request travels or what is logged, and not the reply. Any
# other option counts, so one that Inspect adds later splits agents and never pools them.
_OPERATIONAL = {
    *("max_retries", "max_transient_retries", "timeout", "attempt_timeout", "stream_idle_timeout"),
    *("max_connections", "adaptive_connections", "batch", "cache", "cache_prompt"),
    *("logprobs", "top_logprobs", "prompt_logprobs"),
}
# These options of an eval, and any that ends in _limit, bear on a sample's play.
_OVERSIGHT = {"approval", "review", "sentinel", "token_limit_type"}
# A credential changes without changing the agent, and must not be stored even as a digest.
_CREDENTIAL = re.compile(r"(key|token|secret|password|authorization|cookie)$", re.IGNORECASE)


def of_eval(spec: EvalSpec, plan: EvalPlan, setup: str) -> Settings:
    """The model's options, the limits, and the solvers other than `setup`."""
    steps = [step for step in plan.steps if step.solver != setup]
    names = [step.solver.rpartition("/")[2] for step in steps]
    details = [(step.params_passed, _source(step.solver)) for step in steps]
    limits = {name: value for name, value in spec.config if name.endswith("_limit") or name in _OVERSIGHT}
    others = {"model_args": spec.model_args or None, "model_roles": spec.model_roles, "sandbox": spec.sandbox}
    return {
        **of_config(spec.model_generate_config.merge(plan.config)),
        **_flatten({**limits, **others}),
        "model": spec.model,
        "solver": _named(names, details) if any(map(any, details)) else ",".join(names),
    }


def of_config(config: GenerateConfig) -> Settings:
    return _flatten({name: value for name, value in config if name not in _OPERATIONAL and name != "system_message"})


def of_tools(extra: Iterable[ToolInfo], withheld: Iterable[str]) -> Settings:
    extra = sorted(extra, key=lambda tool: tool.name)
    tools = _named([tool.name for tool in extra], extra) if extra else None
    return _flatten({"tools": tools, "tools_withheld": ",".join(sorted(withheld)) or None})


def of_messages(messages: Iterable[ChatMessage], prompt: str, opening: str) -> tuple[Settings, str]:
    """How a first request differs from the world's prompt and the opening, and what it adds as a system prompt."""
    said = [(m.role, m.text.replace(prompt, "\0").replace(opening, "\1")) for m in messages]
    system = [text for role, text in said if role == "system"]
    others = [(role, text) for role, text in said if role != "system"]
    usual = {"system_message": ["\0"], "opening": [("user", "\1")]}
    found = {"system_message": system, "opening": others}
    settings = _flatten({name: value for name, value in found.items() if value != usual[name]})
    return settings, "\n\n".join(system).replace("\0", "").strip()


def _source(solver: str) -> str | None:
    """A user's own solver's code, which is as much a part of it as its arguments."""
    factory: Any = registry_lookup("solver", solver) or registry_lookup("agent", solver)
    if factory is None or inspect.unwrap(factory).__module__.partition(".")[0] in ("inspect_ai", "luca_world"):
        return None
    try:
        return inspect.getsource(factory)
    except (OSError, TypeError):  # as for one typed at a prompt
        return None


def _flatten(values: Mapping[str, object]) -> Settings:
    return {
        name: value if isinstance(value, (str, int, float)) else _digest(value)
        for name, value in values.items()
        if value is not None
    }


def _named(names: list[str], details: object) -> str:
    return f"{','.join(names)[:80]}#{_digest(details)[:12]}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(_stable(value), sort_keys=True).encode()).hexdigest()[:24]


def _stable(value: Any) -> object:
    """A value as JSON that is the same in every run."""
    if isinstance(value, (BaseModel, Mapping)):
        return {str(k): _stable(v) for k, v in dict(value).items() if v is not None and not _CREDENTIAL.search(str(k))}
    if isinstance(value, (list, tuple)):
        return [_stable(each) for each in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    return str(getattr(value, "name", None) or getattr(value, "__qualname__", type(value).__qualname__))
