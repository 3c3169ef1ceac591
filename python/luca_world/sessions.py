"""An episode with a method for each tool of its world."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

from luca_world import _http
from luca_world.episode import Episode, Result

# {"G001": "BLOCK"}, {"G001": {"type": "BLOCK"}} or [{"target": "G001", "type": "BLOCK"}]
Interventions = Union[Mapping[str, Union[str, Mapping[str, str]]], Iterable[Mapping[str, str]]]


class Session(Episode):
    """An episode of the organism world. It takes the keywords of `Episode`.

    A call that breaks a rule returns `{"error": "how to mend it"}` and costs nothing.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("organism", **options)

    @property
    def is_disease(self) -> bool:
        """Whether the organism has a fault."""
        return self.settings["mode"] == "disease"

    def get_info(self) -> Result:
        """List the genes, signals and phenotypes, with the resting phenotypes."""
        return self.call("get_organism_info")

    get_organism_info = get_info

    def run_experiment(self, interventions: Interventions) -> Result:
        """Apply interventions together, and take a noisy reading. Costs 1."""
        return self.call("run_experiment", {"interventions": interventions})

    def get_next_prediction_task(self) -> Result:
        """Reveal the next task, or return `{"done": True}`."""
        return self.call("get_next_prediction_task")

    def submit_prediction(self, task_id: str, prediction: Mapping[str, float] | Iterable[Mapping[str, Any]]) -> Result:
        """Answer a revealed task with a value for each phenotype."""
        return self.call("submit_prediction", {"task_id": task_id, "prediction": prediction})

    def submit_malfunction_hypothesis(self, target_name: str, malfunction_type: str) -> Result:
        """Commit to a diagnosis: LOCK_HI or LOCK_LO of a gene, or PERSIST of a signal."""
        arguments = {"target_name": target_name, "malfunction_type": malfunction_type}
        return self.call("submit_malfunction_hypothesis", arguments)

    def test_rescue(self, interventions: Interventions) -> Result:
        """Try a treatment, after the diagnosis. Costs 1."""
        return self.call("test_rescue", {"interventions": interventions})

    def submit_hypothesis(self, text: str) -> Result:
        """Put an account of the organism on record."""
        return self.call("submit_hypothesis", {"text": text})

    def submit_network(self, edges: Iterable[Mapping[str, str]]) -> Result:
        """Name the genes that each phenotype reads, as `{"gene", "phenotype", "direction"}`."""
        return self.call("submit_network", {"edges": edges})


class CircuitSession(Episode):
    """An episode of the circuit world. It takes the keywords of `Episode`."""

    def __init__(self, **options: Any) -> None:
        super().__init__("circuit", **options)

    def observe_initial(self) -> Result:
        """Give the task's specification and the free observation."""
        return self.call("observe_initial")

    def run_experiment(self, action_id: str) -> Result:
        """Clamp one node, and take a noisy reading. Costs 1."""
        return self.call("run_experiment", {"action_id": action_id})

    def submit_prediction(self, prediction: Iterable[Iterable[float]]) -> Result:
        """Answer with a row of x and y for each query, which ends the episode."""
        return self.call("submit_prediction", {"prediction": prediction})


def attach(url: str | None = None) -> Episode:
    """Join an episode that something else opened, by its URL or else LUCA_EPISODE_URL.

    The result is a `Session` or a `CircuitSession`, as the episode's world demands.
    """
    url = url or os.environ.get("LUCA_EPISODE_URL")
    if not url:
        raise ValueError("give the episode's URL, or set LUCA_EPISODE_URL")
    url = url.rstrip("/")
    brief = _http.request("GET", url).checked()
    kinds: dict[str, type[Episode]] = {"organism": Session, "circuit": CircuitSession}
    episode = object.__new__(kinds.get(brief["world"], Episode))
    episode._join(url, brief)
    return episode
