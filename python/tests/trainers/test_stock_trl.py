"""TRL's own trainers, with a tiny model and a tokenizer that are made here."""

import json
import os
import pickle
from importlib.resources import files

import pytest
from support import LUCA, output, trainer_module

from luca_world.trl import environment

os.environ["HF_HUB_OFFLINE"] = "1"  # or they report their use, and wait on the network
trl, datasets, tokenizers, transformers = map(trainer_module, ["trl", "datasets", "tokenizers", "transformers"])

ONE_STEP = {"max_steps": 1, "logging_steps": 1, "save_strategy": "no", "use_cpu": True, "bf16": False}


@pytest.fixture
def tokenizer(server):
    """It has learnt the worlds' words, which keeps the conversations short."""
    bpe = tokenizers.ByteLevelBPETokenizer()
    texts = [json.dumps(server.briefing(world)) for world in ("organism", "circuit", "pathway")]
    bpe.train_from_iterator(texts, 2000, 1, show_progress=False, special_tokens=["<pad>", "<|im_start|>", "<|im_end|>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(bpe.to_str()),
        pad_token="<pad>",
        eos_token="<|im_end|>",
        chat_template=files("trl").joinpath("chat_templates/qwen3.jinja").read_text(),
    )


@pytest.fixture
def model(tokenizer):
    widths = dict.fromkeys(["hidden_size", "intermediate_size", "head_dim"], 8)
    counts = dict.fromkeys(["num_hidden_layers", "num_attention_heads", "num_key_value_heads"], 1)
    return transformers.Qwen3ForCausalLM(transformers.Qwen3Config(vocab_size=len(tokenizer), **widths, **counts))


def test_a_grpo_batch_of_all_the_worlds_matches_luca_run(model, tokenizer, scripts, server, db, tmp_path):
    class Scripted(trl.GRPOTrainer):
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
    rows = [{**blank, **script.settings, "environment": world} for world, script in scripts.items()]
    trainer = Scripted(
        model=model,
        processing_class=tokenizer,
        args=trl.GRPOConfig(
            output_dir=str(tmp_path),
            num_generations=2,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=2 * len(scripts),
            max_completion_length=16384,
            **ONE_STEP,
        ),
        train_dataset=datasets.Dataset.from_list(rows),
        environment_factory=pickle.loads(pickle.dumps({world: environment(world, server=server) for world in scripts})),
    )
    trainer.train()
    for world, script in scripts.items():
        script.assert_stored(db, times=2)
        paid = trainer.state.log_history[0][f"rewards/Luca{world.title()}/mean"]
        assert paid == pytest.approx(script.scores["earned"], abs=1e-6)


def test_sft_learns_the_exported_calls_of_all_the_worlds_as_they_were_made(model, tokenizer, db, tmp_path):
    for condition in (["--tier=easy", "--mode=disease"], ["--world=circuit"], ["--world=pathway", "--genes=3"]):
        output(LUCA, "run", "--db", db, "--agent=bayes", "--split=train", "--seeds=0", *condition)
    file = tmp_path / "demos.jsonl"
    file.write_text(output(LUCA, "export", "--db", db, "--format=chat", "--explain"), encoding="utf-8")

    trainer = trl.SFTTrainer(
        model=model,
        processing_class=tokenizer,
        args=trl.SFTConfig(output_dir=str(tmp_path), max_length=None, per_device_train_batch_size=1, **ONE_STEP),
        train_dataset=datasets.load_dataset("json", data_files=str(file), split="train", cache_dir=str(tmp_path)),
    )
    assert trainer.train().training_loss > 0

    def rounded(text):  # the loader keeps ten decimals
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-9))

    chats = list(map(rounded, file.read_text(encoding="utf-8").splitlines()))
    assert len(chats) == 3
    for chat, row in zip(chats, trainer.train_dataset, strict=True):
        turns = tokenizer.decode(row["input_ids"]).split("<|im_start|>assistant")[1:]
        taught = [json.loads(turn.split("<tool_call>")[1].split("</tool_call>")[0]) for turn in turns]
        assert taught == [call["function"] for message in chat["messages"] for call in message.get("tool_calls", [])]
