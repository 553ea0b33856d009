#!/bin/bash
# node.sh LIST: what scratch.batch runs on each node.
set -eu
home=$PWD
list=$(realpath "$1")
scratch=$(mktemp -d) # under $TMPDIR; use your site's node-local disk
cd "$scratch"

# The disk is wiped when the job ends, so nothing may keep this script from packing:
# not a run that fails, nor the early signal (USR1), nor scancel (TERM).
trap true USR1 TERM
"$home/share.sh" "$list" &
wait $! || true # a signal cuts this short
kill $! 2>/dev/null || true
wait || true

# A signal or a passing error can stop pack early. The rest takes another bundle.
bundle=$home/node${SLURM_PROCID}_$SLURM_JOB_ID
results_are_left() { compgen -G 'output_*.dat' >/dev/null; }
for part in 1 2 3; do
	results_are_left || break
	collect-h5 pack -o "${bundle}_$part.tar.gz" --min-age 0 'output_*.dat' || true
done
if results_are_left; then # an unverified copy is better than none
	find . -name 'output_*.dat' | tar czf "${bundle}_rest.tar.gz" --files-from -
	exit 1
fi
find . -name '*.part' -delete # of the runs that did not finish
rmdir "$scratch"
