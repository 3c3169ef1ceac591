"""An agent that uses every tool and is refused once, in the schemas' spelling and in the paper's."""


def run(session):
    {"organism": organism, "circuit": circuit, "pathway": pathway}[session.world](session)


def organism(session):
    info = session.get_info()
    session.run_experiment([{"target": "NO-SUCH-GENE", "type": "BLOCK"}])
    sick = info["aberrant_phenotypes"][0]

    def illness(gene):
        return abs(session.run_experiment([{"target": gene, "type": "BLOCK"}])["phenotypes"][sick] - 0.5)

    suspect = min(info["gene_names"], key=illness)
    session.submit_malfunction_hypothesis(target_name=suspect, malfunction_type="LOCK_HI")
    session.test_rescue({suspect: {"type": "BLOCK"}})
    guess = [{"phenotype": label, "value": value} for label, value in info["baseline_phenotypes"].items()]
    while "task_id" in (task := session.get_next_prediction_task()):
        session.submit_prediction(task["task_id"], guess)
    session.submit_hypothesis('β is "high" <b> & 遺伝子 🧬\nis stuck')
    session.submit_network([{"gene": suspect, "phenotype": sick, "direction": "activates"}])
    session.call("end_episode")


def circuit(session):
    session.observe_initial()
    session.run_experiment("no-such-action")
    readings = [session.run_experiment(f"clamp-u-{i % 4}")["values"] for i in range(session.budget)]
    session.submit_prediction(readings)


def pathway(session):
    info = session.get_pathway_info()
    session.run_experiments([{"on": ["NO-SUCH-GENE"], "off": []}])
    rules = {}
    for gene in info["genes"]:
        held = [{"on": [gene], "off": []}, {"on": [], "off": [gene]}]
        high, low = (set(reading["on"]) for reading in session.run_experiments(held)["results"])
        rules |= dict.fromkeys(sorted(high - low), gene) | dict.fromkeys(sorted(low - high), f"not {gene}")
    session.check_model(rules)
    session.submit_model([{"gene": gene, "rule": rule} for gene, rule in rules.items()])
