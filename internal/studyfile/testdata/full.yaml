# Every kind of key.
description: Two models, with and without effort
seeds: [0-4, 42]
repeats: 2
split: train
mode: disease
tasks: [diagnose, rescue]
disclose: true
conditions:
  - tier: [easy, medium]
  - tier: hard
    genes: 30
    noise: 0.05
max_cost: 12.5
max_total_tokens: 5000000
max_turns: 80
agents:
  - causal-sweep
  - &model
    name: vllm/org/model:7b
    price_input: 0.5
    price_output: 1.5
    concurrency: 4
  - <<: *model
    label: "model #2"
    version: 1.10
    reasoning_effort: high
    extra:
      top_p: .9
      stop: ["5", end]
      chat_template_kwargs: {enable_thinking: true}
  - name: exec:true
    time_limit: 90s
