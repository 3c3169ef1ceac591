description: Pathways with more and more feedback, which brings latches and oscillations.
world: pathway
seeds: 0-19
tier: medium
feedback: [0, 0.125, 0.25, 0.5]
