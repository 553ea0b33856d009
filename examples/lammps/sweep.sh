#!/bin/sh
# Runs twelve short simulations with LAMMPS, each in its own folder below runs/.
set -eu
mkdir -p runs
cp "$(dirname "$0")/in.melt" runs/

for T in 0.8 1.0 1.2; do
	for rho in 0.5 0.8; do
		for seed in 1 2; do
			run=runs/T${T}_rho$rho/seed$seed
			mkdir -p "$run"
			ln -s ../../in.melt "$run/in.melt"
			printf '#!/bin/sh\nlmp -in in.melt -var T %s -var rho %s -var seed %s -screen none\n' "$T" "$rho" "$seed" >"$run/job.sh"
			chmod +x "$run/job.sh"
			(cd "$run" && ./job.sh 2>job.err)
		done
	done
done
