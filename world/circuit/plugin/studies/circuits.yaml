description: Eight experiments on a hidden causal circuit, then a prediction.
world: circuit
seeds: 0-29
