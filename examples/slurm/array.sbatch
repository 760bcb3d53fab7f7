#!/bin/bash
# sbatch array.sbatch EXPERIMENT.ini [FLAG]...
# Each task runs its share of the trials, with no MPI. To redo some tasks, keep SHARDS and narrow --array.
#SBATCH --array=0-15
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
SHARDS=16

ssvm run "$@" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --threads "$SLURM_CPUS_PER_TASK"
