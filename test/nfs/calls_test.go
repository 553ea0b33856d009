//go:build deploy

package nfs

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

var files = flag.Int("files", 200, "count the calls to the server on this many files")

// Every call is a round trip to a server that the whole site shares.
func TestCallsBesideTarAndRm(t *testing.T) {
	const tarAndRm = "tar czf all.tar.gz *.dat && rm *.dat"
	withoutDelegations(t)
	onBothVersions(t, func(s share) {
		// How often rm asks the server depends on whether the client's cache has expired
		// while tar worked. We always ask, so our count must not exceed rm's after that.
		afterExpiry := 6.0
		if strings.Contains(s.a.mount, "nfs3") {
			afterExpiry = 5
		}
		allowed := max(math.Round(callsPerFile(s, tarAndRm)), afterExpiry)
		for _, command := range []string{`"$0" '*.dat'`, `"$0" pack -o all.tar.gz '*.dat'`} {
			if ours := math.Round(callsPerFile(s, command)); ours > allowed {
				s.Errorf("%s makes %v calls for each file, want at most %v", command, ours, allowed)
			}
		}
	})
}

// withoutDelegations gives all commands the same server. Otherwise it is a matter
// of timing which of them gets delegations, and for how long, and each costs a call.
func withoutDelegations(t *testing.T) {
	const leases = "/proc/sys/fs/leases-enable"
	Check(t, os.WriteFile(leases, []byte("0"), 0))
	t.Cleanup(func() { Check(t, os.WriteFile(leases, []byte("1"), 0)) })
}

// callsPerFile runs a shell command, in which $0 is collect-h5, on a client that has not seen its inputs yet.
func callsPerFile(s share, command string) float64 {
	fresh := newShare(s.T, s.a.mount, s.b.mount)
	WriteFiles(s, fresh.dir, TableSet(0, *files))
	before := s.a.calls()
	fresh.a.process("sh", "-c", command, Binary(s)).Finish(s).Expect(s, 0)
	after := s.a.calls()
	ExpectSame(s, len(FilesIn(s, fresh.dir)), 1)

	total := 0
	var kinds []string
	for _, op := range slices.Sorted(maps.Keys(after)) {
		n := after[op] - before[op]
		total += n
		if n > 0 {
			kinds = append(kinds, fmt.Sprint(op, " ", n))
		}
	}
	perFile := float64(total) / float64(*files)
	s.Logf("%s: %.2f calls for each file (%s)", command, perFile, strings.Join(kinds, ", "))
	return perFile
}

// calls returns how often the client has called the server, by operation, as the kernel counts it.
func (c client) calls() map[string]int {
	text, err := os.ReadFile("/proc/self/mountstats")
	Check(c, err)
	_, mount, _ := strings.Cut(string(text), " mounted on "+c.mount+" ")
	_, table, _ := strings.Cut(mount, "per-op statistics\n")
	table, _, _ = strings.Cut(table, "\n\n")

	counts := map[string]int{}
	for line := range strings.Lines(table) {
		var op string
		var count int
		_, err := fmt.Sscan(line, &op, &count)
		Check(c, err)
		counts[strings.TrimSuffix(op, ":")] = count
	}
	return counts
}
