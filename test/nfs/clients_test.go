//go:build deploy

package nfs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	. "github.com/collecth5/collect-h5/test/harness"
)

// serverDisk is the export as the server sees it, past every client's cache.
const serverDisk = "/mnt/server"

// A share is one folder of the export, and its two clients.
type share struct {
	*testing.T
	dir  string // on the server, where the tests lay out inputs and judge results
	a, b client
}

// A client is a host that has mounted the export.
type client struct {
	*testing.T
	host, mount string
	dir         string // the share's folder, below mount
}

// onBothVersions runs test in an empty folder on NFS 3, and then in one on NFS 4.2.
func onBothVersions(t *testing.T, test func(s share)) {
	for _, version := range []string{"nfs3", "nfs4.2"} {
		t.Run(version, func(t *testing.T) { test(newShare(t, "/mnt/"+version+"/a", "/mnt/"+version+"/b")) })
	}
}

// newShare takes the clients' mount points.
func newShare(t *testing.T, a, b string) share {
	dir, err := os.MkdirTemp(serverDisk, "")
	if err != nil {
		t.Fatalf("run these tests with `make test-nfs`: %v", err)
	}
	newClient := func(host, mount string) client {
		return client{t, host, mount, filepath.Join(mount, filepath.Base(dir))}
	}
	return share{t, dir, newClient("node-a", a), newClient("node-b", b)}
}

// expectOnly ends the test unless collect.h5 holds exactly these tables, and is
// alone in the folder. So a .nfs file, which stands for one that was deleted
// while it was open, fails it too.
func (s share) expectOnly(tables map[string]string) {
	s.Helper()
	// The client removes such a file at its last close, but does not wait for the server's answer.
	deadline := time.Now().Add(time.Minute)
	for len(Glob(s, s.dir, ".nfs*")) > 0 && time.Now().Before(deadline) {
		runtime.Gosched()
	}
	ExpectFiles(s, s.dir, "collect.h5")
	ExpectStored(s, s.dir, tables)
}

// process prepares a program under the client's host name, so that the other
// client cannot look up whether the holder of a lock is alive.
func (c client) process(program string, args ...string) *Process {
	named := []string{"--uts", "sh", "-c", `echo "$0" >/proc/sys/kernel/hostname && exec "$@"`, c.host, program}
	return NewProcess(c.dir, "unshare", slices.Concat(named, args)...).With(WithoutSlurm(c))
}

func (c client) job(args ...string) *Process { return c.process(Binary(c), args...) }

func (c client) run(args ...string) Result {
	c.Helper()
	return c.job(args...).Finish(c)
}

// trapped prepares a job that sends itself a signal before the nth call of op on a
// file that matches glob. Its program is the test binary of the command.
func (c client) trapped(signal syscall.Signal, n int, op, glob string, args ...string) *Process {
	trap := fmt.Sprintf(`{"Signal": %d, "Call": {"N": %d, "Op": %q, "Glob": %q}}`, signal, n, op, glob)
	return c.process(filepath.Join(Root, "bin/collect-h5.test"), args...).With("COLLECT_H5_TEST_TRAP=" + trap)
}

// suspended starts a job, and returns when it has stopped itself before the first such call.
func (c client) suspended(op, glob string, args ...string) *Process {
	c.Helper()
	p := c.trapped(syscall.SIGSTOP, 1, op, glob, args...)
	Check(c, p.Start())
	c.Cleanup(func() { _ = p.Process.Kill() })
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.Process.Pid, &status, syscall.WUNTRACED, nil)
	Check(c, err)
	if !status.Stopped() {
		c.Fatalf("the job did not reach %s %s", op, glob)
	}
	return p
}

// resume wakes a suspended job, and waits for its end.
func (c client) resume(p *Process) Result {
	c.Helper()
	Check(c, p.Process.Signal(syscall.SIGCONT))
	return p.Finish(c)
}
