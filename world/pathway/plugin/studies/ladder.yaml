description: Pathways from 4 to 256 genes, to find the size at which an agent falls behind.
world: pathway
seeds: 0-9
genes: [4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 144, 192, 256]
