// Package sched asks the batch scheduler, if there is one, which job this is
// and how many CPUs it may use.
package sched

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// CPUs returns the number of CPUs to use, at least 1, and a phrase that says
// where the number comes from, such as "SLURM_CPUS_PER_TASK=4".
func CPUs() (n int, why string) { return thisHost().cpus() }

// JobID returns the scheduler and its name for this job, such as
// "slurm 123_4", or "" outside a job.
func JobID() string { return thisHost().jobID() }

// A scheduler is known by what it puts into a job's environment.
type scheduler struct {
	name   string
	submit string   // the command that submits a job
	id     string   // the variable that is set in every job
	cpus   []string // variables that each bound the CPUs of this process
}

// Slurm is first because its compatibility layer sets PBS_JOBID too.
var schedulers = []scheduler{
	// SLURM_CPUS_PER_TASK is set only by --cpus-per-task.
	{"slurm", "sbatch", "SLURM_JOB_ID", []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}},
	// PBS Professional and OpenPBS set NCPUS, Torque sets PBS_NUM_PPN.
	{"pbs", "qsub", "PBS_JOBID", []string{"NCPUS", "PBS_NUM_PPN"}},
	// LSB_DJOB_NUMPROC counts the slots on all hosts together.
	{"lsf", "bsub", "LSB_JOBID", []string{lsfHosts, "LSB_DJOB_NUMPROC"}},
}

// lsfHosts lists each host of an LSF job with its slots: "hostA 2 hostB 1".
const lsfHosts = "LSB_MCPU_HOSTS"

// A host is all that this package reads from the system.
type host struct {
	name     string
	affinity int // CPUs on which this process may run
	root     fs.FS
	getenv   func(string) string
	onPath   func(string) bool
}

func thisHost() host {
	name, _ := os.Hostname() // without it, LSF's total is the bound
	return host{name, runtime.NumCPU(), os.DirFS("/"), os.Getenv, func(command string) bool {
		_, err := exec.LookPath(command)
		return err == nil
	}}
}

func (h host) job() (s scheduler, ok bool) {
	for _, s := range schedulers {
		if h.getenv(s.id) != "" {
			return s, true
		}
	}
	return s, false
}

func (h host) jobID() string {
	s, ok := h.job()
	if !ok {
		return ""
	}
	// An element of a job array is written as its scheduler writes it. PBS has
	// the index in the id already, and LSF gives other jobs the index 0.
	id := h.getenv(s.id)
	switch s.name {
	case "slurm":
		if array, index := h.getenv("SLURM_ARRAY_JOB_ID"), h.getenv("SLURM_ARRAY_TASK_ID"); array != "" && index != "" {
			id = array + "_" + index
		}
	case "lsf":
		if index := h.getenv("LSB_JOBINDEX"); index != "" && index != "0" {
			id += "[" + index + "]"
		}
	}
	return s.name + " " + id
}

func (h host) cpus() (n int, why string) {
	n, why = h.affinity, "the CPUs that this process may run on"
	limit := func(bound int, reason string) {
		if bound >= 1 && bound < n {
			n, why = bound, reason
		}
	}
	limit(cgroupCPUs(h.root), "the cgroup's CPU quota")

	if s, ok := h.job(); ok {
		for _, name := range s.cpus {
			value := h.getenv(name)
			if name == lsfHosts {
				value = slotsOn(h.name, value)
			}
			if bound, err := strconv.Atoi(value); err == nil {
				limit(bound, fmt.Sprintf("%s=%d", name, bound))
			}
		}
	} else if i := slices.IndexFunc(schedulers, func(s scheduler) bool { return h.onPath(s.submit) }); i >= 0 {
		limit(max(h.affinity/10, 1), fmt.Sprintf(
			"a tenth of %d cores, as this looks like a login node: %s is on PATH and this is no job",
			h.affinity, schedulers[i].submit))
	}
	return n, why
}

// slotsOn returns the count that follows the host's name in an lsfHosts list.
func slotsOn(hostname, list string) string {
	short := func(name string) string {
		name, _, _ = strings.Cut(name, ".")
		return name
	}
	for pair := range slices.Chunk(strings.Fields(list), 2) {
		if len(pair) == 2 && short(pair[0]) == short(hostname) {
			return pair[1]
		}
	}
	return ""
}
