#!/usr/bin/env bash
# dist.sh VERSION [arm64]: writes dist/collect-h5-VERSION-linux-ARCH.tar.gz, for
# this machine or for arm64. Run by `make dist`.
#
# It needs libhdf5.a, and the notices come from dpkg: use Debian or Ubuntu, or the Dockerfile.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${1:?usage: dist.sh VERSION [arm64]}
arch=${2:-$(go env GOHOSTARCH)}
name=collect-h5-$version-linux-$arch
tags=netgo,osusergo # glibc's look-ups would load shared libraries
foreign=$PWD/.tools/$arch

die() {
	echo "dist.sh: $*" >&2
	exit 1
}
type -P dpkg >/dev/null || die "the static build needs Debian or Ubuntu; elsewhere, use the Dockerfile"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/$name
doc=$stage/share/doc/collect-h5

# Makes the go command build for arm64, with Debian's libraries for it.
cross_compile() {
	local lib=usr/lib/aarch64-linux-gnu
	[[ $arch == arm64 ]] || die "cannot build for $arch here"
	scripts/foreign-packages.sh "$foreign" arm64 libhdf5-dev libaec-dev zlib1g-dev ||
		die "apt offers no libraries for arm64 here; \`make dist CROSS=\` builds for this machine alone"
	ln -sf hdf5-serial.pc "$foreign/libhdf5-dev/$lib/pkgconfig/hdf5.pc"
	export GOARCH=arm64 CC=aarch64-linux-gnu-gcc CGO_ENABLED=1
	export PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$foreign/libhdf5-dev PKG_CONFIG_LIBDIR=$foreign/libhdf5-dev/$lib/pkgconfig
	export CGO_CPPFLAGS='' CGO_LDFLAGS="-L$foreign/libaec-dev/$lib -L$foreign/zlib1g-dev/$lib -Wl,--no-as-needed -lhdf5 -lsz -laec -lz -lm"
}

# libhdf5.a calls szip and zlib, which hdf5.pc does not say. The linker's map
# tells which archives went in.
build() {
	go build -trimpath -tags "$tags" -o "$work/collect-h5" -ldflags "-s -w -X main.version=$version -linkmode external \
		-extldflags '-static -lsz -laec -lz -lm -ldl -Wl,-Map=$work/link.map'" ./cmd/collect-h5
	if readelf -d "$work/collect-h5" | grep -q NEEDED; then die "the binary is not static"; fi
}

# notice FOLDER FILE...: copies licence files to notices/FOLDER.
notice() {
	local dir=$doc/notices/$1
	shift
	mkdir -p "$dir"
	install -m 644 "$@" "$dir"
}

# A Go package may have a licence of its own, besides its module's.
go_notices() {
	local module top dir file folder
	notice "$(go env GOVERSION)" "$(go env GOROOT)"/{LICENSE,PATENTS}
	go list -deps -tags "$tags" -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}} {{$.Dir}}{{end}}{{end}}' ./cmd/collect-h5 |
		while read -r module top dir; do
			while [[ $dir == "$top"* ]]; do
				find "$dir" -maxdepth 1 -type f ! -name '*.go' \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) |
					while read -r file; do notice "$module${dir#"$top"}" "$file"; done
				# Two modules keep their texts in a folder.
				for folder in licenses THIRD_PARTY_LICENSES; do
					[[ ! -d $dir/$folder ]] || notice "$module/$folder" "$dir/$folder"/*
				done
				dir=${dir%/*}
			done
			[[ -d $doc/notices/$module ]] || die "found no licence for $module"
		done
}

# archive_notice ARCHIVE: copies the notice of the Debian package that the library came from.
archive_notice() {
	local package folder copyright licence
	if [[ $1 == "$foreign"/* ]]; then
		package=$(cut -d / -f 1 <<<"${1#"$foreign"/}")
		folder=$package@$(dpkg-deb --field "$foreign/$package.deb" Version)
		copyright=$foreign/$package/usr/share/doc/$package/copyright
	else
		package=$(dpkg -S "$(realpath "$1")" | cut -d : -f 1) || die "no package owns $1, so its notice is unknown"
		folder=$package@$(dpkg-query -W -f '${Version}' "$package")
		copyright=/usr/share/doc/$package/copyright
	fi
	notice "$folder" "$copyright"
	# Debian's notices refer to the long licences by path.
	for licence in /usr/share/common-licenses/*; do
		if grep -qE "$licence([^-.0-9]|\\.?\$|\\.[^0-9])" "$copyright"; then notice "$folder" "$licence"; fi
	done
}

emulator=()
if [[ $arch != "$(go env GOHOSTARCH)" ]]; then
	cross_compile
	emulator=(qemu-aarch64)
fi
build
scripts/install.sh "$work/collect-h5" "$stage" "${emulator[@]}"
mkdir -p "$doc"
cp -R README.md docs examples "$doc"
go_notices
grep -oE '^/[^ (]+\.a\(' "$work/link.map" | tr -d '(' | sort -u | while read -r archive; do archive_notice "$archive"; done

mkdir -p dist
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "dist/$name.tar.gz" "$name"
echo "dist/$name.tar.gz"
