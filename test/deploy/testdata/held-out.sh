#!/bin/bash
# A stand-in for the example's out.sh. A run with L = 10 stays half done for as long as
# the folder $HOLD exists, and leaves a file there that names the parallel which started it.
set -eu
if [[ $1 == 10 && -d $HOLD ]]; then
	echo "0.0 1.0" >"output_$1_$2.dat.part"
	echo "$PARALLEL_PID" >"$HOLD/.$2"
	mv "$HOLD/.$2" "$HOLD/$2.run"
	while [[ -d $HOLD ]]; do sleep 0.2; done
fi
exec "$REAL_OUT" "$@"
