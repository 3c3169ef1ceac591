description: The same pathways and budget, from one round of experiments to one round for each.
world: pathway
seeds: 0-19
tier: medium
rounds: [1, 2, 4, 8, 36]
