package sched

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// cgroupCPUs returns the tightest CPU quota on this process, rounded up to
// whole CPUs, or 0 if there is none. The runtime's GOMAXPROCS will not do: it
// never goes below 2, and ignores the quotas of enclosing groups, which is
// where systemd puts a user's limit.
func cgroupCPUs(root fs.FS) int {
	read := func(elem ...string) string {
		text, _ := fs.ReadFile(root, path.Join(elem...)) // no file, no quota
		return string(text)
	}
	tightest := 0
	for line := range strings.Lines(read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // id:controllers:group
		if len(fields) != 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "cpu") {
			continue
		}
		// A container may see its own group at the top, under any name.
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", fields[1], group)
			limit := read(dir, "cpu.max") // version 2
			if limit == "" {
				limit = read(dir, "cpu.cfs_quota_us") + read(dir, "cpu.cfs_period_us")
			}
			var quota, period int
			if _, err := fmt.Sscan(limit, &quota, &period); err == nil && quota > 0 && period > 0 {
				if n := (quota + period - 1) / period; tightest == 0 || n < tightest {
					tightest = n
				}
			}
			if group == "/" {
				break
			}
		}
	}
	return tightest
}
