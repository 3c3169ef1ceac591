description: Prediction as the network grows from 20 to 1,280 genes.
world: organism
seeds: 0-9
tier: medium
mode: healthy
genes: [20, 40, 80, 160, 320, 640, 1280]
