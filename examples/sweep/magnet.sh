#!/bin/sh
# magnet.sh: a whole sweep of a toy magnet over its size, the temperature and the seed.
set -eu
awk 'function random() { state = state * 16807 % 2147483647; return state / 2147483647 }
function tanh(x) { return 1 - 2 / (exp(2 * x) + 1) }
BEGIN {
	state = 1
	for (L = 8; L <= 32; L *= 2) for (T = 1.5; T <= 3; T += 0.25) for (seed = 1; seed <= 4; seed++) {
		name = "magnet_L" L "_T" T "_seed" seed ".dat"
		print "# time energy magnetization" >name
		m = 1
		for (time = 0; time < 500; time++) {
			printf "%d %.5f %.5f\n", time, -2 * m * m, (m < 0 ? -m : m) >name
			m += 0.1 * (tanh(2.27 * m / T) - m) + 1.5 * (random() - 0.5) / L
		}
		close(name)
	}
}'
