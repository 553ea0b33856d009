package sched

import (
	"slices"
	"strings"
)

// A scheduler is known by what it puts into the environment of a job.
type scheduler struct {
	name          string
	submitCommand string
	// jobID returns the job's id as the scheduler writes it, or "" outside its jobs.
	jobID func(host) string
	// limits returns the bounds that the job puts on the CPUs of this process.
	limits func(host) []limit
}

// Slurm is first because its compatibility layer sets PBS_JOBID too.
var schedulers = []scheduler{
	{"slurm", "sbatch", slurmJobID, slurmLimits},
	{"pbs", "qsub", pbsJobID, pbsLimits},
	{"lsf", "bsub", lsfJobID, lsfLimits},
	{"gridengine", "qsub", gridEngineJobID, gridEngineLimits},
}

// scheduler returns the scheduler in whose job this process is.
func (h host) scheduler() (s scheduler, inJob bool) {
	for _, s := range schedulers {
		if s.jobID(h) != "" {
			return s, true
		}
	}
	return scheduler{}, false
}

// variable reads a limit from the environment.
func (h host) variable(name string) limit { return limitFrom(name, h.getenv(name)) }

// isCalled reports whether name, with or without its domain, is this host's.
func (h host) isCalled(name string) bool {
	theirs, _, _ := strings.Cut(name, ".")
	ours, _, _ := strings.Cut(h.name, ".")
	return theirs == ours
}

func slurmJobID(h host) string {
	id := h.getenv("SLURM_JOB_ID")
	array, index := h.getenv("SLURM_ARRAY_JOB_ID"), h.getenv("SLURM_ARRAY_TASK_ID")
	if id != "" && array != "" && index != "" {
		return array + "_" + index
	}
	return id
}

func slurmLimits(h host) []limit {
	// The first is set only by --cpus-per-task.
	limits := []limit{h.variable("SLURM_CPUS_PER_TASK"), h.variable("SLURM_CPUS_ON_NODE")}
	// A compute node sets these two for all that it starts. The shell of salloc
	// belongs to the job as well, but at most sites it stays on the login node.
	if h.getenv("SLURMD_NODENAME") == "" && h.getenv("SLURM_CPUS_ON_NODE") == "" {
		limits = append(limits, h.loginNodeShare("this is the shell of salloc, and srun would reach the job's CPUs"))
	}
	return limits
}

// pbsJobID has the index of an array's element in it already.
func pbsJobID(h host) string { return h.getenv("PBS_JOBID") }

func pbsLimits(h host) []limit {
	// PBS Professional and OpenPBS set the first, and Torque sets the second.
	return []limit{h.variable("NCPUS"), h.variable("PBS_NUM_PPN")}
}

func lsfJobID(h host) string {
	id, index := h.getenv("LSB_JOBID"), h.getenv("LSB_JOBINDEX")
	if id != "" && index != "" && index != "0" { // outside an array the index is 0
		return id + "[" + index + "]"
	}
	return id
}

func lsfLimits(h host) (limits []limit) {
	// The list has each host with its slots, as in "hostA 2 hostB 1".
	for pair := range slices.Chunk(strings.Fields(h.getenv("LSB_MCPU_HOSTS")), 2) {
		if len(pair) == 2 && h.isCalled(pair[0]) {
			limits = append(limits, limitFrom("LSB_MCPU_HOSTS", pair[1]))
		}
	}
	return append(limits, h.variable("LSB_DJOB_NUMPROC")) // the slots on all hosts together
}

func gridEngineJobID(h host) string {
	id, task := h.getenv("JOB_ID"), h.getenv("SGE_TASK_ID")
	switch {
	case id == "" || h.getenv("NSLOTS") == "": // many other programs set JOB_ID
		return ""
	case task == "" || task == "undefined": // the job is no array
		return id
	}
	return id + "." + task
}

func gridEngineLimits(h host) (limits []limit) {
	// A parallel job has a file with a line for each host, which starts with its name and its slots.
	for line := range strings.Lines(h.read(h.getenv("PE_HOSTFILE"))) {
		fields := strings.Fields(line)
		if len(fields) >= 2 && h.isCalled(fields[0]) {
			limits = append(limits, limitFrom("PE_HOSTFILE", fields[1]))
		}
	}
	return append(limits, h.variable("NSLOTS")) // the slots on all hosts together
}
