#!/usr/bin/env bash
# Runs a command with the tools that it needs.
#
#   scripts/with.sh build,test go test ./...
#
# What is there is used as it is. The rest is installed with apt (as root) or
# with conda or micromamba (into .tools/). Failing both, the line to run is printed.
# HDF5_DIR chooses the HDF5 to build with.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

# Set, what to look for, then the packages for apt, dnf, brew and conda-forge
# (FOLDER:PACKAGES, where FOLDER is in .tools/). A dash means that there is none.
catalogue() {
	cat <<-'TABLE'
		build    gcc               gcc,libc6-dev gcc                -          env:gcc
		build    pkg-config        pkg-config    pkgconf-pkg-config pkgconf    env:pkg-config
		build    libhdf5           libhdf5-dev   hdf5-devel         hdf5       env:hdf5=*=nompi*
		test     h5dump            hdf5-tools    hdf5               hdf5       env:hdf5=*=nompi*
		test     ncdump            netcdf-bin    netcdf             netcdf     env:libnetcdf
		test     gfortran          gfortran      gcc-gfortran       gcc        env:gfortran
		test     awk               gawk          gawk               gawk       env:gawk
		test     tar               tar           tar                gnu-tar    env:tar
		test     gzip              gzip          gzip               gzip       env:gzip
		test     bzip2             bzip2         bzip2              bzip2      env:bzip2
		test     xz                xz-utils      xz                 xz         env:xz
		test     zstd              zstd          zstd               zstd       env:zstd
		test     zip               zip           zip                zip        env:zip
		test     bsdtar            libarchive-tools bsdtar          libarchive env:libarchive
		test     strace            strace        strace             -          env:strace
		test     shellcheck        shellcheck    ShellCheck         shellcheck env:shellcheck
		test     python-readers    python3-h5py,python3-tables,python3-xarray,python3-h5netcdf,python3-netcdf4 python3-h5py,python3-tables,python3-xarray,python3-h5netcdf,python3-netcdf4 - env:h5py,pytables,xarray,h5netcdf,netcdf4
		compare  g++               g++           gcc-c++            -          -
		compare  libdeflate        libdeflate-dev libdeflate-devel  -          -
		compare  time              time          time               -          env:time
		compare  taskset           util-linux    util-linux         -          env:util-linux
		compare  peers/bin/python3 -             -                  -          peers:polars,python-duckdb
		cluster  slurmctld         slurm-wlm     slurm-slurmctld,slurm-slurmd - -
		cluster  munged            munge         munge              -          -
		cluster  parallel          parallel      parallel           parallel   env:parallel
		workflow snakemake         snakemake     snakemake          snakemake  -
		nfs      linux.uml         user-mode-linux -                -          -
		nfs      rpc.nfsd          nfs-kernel-server -              -          -
		nfs      modprobe          kmod          kmod               -          -
		nfs      ip                iproute2      iproute            -          -
		nfs      mkfs.ext4         e2fsprogs     e2fsprogs          -          -
		nfs      sshfs             sshfs         fuse-sshfs         -          -
		nfs      /usr/lib/openssh/sftp-server openssh-sftp-server - -          -
		dist     git               git           git                git        env:git
		dist     man               man-db        man-db             -          -
		arm64    qemu-aarch64      qemu-user     qemu-user          -          -
		cross    qemu-aarch64      qemu-user     qemu-user          -          -
		cross    aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu,libc6-dev-arm64-cross - - -
		image    buildah           buildah       buildah            -          -
		image    debootstrap       debootstrap   debootstrap        -          -
		image    apptainer         -             apptainer          -          env:apptainer
		lint     shellcheck        shellcheck    ShellCheck         shellcheck env:shellcheck
		ruff     ruff              -             ruff               ruff       env:ruff
		golangci golangci-lint     -             -                  golangci-lint env:golangci-lint=2.12.2
		parquet  duckdb            -             -                  duckdb     env:duckdb-cli
		sweeps   sweeps/bin/signac -             -                  -          sweeps:signac,hydra-core
		hdf5     npm               npm           npm                node       env:nodejs
		hdf5     hdf5-2/bin/h5dump   -           -                  -          hdf5-2:hdf5=2.*=nompi*
		hdf5     hdf5-1.8/bin/h5dump -           -                  -          hdf5-1.8:hdf5=1.8.20
	TABLE
}

