// Package sched asks the batch scheduler and the kernel which job this is,
// how many CPUs and how much memory it may use, and which other jobs are running.
package sched

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// CPUs returns the number of CPUs to use, at least 1, and a phrase that says
// where the number comes from, such as "SLURM_CPUS_PER_TASK=4".
func CPUs() (n int, why string) { return thisHost().cpus() }

// MemoryLimit returns the tightest limit on the memory of this process: that of a
// cgroup, of version 1 or 2, or what a limit on its address space left at the first
// call. It is not known if there is none.
func MemoryLimit() (bytes int64, known bool) { return firstMemoryLimit() }

// Later on, the address space also holds heap that is free.
var firstMemoryLimit = sync.OnceValues(func() (int64, bool) { return thisHost().memoryLimit() })

// JobID returns the scheduler and its name for this job, such as
// "slurm 123_4", or "" outside a job.
func JobID() string { return thisHost().jobID() }

// A host is all that this package reads from the system.
type host struct {
	name     string
	affinity int // the CPUs on which this process may run
	root     fs.FS
	getenv   func(name string) string
	onPath   func(command string) bool
}

func thisHost() host {
	name, _ := os.Hostname() // without it, a job's slots on all hosts are the limit
	return host{
		name:     name,
		affinity: runtime.NumCPU(),
		root:     os.DirFS("/"),
		getenv:   os.Getenv,
		onPath: func(command string) bool {
			_, err := exec.LookPath(command)
			return err == nil
		},
	}
}

// read returns the text of a file, or "" if it cannot be read.
func (h host) read(elements ...string) string {
	text, _ := fs.ReadFile(h.root, strings.TrimPrefix(path.Join(elements...), "/"))
	return string(text)
}

// A limit is one bound on the number of CPUs. Below 1 it counts for nothing.
type limit struct {
	cpus int
	why  string
}

// limitFrom reads a limit from the value that a variable gives for it.
func limitFrom(variable, value string) limit {
	cpus, err := strconv.Atoi(value)
	if err != nil {
		return limit{}
	}
	return limit{cpus, fmt.Sprintf("%s=%d", variable, cpus)}
}

func (h host) cpus() (n int, why string) {
	tightest := limit{h.affinity, "the CPUs that this process may run on"}
	for _, l := range h.limits() {
		if l.cpus >= 1 && l.cpus < tightest.cpus {
			tightest = l
		}
	}
	return tightest.cpus, tightest.why
}

func (h host) limits() (limits []limit) {
	if quota, known := h.cpuQuota(); known {
		limits = append(limits, limit{quota, "the cgroup's CPU quota"})
	}
	if room, known := h.addressRoom(); known {
		limits = append(limits, limit{max(int(room/addressesForACPU), 1), "the limit on the address space (ulimit -v)"})
	}
	if s, inJob := h.scheduler(); inJob {
		return append(limits, s.limits(h)...)
	}
	for _, s := range schedulers {
		if h.onPath(s.submitCommand) {
			return append(limits, h.loginNodeShare(s.submitCommand+" is on PATH and this is no job"))
		}
	}
	return limits
}

// loginNodeShare is what we take of a machine that many people work on.
func (h host) loginNodeShare(evidence string) limit {
	why := fmt.Sprintf("a tenth of %d cores, as this looks like a login node: %s", h.affinity, evidence)
	return limit{max(h.affinity/10, 1), why}
}

func (h host) jobID() string {
	s, inJob := h.scheduler()
	if !inJob {
		return ""
	}
	return s.name + " " + s.jobID(h)
}
