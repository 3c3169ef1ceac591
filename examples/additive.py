"""Blocks each gene in turn, and predicts a pair by adding its two effects.

luca run --agent examples/additive.py:run --mode healthy
"""

from luca_world import Session


def run(session: Session) -> None:
    info = session.get_info()
    rest = info["baseline_phenotypes"]
    blocked = {gene: session.run_experiment({gene: "BLOCK"})["phenotypes"] for gene in info["gene_names"]}
    while not (task := session.get_next_prediction_task()).get("done"):
        guess = dict(rest)
        for gene, verb in task["interventions"].items():
            sign = -1 if verb["type"] == "BOOST" else 1  # take a boost for the mirror image of a block
            guess = {p: min(1, max(0, guess[p] + sign * (blocked[gene][p] - rest[p]))) for p in rest}
        session.submit_prediction(task["task_id"], guess)