say() { echo "with.sh: $*" >&2; }
on_path() { type -P "$1" >/dev/null; }

# Points pkg-config at the HDF5 installed under $1. Those that `module load`
# gives often have no hdf5.pc, so this writes its own.
use_hdf5_in() {
	local lib dir version
	[[ -f $1/include/H5public.h ]] || return 1
	for lib in "$1/lib64" "$1/lib"; do
		compgen -G "$lib/libhdf5.*" >/dev/null || continue
		version=$(sed -n 's/^#define H5_PACKAGE_VERSION *"\(.*\)"/\1/p' "$1"/include/H5pubconf*.h | head -n 1)
		dir=$tools/pkgconfig/$(cksum <<<"$1" | cut -d ' ' -f 1)
		mkdir -p "$dir"
		printf '%s\n' "Name: hdf5" "Description: HDF5 in $1" "Version: ${version:-0}" \
			"Cflags: -I$1/include" "Libs: -L$lib -lhdf5" >"$dir/hdf5.pc"
		export PKG_CONFIG_PATH=$dir${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
		return 0
	done
	return 1
}

find_hdf5() {
	local prefix
	if [[ -n ${HDF5_DIR:-} ]]; then
		use_hdf5_in "$HDF5_DIR" && return
		say "HDF5_DIR=$HDF5_DIR has no include/H5public.h and lib/libhdf5; asking pkg-config"
	fi
	pkg-config --exists hdf5 2>/dev/null && return
	for prefix in "${HDF5_ROOT:-}" "${EBROOTHDF5:-}" "$(type -P h5cc | sed 's,/bin/h5cc$,,')" "$tools/env"; do
		[[ -n $prefix ]] && use_hdf5_in "$prefix" && return
	done
	return 1
}

# The system's packages belong to the system's Python, which need not be first on PATH.
# No test reads through netCDF4, but xarray prefers it, so it exposes an example that names no engine.
find_python() {
	local python look_for='import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))'
	for python in "${COLLECT_H5_PYTHON:-}" python3 /usr/bin/python3 "$tools/env/bin/python3"; do
		if "$python" -c "$look_for" h5py tables xarray h5netcdf netCDF4 2>/dev/null; then
			export COLLECT_H5_PYTHON=$python
			return
		fi
	done
	return 1
}

present() {
	case $1 in
	gcc) on_path "$(go env CC | cut -d ' ' -f 1)" ;;
	libhdf5) find_hdf5 ;;
	libdeflate) echo '#include <libdeflate.h>' | gcc -E - >/dev/null 2>&1 ;;
	python-readers) find_python ;;
	/*) [[ -x $1 ]] ;;
	*/*) [[ -x $tools/$1 ]] ;;
	*) on_path "$1" ;;
	esac
}

# Sets $missing to the rows of the catalogue that are wanted and not present.
survey() {
	local set name packages
	missing=
	while read -r set name packages; do
		if [[ ,$sets, == *,$set,* ]] && ! present "$name" </dev/null; then
			missing+="$set $name $packages"$'\n'
		fi
	done < <(catalogue)
}

# Prints the words in column $1 of the missing rows, or of those that start with $2 there.
column() {
	local row
	while read -ra row; do
		if [[ ${row[$1]:--} != - && ${row[$1]} == "${2:-}"* ]]; then echo "${row[$1]#"${2:-}"}"; fi
	done <<<"$missing" | tr , '\n' | sort -u | paste -sd ' ' -
}

install_with_apt() {
	local packages
	read -ra packages <<<"$(column 2)"
	[[ $EUID == 0 && -n ${packages[*]:-} ]] && on_path apt-get || return 0
	say "installing with apt: ${packages[*]}"
	apt-get update -qq || say "some of apt's lists are out of date"
	DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}" >/dev/null ||
		say "apt could not install them"
}

