package sched

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

const cgroupMounts = "sys/fs/cgroup"

// cpuQuota returns the tightest CPU quota on this process, rounded up to whole
// CPUs. The runtime's GOMAXPROCS will not do: it never goes below 2, and it
// ignores the enclosing groups, which is where systemd puts a user's limit.
func (h host) cpuQuota() (cpus int, known bool) {
	var quotas []int
	for _, dir := range h.cgroups("cpu") {
		// Version 2 has both numbers in one file, and version 1 has a file for each.
		text := h.read(dir, "cpu.max") + h.read(dir, "cpu.cfs_quota_us") + h.read(dir, "cpu.cfs_period_us")
		var quota, period int
		_, err := fmt.Sscan(text, &quota, &period)
		if err == nil && quota > 0 && period > 0 { // without a quota, it is "max" or -1
			quotas = append(quotas, (quota+period-1)/period)
		}
	}
	if len(quotas) == 0 {
		return 0, false
	}
	return slices.Min(quotas), true
}

func (h host) memoryLimit() (bytes int64, known bool) {
	// Without a limit, version 2 says "max", and version 1 gives a number near the largest.
	const unlimited = math.MaxInt64 / 2
	var limits []int64
	if room, known := h.addressRoom(); known {
		limits = append(limits, room)
	}
	for _, dir := range h.cgroups("memory") {
		var limit int64
		_, err := fmt.Sscan(h.read(dir, "memory.max")+h.read(dir, "memory.limit_in_bytes"), &limit)
		if err == nil && limit > 0 && limit < unlimited {
			limits = append(limits, limit)
		}
	}
	if len(limits) == 0 {
		return 0, false
	}
	return slices.Min(limits), true
}

// cgroups returns the folders in which a controller, such as "cpu", may hold a
// limit on this process: that of its own group, and those of all groups above.
// Some may not exist, since a container sees its own group as the top one.
func (h host) cgroups(controller string) (dirs []string) {
	for line := range strings.Lines(h.read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		controllers, group := fields[1], path.Join("/", fields[2])
		var mount string
		switch {
		case controllers == "": // version 2, with one tree for all controllers
			mount = cgroupMounts
		case lists(controllers, controller):
			mount = h.version1Mount(controller)
		default:
			continue
		}
		for ; group != "/"; group = path.Dir(group) {
			dirs = append(dirs, path.Join(mount, group))
		}
		dirs = append(dirs, mount)
	}
	return dirs
}

// version1Mount finds the tree of a controller. Its name cannot be taken from
// the process's list: RHEL 7 lists "cpuacct,cpu" and mounts "cpu,cpuacct".
func (h host) version1Mount(controller string) string {
	entries, _ := fs.ReadDir(h.root, cgroupMounts) // without the folder there is no limit to find
	for _, entry := range entries {
		if lists(entry.Name(), controller) {
			return path.Join(cgroupMounts, entry.Name())
		}
	}
	return path.Join(cgroupMounts, controller)
}

// lists reports whether name is in a list that is separated by commas.
func lists(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }
