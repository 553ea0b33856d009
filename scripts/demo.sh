#!/usr/bin/env bash
# Generates a sweep in demo/, collects it and shows the result. Run by `make demo`.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/bin:$PATH
# In a recipe of make, collect-h5 keeps its sources. The demo shows what happens at a prompt.
unset MAKELEVEL

# Shows a command, then runs it.
show() {
	printf '\n$ %s\n' "$1"
	eval "$1"
}

rm -rf demo
go run ./bench/generate -files 1000 demo
cd demo
echo "demo/ holds 1,000 tables of 1024 rows by 6 columns, from a made-up sweep."
show 'du -sh .'
show 'collect-h5 -o collect.h5 output_*.dat'
show 'ls -sh'
show 'collect-h5 ls --summary collect.h5'
show "collect-h5 ls collect.h5 --where p1=8 --where 'p2<10002000'"
show 'collect-h5 verify collect.h5'