install_with_conda() {
	local conda folder verb packages
	conda=$(type -P micromamba mamba conda | head -n 1) || true
	conda=${conda:-${MAMBA_EXE:-${CONDA_EXE:-}}}
	[[ -n $conda ]] || return 0
	for folder in env peers sweeps hdf5-2 hdf5-1.8; do
		read -ra packages <<<"$(column 5 "$folder:")"
		[[ -n ${packages[*]:-} ]] || continue
		say "installing from conda-forge into .tools/$folder: ${packages[*]}"
		if [[ -d $tools/$folder/conda-meta ]]; then verb=install; else verb=create; fi
		"$conda" "$verb" -q -y -p "$tools/$folder" --override-channels -c conda-forge "${packages[@]}" ||
			say "this failed: $conda $verb -p $tools/$folder -c conda-forge ${packages[*]}"
	done
}

give_up() {
	local packages
	say "missing: $(column 1)"
	if on_path apt-get; then
		packages=$(column 2)
		say "${packages:+run: sudo apt-get install $packages; or }put micromamba or conda on PATH, which need no root"
	elif on_path dnf; then
		packages=$(column 3)
		say "${packages:+run: sudo dnf install $packages; or }put micromamba or conda on PATH, which need no root"
	elif on_path brew; then
		say "run: brew install $(column 4)"
	else
		say "put micromamba or conda on PATH, which need no root"
	fi
	[[ $missing != *libhdf5* ]] || say "on a cluster, try: module load hdf5"
	exit 1
}

# Debian's libhdf5.so brings thirty more libraries, for reading from the web,
# and each costs round trips on a network file system. So the archive is used
# where there is one, and it links.
prefer_archive() {
	local dir flags
	[[ -f $1 && $OSTYPE == linux* ]] || return 0
	dir=$tools/archive/$(cksum <<<"$1" | cut -d ' ' -f 1)
	flags=("-L$dir" '-Wl,--push-state,--no-as-needed' -lsz -lz -lm -ldl '-Wl,--pop-state')
	mkdir -p "$dir" 2>/dev/null && ln -sf "$1" "$dir/" || return 0
	if echo 'int H5open(void); int main(void) { return H5open(); }' |
		"$(go env CC | cut -d ' ' -f 1)" -x c - -o /dev/null "${flags[@]}" -lhdf5 2>/dev/null; then
		CGO_LDFLAGS+=" ${flags[*]}"
	fi
}

# Go's build cache does not see what pkg-config answers, so the answer goes
# into flags that it does see. A library outside the loader's path is recorded
# in the binary, which then runs without `module load`.
configure_cgo() {
	local flag
	pkg-config --atleast-version=1.10.5 hdf5 || {
		say "HDF5 $(pkg-config --modversion hdf5) is older than 1.10.5; set HDF5_DIR to a newer one"
		exit 1
	}
	CGO_CPPFLAGS="${CGO_CPPFLAGS:-} $(pkg-config --cflags hdf5) -DCOLLECT_H5_BUILT_FOR=$(pkg-config --modversion hdf5)"
	CGO_LDFLAGS=${CGO_LDFLAGS:--O2 -g}
	for flag in $(pkg-config --libs-only-L hdf5); do
		[[ $flag == -L/usr/lib* ]] || CGO_LDFLAGS+=" -Wl,-rpath,${flag#-L}"
		prefer_archive "${flag#-L}/libhdf5.a"
	done
	export CGO_ENABLED=1 CGO_CPPFLAGS CGO_LDFLAGS
}

if (($# < 2)); then
	echo "usage: with.sh SET[,SET...] COMMAND [ARGUMENT...]" >&2
	exit 2
fi
sets=$1
shift
on_path go || {
	say "Go is not on PATH; install it, or try: module load go"
	exit 1
}
export PATH=$PATH:/usr/sbin:/sbin:$tools/env/bin

survey
for install in install_with_apt install_with_conda give_up; do
	[[ -n $missing ]] || break
	"$install" >&2
	survey
done
[[ ,$sets, != *,build,* ]] || configure_cgo
# In a recipe of make, collect-h5 keeps its sources. The tests and benchmarks need it to delete them.
unset MAKELEVEL
exec "$@"
