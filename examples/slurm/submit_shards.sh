#!/bin/bash
# submit_shards.sh [N]: runs the sweep, collects it with a job array of N shards, then merges them.
set -eu
count=${1:-4}

sweep=$(sbatch --parsable sweep.batch)
shards=$(sbatch --parsable --dependency="afterany:${sweep%;*}" --array="0-$((count - 1))" shard.batch "$count")
sbatch --dependency="afterany:${shards%;*}" merge.batch
