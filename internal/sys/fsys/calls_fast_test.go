//go:build linux && (amd64 || arm64) && !purego

package fsys

import (
	"errors"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestCallsAgreeWithThePlainOnes(t *testing.T) {
	for _, score := range []int32{0, isSlow} {
		t.Chdir(t.TempDir())
		// same checks one call, and sets the mode for the next.
		same := func(what string, got, want any) {
			if t.Helper(); got != want {
				t.Fatalf("score %d: %s gives %v, want %v", score, what, got, want)
			}
			for _, k := range []*callKind{&opens, &stats, &reads, &closes, &unlinks} {
				k.score.Store(score)
			}
		}
		same("writing", os.WriteFile("f", []byte("content"), 0o600), nil)
		for _, path := range []string{"absent", "f/x", "a\x00b"} {
			_, got := sysOpen(path, os.O_RDONLY, 0)
			_, want := unix.Open(path, os.O_RDONLY, 0)
			same("a bad open", got, want)
			same("a bad unlink", sysUnlink(path), unix.Unlink(path))
		}
		same("unlinking a folder", sysUnlink("."), unix.Unlink("."))

		fd, err := sysOpen("f", os.O_RDONLY, 0)
		same("open", err, nil)
		var got, want unix.Stat_t
		same("stat", sysStat(fd, &got), unix.Fstat(fd, &want))
		same("stat", got, want)
		buf := make([]byte, 9)
		n, err := sysRead(fd, buf, 3)
		same("read", err, nil)
		same("read", string(buf[:n]), "tent")
		same("sync", sysSync(fd), nil)
		same("close", sysClose(fd), nil)
		same("a bad close", sysClose(-1), unix.Close(-1))
		same("a bad sync", sysSync(-1), unix.Fsync(-1))
		same("unlink", sysUnlink("f"), nil)
		same("the file", unix.Access("f", 0), error(unix.ENOENT))

		fd, err = sysOpen("new", os.O_CREATE|os.O_WRONLY, 0o400)
		same("creating", errors.Join(err, sysStat(fd, &got), sysClose(fd)), nil)
		same("the mode", got.Mode&0o777, uint32(0o400))
	}
}

func TestSlowCallsAreRemembered(t *testing.T) {
	sleeps := callKind{number: unix.SYS_NANOSLEEP}
	wait := unix.NsecToTimespec(2 * int64(slowCall))
	for slept := 0; slept < 3*isSlow; { // in both ways of calling
		if _, err := sleeps.call(uintptr(unsafe.Pointer(&wait)), 0, 0, 0); err == nil {
			slept++
		} else if !errors.Is(err, unix.EINTR) {
			t.Fatal(err)
		}
	}
	if score := sleeps.score.Load(); score != 2*isSlow {
		t.Errorf("the score is %d after slow calls, want %d", score, 2*isSlow)
	}
}
