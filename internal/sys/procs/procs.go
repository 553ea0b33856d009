// Package procs tells what the other processes on this host are doing, as far as
// /proc shows it to this user. Without /proc it sees none.
package procs

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Status is what the kernel says about one process.
type Status struct {
	Name   string // of its program or script, cut to 15 bytes
	Parent int
	// Started tells it from other processes that have had its number since the host was booted.
	Started  string
	IsZombie bool
}

// StatusOf describes a process, if it can be seen.
func StatusOf(pid int) (status Status, known bool) {
	// The name stands in parentheses, and may hold any character.
	text := read(pid, "stat")
	open, end := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	fields := strings.Fields(text[end+1:])
	if open < 0 || end < open || len(fields) < 20 {
		return Status{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	return Status{Name: text[open+1 : end], Parent: parent, Started: fields[19], IsZombie: fields[0] == "Z"}, true
}

// self returns this process's number in /proc, which in a container may belong to the host.
func self() int {
	number, _ := os.Readlink("/proc/self")
	pid, _ := strconv.Atoi(number)
	return pid
}

// all returns the numbers of all processes.
func all() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// ancestors returns the parent of a process, then the parent of that, and so on.
func ancestors(pid int) (pids []int) {
	for {
		status, _ := StatusOf(pid)
		pid = status.Parent
		if pid == 0 || slices.Contains(pids, pid) { // A number may be used again during the walk.
			return pids
		}
		pids = append(pids, pid)
	}
}

// read returns the text of one of a process's files, or "" if it cannot be read.
func read(pid int, name string) string {
	text, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return string(text)
}

// readLink returns the target of one of a process's links, or "" if it cannot be read.
func readLink(pid int, name string) string {
	target, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(pid), name))
	return target
}
