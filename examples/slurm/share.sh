#!/bin/bash
# share.sh LIST: runs out.sh for this node's share of the list, one run on each of its CPUs.
set -eu

exec parallel --quote --jobs "$SLURM_CPUS_PER_TASK" --colsep ' ' "$(dirname "$0")/out.sh" '{1}' '{2}' \
	< <(awk -v nodes="$SLURM_NTASKS" -v node="$SLURM_PROCID" 'NR % nodes == node' "$1")
