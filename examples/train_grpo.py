"""Trains a model on LUCA with TRL's GRPO.

    pip install trl
    python examples/train_grpo.py MODEL --steps 100

The model's chat template must support tools.
"""

import argparse

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from luca_world import Server
from luca_world.trl import environment

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", help="a name on the Hugging Face Hub, or a folder")
parser.add_argument("--world", default="organism")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--group", type=int, default=8, help="rollouts of each world")
parser.add_argument("--tokens", type=int, default=8192, help="the most in one rollout, results included")
parser.add_argument("--db", help="store the rollouts here, for luca report and luca show")
parser.add_argument("--cpu", action="store_true")
args = parser.parse_args()

with Server(db=args.db) as server:
    GRPOTrainer(
        model=args.model,
        args=GRPOConfig(
            max_steps=args.steps,
            num_generations=args.group,
            per_device_train_batch_size=args.group,
            max_completion_length=args.tokens,
            logging_steps=1,
            use_cpu=args.cpu,
            bf16=not args.cpu,
        ),
        train_dataset=Dataset.from_dict({"seed": range(100_000)}),
        environment_factory=environment(args.world, server=server),
    ).train()
