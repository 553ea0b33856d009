package test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "github.com/collecth5/collect-h5/test/harness"
)

const (
	ownACL     = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// aclForReader returns an access list, as Linux stores it, that lets one more user read.
func aclForReader(uid int) []byte {
	const (
		version                          = 2
		owner, user, group, mask, others = 0x01, 0x02, 0x04, 0x10, 0x20
		read, write                      = 4, 2
		noID                             = ^uint32(0)
	)
	type entry struct {
		Tag, Rights uint16
		ID          uint32
	}
	acl, _ := binary.Append([]byte{version, 0, 0, 0}, binary.LittleEndian, []entry{
		{owner, read | write, noID}, {user, read, uint32(uid)}, {group, 0, noID}, {mask, read, noID}, {others, 0, noID},
	})
	return acl
}

// extendedAttr returns nil for an attribute that the file lacks.
func extendedAttr(t *testing.T, path, name string) []byte {
	t.Helper()
	value := make([]byte, 256)
	size, err := unix.Getxattr(path, name, value)
	if errors.Is(err, unix.ENODATA) {
		return nil
	}
	Check(t, err)
	return value[:size]
}

func TestAddingKeepsTheFilesOwnAccessList(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	output := filepath.Join(dir, "collect.h5")
	Run(t, dir, "output_0.dat").Expect(t, 0)
	Check(t, os.Chmod(output, 0o640))
	if err := unix.Setxattr(dir, defaultACL, aclForReader(1234), 0); err != nil {
		t.Skip("the temporary folder takes no access list:", err)
	}
	addKeepsMode := func(table int) {
		t.Helper()
		WriteFiles(t, dir, TableSet(table, table+1))
		Run(t, dir, "output_*.dat").Expect(t, 0)
		info, err := os.Stat(output)
		Check(t, err)
		ExpectSame(t, info.Mode(), 0o640)
	}

	addKeepsMode(1)
	ExpectSame(t, extendedAttr(t, output, ownACL), nil)

	Check(t, unix.Setxattr(output, ownACL, aclForReader(4321), 0))
	addKeepsMode(2)
	ExpectSame(t, extendedAttr(t, output, ownACL), aclForReader(4321))
}

func TestSourceUnderALeaseIsWaitedFor(t *testing.T) {
	// It is not parallel: another test's child process could hold the file, and so deny the lease.
	tables := TableSet(0, 1)
	dir := WriteFiles(t, t.TempDir(), tables)
	leased, err := os.Open(filepath.Join(dir, "output_0.dat"))
	Check(t, err)
	defer leased.Close() //nolint:errcheck // only read
	if _, err := unix.FcntlInt(leased.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		t.Skip("the temporary folder gives no lease:", err)
	}

	job := NewProcess(dir, Binary(t), "output_0.dat")
	Check(t, job.Start())
	// A write lease shows as a lesser one as soon as somebody asks for the file.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		lease, err := unix.FcntlInt(leased.Fd(), unix.F_GETLEASE, 0)
		Check(t, err)
		if lease != unix.F_WRLCK {
			break
		}
	}
	time.Sleep(200 * time.Millisecond) // the holder is slower than the job's next try
	_, err = unix.FcntlInt(leased.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	Check(t, err)

	job.Finish(t).Expect(t, 0)
	ExpectStored(t, dir, tables)
	ExpectFiles(t, dir, "collect.h5")
}
