description: A hidden logic network to model, in four tiers from 8 to 144 genes.
world: pathway
seeds: 0-9
tier: [easy, medium, hard, extreme]
