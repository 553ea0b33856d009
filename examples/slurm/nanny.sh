#!/bin/bash
# What nanny.batch runs on the node's disk: the sweep, then collect-h5.

timeout --kill-after=1m "$SWEEP_TIME" \
	parallel --jobs "$SLURM_CPUS_PER_TASK" --colsep ' ' ./out.sh '{1}' '{2}' :::: params.list
# --min-age 0 says that no run is still writing, which a network file system cannot show.
exec collect-h5 -o collect.h5 --params params.list --param-names L,seed \
	--min-age 0 --missing-out missing.list 'output_*.dat'
