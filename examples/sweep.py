"""An outside program that predicts by adding up single effects.

    luca run --agent "exec:python3 examples/sweep.py" --mode healthy --seeds 0-4

It needs only an HTTP client, as would a program in any other language.
"""

import json
import os
import urllib.request
from typing import Any


def call(tool: str, **arguments: Any) -> Any:
    url = f"{os.environ['LUCA_EPISODE_URL']}/tools/{tool}"
    with urllib.request.urlopen(url, json.dumps(arguments).encode()) as reply:
        return json.load(reply)


info = call("get_organism_info")
rest = info["baseline_phenotypes"]

# What blocking each gene does to each phenotype.
effects = {}
for gene in info["gene_names"][: info["budget_remaining"]]:
    reading = call("run_experiment", interventions=[{"target": gene, "type": "BLOCK"}])
    effects[gene] = {name: value - rest[name] for name, value in reading["phenotypes"].items()}

SHARE_OF_BLOCK = {"BLOCK": 1.0, "DAMPEN": 0.5, "BOOST": -1.0}
while "task_id" in (task := call("get_next_prediction_task")):
    guess = dict(rest)
    for target, dose in task["interventions"].items():
        for name, effect in effects.get(target, {}).items():
            guess[name] += SHARE_OF_BLOCK[dose["type"]] * effect
    prediction = [{"phenotype": name, "value": min(1, max(0, value))} for name, value in guess.items()]
    call("submit_prediction", task_id=task["task_id"], prediction=prediction)

print(call("end_episode")["scores"])
