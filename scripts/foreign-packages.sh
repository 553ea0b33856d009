#!/usr/bin/env bash
# foreign-packages.sh DIR ARCH PACKAGE...: unpacks Debian's packages for another
# processor, each into DIR/PACKAGE, and keeps DIR/PACKAGE.deb.
#
# It gives apt lists of its own, so it needs no root and leaves the system as it is.
set -euo pipefail
dir=${1:?usage: foreign-packages.sh DIR ARCH PACKAGE...}
arch=${2:?usage: foreign-packages.sh DIR ARCH PACKAGE...}
shift 2

missing=()
for package; do
	[[ -f $dir/$package.deb ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0
echo "foreign-packages.sh: unpacking into $dir: ${missing[*]}" >&2

mkdir -p "$dir"
dir=$(realpath "$dir")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache
apt=(apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
	-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Dir::State::status=/dev/null)
"${apt[@]}" update || echo "foreign-packages.sh: some of apt's lists could not be fetched" >&2
"${apt[@]}" download "${missing[@]}"
for package in "${missing[@]}"; do
	dpkg-deb --extract "$package"_*.deb "$dir/$package"
	mv "$package"_*.deb "$dir/$package.deb"
done
