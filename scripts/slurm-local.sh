#!/usr/bin/env bash
# A throw-away Slurm cluster on loopback, for tests. Run it as root.
# Needs Debian's slurm-wlm and munge.
#
#   env=$(slurm-local.sh start DIR) && eval "$env"   # DIR: new or empty, short path
#   slurm-local.sh stop DIR
#
# LOCAL_SLURM_NODES (2), LOCAL_SLURM_CPUS (per node; this host's count) and
# LOCAL_SLURM_PORT (16817; node i listens on PORT+i) change the defaults.
# LOCAL_SLURM_PROCTRACK=pgid also ends processes orphaned by their batch shell,
# which the default (linuxproc) leaves running; scancel is then slower.
#
# The site is a strict one: a job has four steps at most, and a task that fails ends its step.
set -euo pipefail

die() { echo "slurm-local: $*" >&2; exit 1; }

# True if process $1 is running and is one of the daemons of $dir.
ours() { grep -qaF "$dir/" "/proc/$1/cmdline" 2>/dev/null; }

end_daemon() {
	local pid i
	pid=$(cat "$1" 2>/dev/null) || return 0
	if ours "$pid"; then
		kill "$pid" || true
		for ((i = 0; i < 100; i++)); do ours "$pid" || break; sleep 0.1; done
		if ours "$pid"; then kill -KILL "$pid" || true; fi
	fi
	rm -f "$1"
}

stop() {
	local f i
	# Cancel the jobs first: they would outlive their slurmd.
	if ours "$(cat "$dir/slurmctld.pid" 2>/dev/null || echo none)"; then
		scancel --partition=local || true
		for ((i = 0; i < 75; i++)); do [[ -n $(squeue -h) ]] || break; sleep 0.2; done
	fi
	for f in "$dir"/slurmd-*.pid "$dir/slurmctld.pid" "$dir/munged.pid"; do end_daemon "$f"; done
}

start() {
	local nodes=${LOCAL_SLURM_NODES:-2} cpus=${LOCAL_SLURM_CPUS:-$(nproc)} port=${LOCAL_SLURM_PORT:-16817}
	local host i
	host=$(hostname)
	((EUID == 0)) || die "must run as root"
	((${#dir} <= 70)) || die "DIR is too long to hold Unix sockets"
	# With NoInAddrAny the daemons listen on the address of the host name.
	[[ $(getent -s files ahostsv4 "$host") == 127.0.0.1\ * ]] ||
		die "the hosts file must map $host to 127.0.0.1"
	mkdir -p "$dir"
	[[ -z $(ls -A "$dir") ]] || die "$dir is not empty"
	chmod 755 "$dir"
	mkdir "$dir/state"
	(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")

	cat >"$SLURM_CONF" <<-CONF
		ClusterName=local
		SlurmctldHost=${host%%.*}(127.0.0.1)
		SlurmctldPort=$port
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SlurmUser=root
		AuthType=auth/munge
		AuthInfo=socket=$dir/munge.sock
		MailProg=/bin/true
		MpiDefault=none
		StateSaveLocation=$dir/state
		SlurmctldPidFile=$dir/slurmctld.pid
		SlurmctldLogFile=$dir/slurmctld.log
		SlurmdSpoolDir=$dir/spool-%n
		SlurmdPidFile=$dir/slurmd-%n.pid
		SlurmdLogFile=$dir/slurmd-%n.log
		SlurmdParameters=config_overrides
		ProctrackType=proctrack/${LOCAL_SLURM_PROCTRACK:-linuxproc}
		TaskPlugin=task/affinity
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		JobCompType=jobcomp/filetxt
		JobCompLoc=$dir/jobs.log
		KillWait=30
		MaxStepCount=4
		KillOnBadExit=1
		ReturnToService=2
	CONF
	for ((i = 1; i <= nodes; i++)); do
		mkdir "$dir/spool-n$i"
		echo "NodeName=n$i NodeHostname=${host%%.*} NodeAddr=127.0.0.1 Port=$((port + i))" \
			"Sockets=1 CoresPerSocket=$cpus ThreadsPerCore=1 RealMemory=8192"
	done >>"$SLURM_CONF"
	echo "PartitionName=local Nodes=ALL Default=YES State=UP" >>"$SLURM_CONF"
	# No cgroup is used, but left to itself slurmd insists on finding a hierarchy that it can manage.
	echo "CgroupPlugin=cgroup/v1" >"$dir/cgroup.conf"

	trap 'echo "slurm-local: start failed; see the logs in $dir" >&2; stop' EXIT
	{
		munged --key-file="$dir/munge.key" --socket="$dir/munge.sock" --origin=127.0.0.1 \
			--pid-file="$dir/munged.pid" --log-file="$dir/munged.log" --seed-file="$dir/munged.seed"
		slurmctld -f "$SLURM_CONF"
		for ((i = 1; i <= nodes; i++)); do slurmd -f "$SLURM_CONF" -N "n$i"; done
	} </dev/null >&2

	SECONDS=0
	until [[ $(sinfo -h -N -o %T 2>/dev/null | grep -cx idle) == "$nodes" ]]; do
		((SECONDS < 30)) || die "the nodes did not become idle"
		sleep 0.1
	done
	trap - EXIT
	printf 'export SLURM_CONF=%q\n' "$SLURM_CONF"
}

[[ $# == 2 && ($1 == start || $1 == stop) ]] || die "usage: ${0##*/} start|stop DIR"
dir=$(realpath -m "$2")
export SLURM_CONF=$dir/slurm.conf
"$1"
