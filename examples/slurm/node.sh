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

# A signal that comes while pack works makes it stop early, with exit code 4. The rest takes another bundle.
part=1
until collect-h5 pack -o "$home/node${SLURM_PROCID}_${SLURM_JOB_ID}_$part.tar.gz" 'output_*.dat'; do
	(($? == 4)) || exit 1
	part=$((part + 1))
done
find . -name '*.part' -delete # of the runs that did not finish
rmdir "$scratch"
