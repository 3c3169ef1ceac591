#!/bin/sh
# Plays a study as a Slurm array, each task into its own database:
#
#   sbatch study.sbatch validation --agent bayes --seeds 0-999
#   luca merge shards/*.db
#
# The arguments are those of `luca run`. To finish task 2 after it failed or was
# cancelled, put --array=2 before the script's name. For more shards, change
# both the array and the count below.
#SBATCH --job-name=luca
#SBATCH --array=0-3
#SBATCH --output=luca-%A_%a.log
#SBATCH --requeue
set -eu
shards=4

mkdir -p shards
exec luca run "$@" --shard "slurm/$shards" --db "shards/$SLURM_ARRAY_TASK_ID.db"
