"""Takes a step of the stock GRPOTrainer, with a tiny model whose replies are scripted. It runs apart:

pip install . trl pytest && LUCA_BINARY=$(which luca) pytest python/tests/optional/check_trl.py
"""

import json
import pickle
from importlib.resources import files

from datasets import Dataset
from transformers import AutoTokenizer, Qwen3Config, Qwen3ForCausalLM
from trl import GRPOConfig, GRPOTrainer

from luca_world.trl import environment


def test_a_batch_of_all_the_worlds_matches_luca_run(scripts, server, db, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.chat_template = files("trl").joinpath("chat_templates/qwen3.jinja").read_text()
    sizes = {
        "vocab_size": len(tokenizer),
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "head_dim": 8,
    }
    model = Qwen3ForCausalLM(Qwen3Config(**sizes, num_attention_heads=1, num_key_value_heads=1))

    class Scripted(GRPOTrainer):
        def _generate_single_turn(self, prompt_ids, *_, **__):
            replies = []
            for prompt in tokenizer.batch_decode(prompt_ids):
                [script] = (s for s in scripts.values() if f'"name": "{s.calls[0]["tool"]}"' in prompt)
                due = script.calls[prompt.count("<|im_start|>assistant") - 1 :][:1]
                calls = [json.dumps({"name": call["tool"], "arguments": call["arguments"]}) for call in due]
                text = "".join(f"<tool_call>\n{call}\n</tool_call>" for call in calls) or "Done."
                replies.append(tokenizer.encode(text + "<|im_end|>"))
            return replies, None, None

    blank = dict.fromkeys(name for script in scripts.values() for name in script.settings)
    trainer = Scripted(
        model=model,
        processing_class=tokenizer,
        args=GRPOConfig(
            output_dir=str(tmp_path),
            max_steps=1,
            num_generations=2,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=2 * len(scripts),
            max_completion_length=8192,
            logging_steps=1,
            save_strategy="no",
            use_cpu=True,
            bf16=False,
        ),
        train_dataset=Dataset.from_list([{**blank, **s.settings, "environment": w} for w, s in scripts.items()]),
        environment_factory=pickle.loads(pickle.dumps({world: environment(world, server=server) for world in scripts})),
    )
    trainer.train()
    for world, script in scripts.items():
        script.assert_stored(db, times=2)
        assert abs(trainer.state.log_history[0][f"rewards/Luca{world.title()}/mean"] - script.scores["earned"]) < 1e-6
