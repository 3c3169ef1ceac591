description: Invented or real gene names, with real biology forbidden or allowed.
world: organism
seeds: 0-19
mode: healthy
vocabulary: [invented, real]
stance: [suppress, permit]
conditions:
  - {tier: medium}
  - {tier: hard, genes: 30}
