#!/bin/sh
# Plays a study as a Slurm array, each task into its own database:
#
#   sbatch --array=0-15 study.sbatch validation --agent bayes --seeds 0-999
#   luca merge shards/*.db
#
# The arguments are those of `luca run`. To finish tasks that failed or were
# cancelled, submit the same command again: stored episodes are not replayed.
#SBATCH --job-name=luca
#SBATCH --array=0-3
#SBATCH --output=luca-%A_%a.log
#SBATCH --requeue
set -eu

mkdir -p shards
exec luca run "$@" --shard slurm --db "shards/$SLURM_ARRAY_TASK_ID.db"
