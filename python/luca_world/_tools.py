"""A method for each tool of each world. `R` is a result, or in an asynchronous session the promise of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar, Union

from luca_world.episode import Episode, Result

R = TypeVar("R")

# {"G001": "BLOCK"}, {"G001": {"type": "BLOCK"}} or [{"target": "G001", "type": "BLOCK"}]
Interventions = Union[Mapping[str, Union[str, Mapping[str, str]]], Iterable[Mapping[str, str]]]
# {"G1": "S1 and not G2"}, [{"gene": "G1", "rule": "S1 and not G2"}], or a line of text for each gene
Rules = Union[Mapping[str, str], Iterable[Mapping[str, str]], str]

# The paper's agents may read how many steps the solver took. The true count would be a noiseless reading that no
# other agent gets, so they are told the most that it takes.
_SOLVER_STEPS = 5000


class Tools(Generic[R]):
    settings: dict[str, str]

    def _do(self, job: Callable[[Episode], Result]) -> R:
        raise NotImplementedError

    def _call(self, tool: str, **arguments: object) -> R:
        return self._do(lambda episode: episode.call(tool, arguments))

    def _call_adding(self, fields: Callable[[Episode], Result], tool: str, **arguments: object) -> R:
        """Add to a result, unless it is a refusal, the fields that the paper's interface has and no model is shown."""

        def job(episode: Episode) -> Result:
            result = episode.call(tool, arguments)
            return result if "error" in result else {**result, **fields(episode)}

        return self._do(job)


class OrganismTools(Tools[R]):
    @property
    def is_disease(self) -> bool:
        """Whether the organism has a fault."""
        return self.settings["mode"] == "disease"

    def get_organism_info(self) -> R:
        """List the genes, signals and phenotypes, with the resting phenotypes."""
        return self._call("get_organism_info")

    def get_info(self) -> R:
        """`get_organism_info`, with the whole `budget` and the task's `description` beside it."""
        return self._call_adding(lambda e: {"budget": e.budget, "description": e.prompt}, "get_organism_info")

    def run_experiment(self, interventions: Interventions) -> R:
        """Apply interventions together, and take a noisy reading. Costs 1."""
        return self._call_adding(lambda _: {"steps": _SOLVER_STEPS}, "run_experiment", interventions=interventions)

    def get_next_prediction_task(self) -> R:
        """Reveal the next task, or return `{"done": True}`."""
        return self._call("get_next_prediction_task")

    def submit_prediction(self, task_id: str, prediction: Mapping[str, float] | Iterable[Mapping[str, Any]]) -> R:
        """Answer a revealed task with a value for each phenotype."""
        return self._call("submit_prediction", task_id=task_id, prediction=prediction)

    def submit_malfunction_hypothesis(self, target_name: str, malfunction_type: str) -> R:
        """Commit to a diagnosis: LOCK_HI or LOCK_LO of a gene, or PERSIST of a signal."""
        return self._call("submit_malfunction_hypothesis", target_name=target_name, malfunction_type=malfunction_type)

    def test_rescue(self, interventions: Interventions) -> R:
        """Try a treatment, after the diagnosis. Costs 1."""
        return self._call_adding(lambda _: {"interventions": interventions}, "test_rescue", interventions=interventions)

    def submit_hypothesis(self, text: str) -> R:
        """Put an account of the organism on record."""
        return self._call("submit_hypothesis", text=text)

    def submit_network(self, edges: Iterable[Mapping[str, str]]) -> R:
        """Name the genes that each phenotype reads, as `{"gene", "phenotype", "direction"}`."""
        return self._call("submit_network", edges=edges)


class CircuitTools(Tools[R]):
    def observe_initial(self) -> R:
        """Give the task's specification and the free observation."""
        return self._call("observe_initial")

    def run_experiment(self, action_id: str) -> R:
        """Clamp one node, and take a noisy reading. Costs 1."""
        return self._call("run_experiment", action_id=action_id)

    def submit_prediction(self, prediction: Iterable[Iterable[float]]) -> R:
        """Answer with a row of x and y for each query, which ends the episode."""
        return self._call("submit_prediction", prediction=prediction)


class PathwayTools(Tools[R]):
    def get_pathway_info(self) -> R:
        """List the genes, the signals and the readable genes, with the budget and the rounds that remain."""
        return self._call("get_pathway_info")

    get_info = get_pathway_info

    def run_experiments(self, experiments: Iterable[Mapping[str, Any]]) -> R:
        """Run a round of experiments, each `{"on": [names], "off": [names]}`. Costs a round, and 1 for each."""
        return self._call("run_experiments", experiments=experiments)

    def check_model(self, rules: Rules) -> R:
        """List the readings so far that a model contradicts."""
        return self._call("check_model", rules=rules)

    def submit_model(self, rules: Rules) -> R:
        """Answer with a rule for each gene, which ends the episode."""
        return self._call("submit_model", rules=rules)
