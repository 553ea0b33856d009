#!/usr/bin/env bash
# install.sh BINARY PREFIX [EMULATOR]: installs collect-h5 with its man page and shell
# completions. The binary prints those, so one for another processor needs an emulator.
set -euo pipefail
binary=${1:?usage: install.sh BINARY PREFIX}
prefix=${2:?usage: install.sh BINARY PREFIX}
# make passes PREFIX=~/x on with its tilde.
prefix=${prefix/#\~\//$HOME/}
run=("${@:3}" "$binary")

# write FILE ARGUMENT...: stores what the binary prints under PREFIX/share.
write() {
	local file=$prefix/share/$1
	shift
	mkdir -p "${file%/*}"
	"${run[@]}" "$@" >"$file"
}

mkdir -p "$prefix/bin"
install -m 755 "$binary" "$prefix/bin/collect-h5"
write man/man1/collect-h5.1 man-page
write bash-completion/completions/collect-h5 completion bash
write zsh/site-functions/_collect-h5 completion zsh
write fish/vendor_completions.d/collect-h5.fish completion fish

if ldd "$binary" 2>/dev/null | grep -q '/\.tools/'; then
	echo "$prefix/bin/collect-h5 uses the HDF5 in this clone's .tools/: keep the clone where it is." >&2
fi
