description: "The paper's main comparison: three tiers, healthy and diseased."
world: organism
seeds: 0-19
tier: [easy, medium, hard]
mode: [healthy, disease]
