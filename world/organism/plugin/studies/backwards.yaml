description: Each organism beside its twin with every sign negated.
world: organism
seeds: 0-19
tier: medium
mode: healthy
variant: [forward, backwards]
