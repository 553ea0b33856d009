#!/bin/sh
# ising.sh: a small sweep of the Ising model on a square lattice, over its size, the temperature and the seed.
# Each row follows one Metropolis step for each spin, and has the energy and the magnetization per spin.
set -eu
awk 'function random() { state = state * 16807 % 2147483647; return state / 2147483647 }
function simulate(name,    N, i, step, field, E, M) {
	N = L * L
	for (i = 0; i < N; i++) spin[i] = 1
	E = -2 * N
	M = N
	print "# step E m" >name
	for (step = 0; step < 600; step++) {
		printf "%d %.5f %.5f\n", step, E / N, M / N >name
		for (i = 0; i < N; i++) {
			field = spin[i] * (spin[(i + 1) % N] + spin[(i + N - 1) % N] + spin[(i + L) % N] + spin[(i + N - L) % N])
			if (field < 0 || random() < 1 / (1 + (field == 0)) * exp(-2 * field / T)) {
				E += 2 * field
				M -= 2 * spin[i]
				spin[i] = -spin[i]
			}
		}
	}
	close(name)
}
BEGIN {
	state = 1
	for (L = 4; L <= 12; L += 4) for (T = 1.75; T <= 3; T += 0.25) for (seed = 1; seed <= 4; seed++)
		simulate("ising_L" L "_T" T "_seed" seed ".dat")
}'
