#!/usr/bin/env bash
# Runs a command in a user-mode Linux that is a file server and its own clients.
# That guest has no network device. It sees this machine's files, read-only, and:
#
#   /mnt/server                    the exported disk, an ext4
#   /mnt/nfs3/a    /mnt/nfs3/b     the export, as two NFS 3 clients see it
#   /mnt/nfs4.2/a  /mnt/nfs4.2/b   the same with NFS 4.2
#   /mnt/sshfs                     the same through sshfs
#
#   scripts/with.sh nfs scripts/nfs-local.sh COMMAND [ARGUMENT...]
#
# The command keeps its environment and working directory, and gives its exit
# code. It starts no server on this machine, and needs no root.
set -euo pipefail

# The guest's kernel starts this same script as its first process.
guest() {
	local work=$1 status=0
	export PATH=/usr/sbin:/usr/bin:/sbin:/bin
	trap power_off EXIT
	prepare_guest
	start_server
	mount_clients
	bash "$work/command" </dev/null 2>&1 | cat >/dev/tty1 || status=$?
	echo "exit code $status"
}

prepare_guest() {
	local folder
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mountpoint -q /dev || mount -t devtmpfs devtmpfs /dev
	ln -s /proc/self/fd /dev/fd
	for folder in /run /mnt /var/lib/nfs; do mount -t tmpfs tmpfs "$folder"; done
	stty -F /dev/tty1 -opost # or each line of output would gain a carriage return
	mkdir /run/lib
	ln -s /usr/lib/uml/modules /run/lib/modules
	modprobe --dirname /run --all nfsd nfsv3 nfsv4 fuse
	ip link set lo up
}

start_server() {
	mkdir -p /mnt/server /run/rpcbind /var/lib/nfs/{sm,sm.bak,v4recovery}
	touch /var/lib/nfs/{etab,rmtab}
	mount /dev/ubda /mnt/server
	mount -t nfsd nfsd /proc/fs/nfsd
	rpcbind
	rpc.statd --no-notify
	rpc.mountd
	exportfs -i -o rw,sync,no_root_squash,no_subtree_check,fsid=0 127.0.0.0/8:/mnt/server
	# A server that has just started lets nobody open a file until its grace time is over.
	rpc.nfsd --grace-time 10 4
	echo Y >/proc/fs/nfsd/v4_end_grace
}

# Each client has an address for the server and a name for itself. So the two
# share no cache, and the server recalls a delegation from one for the other.
mount_clients() {
	local client address
	for client in a:127.0.0.1 b:127.0.0.2; do
		address=${client#*:}
		client=${client%:*}
		echo "$client" >/sys/module/nfs/parameters/nfs4_unique_id
		mount --mkdir -t nfs -o vers=3,nosharecache "$address:/mnt/server" "/mnt/nfs3/$client"
		mount --mkdir -t nfs -o vers=4.2,nosharecache "$address:/" "/mnt/nfs4.2/$client"
	done

	# sshfs talks to the SFTP server through a pipe, without ssh.
	printf '#!/bin/sh\nexec /usr/lib/openssh/sftp-server\n' >/run/sftp
	chmod +x /run/sftp
	mkdir /mnt/sshfs
	sshfs -o ssh_command=/run/sftp :/mnt/server /mnt/sshfs
}

power_off() {
	echo o >/proc/sysrq-trigger
	sleep infinity # the kernel panics if its first process ends
}

host() {
	local status
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	truncate --size 256M "$work/disk"
	mkfs.ext4 -q -m 0 "$work/disk"
	{
		export -p
		printf 'export HOME=/run TMPDIR=/run\ncd %q && exec' "$PWD"
		printf ' %q' "$@"
	} >"$work/command"
	ln -s "$(realpath "$0")" "$work/init"

	# The guest's memory is a file in TMPDIR. It gets a session of its own, since it signals its whole group when it ends.
	TMPDIR=/dev/shm setsid --wait timeout 30m linux.uml mem=1G quiet uml_dir="$work" ubd0="$work/disk" \
		rootfstype=hostfs rootflags=/ ro init="$work/init" NFS_LOCAL_WORK="$work" \
		con=null con0=null,fd:1 con1=null,fd:3 3>&1 </dev/null >"$work/console" 2>&1 || true

	status=$(sed -n 's/^exit code \([0-9]*\).*/\1/p' "$work/console")
	if [[ -z $status ]]; then
		echo "nfs-local: the guest failed:" >&2
		cat "$work/console" >&2
	fi
	exit "${status:-1}"
}

if (($$ == 1)) && [[ -n ${NFS_LOCAL_WORK:-} ]]; then
	guest "$NFS_LOCAL_WORK"
elif (($# > 0)); then
	host "$@"
else
	echo "usage: ${0##*/} COMMAND [ARGUMENT...]" >&2
	exit 2
fi
