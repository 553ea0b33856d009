package commit

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/procs"
)

// holder is what a lock file says.
type holder struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Space and Started make the PID unambiguous: containers share host names,
	// and numbers are used again.
	Space   string `json:"space"`
	Started string `json:"started"`
	Token   string `json:"token"`
	Beat    int    `json:"beat"`
}

// liveTokens holds the tokens of this process's locks.
var liveTokens sync.Map

func self() holder {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	status, _ := procs.StatusOf(os.Getpid())
	return holder{
		Host: host, PID: os.Getpid(), Token: rand.Text(),
		Space: string(bytes.TrimSpace(boot)) + " " + namespace, Started: status.Started,
	}
}

func (h holder) String() string { return fmt.Sprintf("process %d on %s", h.PID, h.Host) }

// record never gets shorter as beat grows, so each can overwrite the last.
func (h holder) record(beat int) []byte {
	h.Beat = beat
	text, _ := json.Marshal(h) // strings and numbers cannot fail
	return append(text, '\n')
}

// parseHolder returns the zero holder for text that is not a whole record.
func parseHolder(text []byte) (h holder) {
	if json.Unmarshal(text, &h) != nil {
		return holder{}
	}
	return h
}

// gone reports whether h, which ran on this host, has ended.
func (h holder) gone() bool {
	if h.PID == os.Getpid() {
		_, live := liveTokens.Load(h.Token)
		return !live
	}
	if status, known := procs.StatusOf(h.PID); known {
		return status.IsZombie || status.Started != h.Started
	}
	return errors.Is(syscall.Kill(h.PID, 0), syscall.ESRCH)
}

// timeout is how long a heart must be still for its lock to be broken.
func timeout() time.Duration {
	if d, err := time.ParseDuration(os.Getenv("COLLECT_H5_LOCK_TIMEOUT")); err == nil && d > 0 {
		return d
	}
	return time.Minute
}

func heartbeat() time.Duration { return timeout() / 30 }

// watch follows somebody else's lock.
type watch struct {
	holder   holder
	local    bool
	empty    bool
	state    string
	since    time.Time // when state was first seen
	modified time.Time
}

func (w *watch) look(l *Lock) error {
	text, info, err := l.read()
	if errors.Is(err, fs.ErrPermission) { // It is another user's, but its time still shows the beats.
		info, err = l.fs.Stat(l.path())
	}
	if err != nil {
		return err
	}
	if state := fmt.Sprint(info, string(text)); state != w.state {
		w.state = state
		w.since = time.Now()
	}
	w.holder = parseHolder(text)
	w.empty = info.Size == 0
	w.modified = time.Unix(0, info.Modified)
	w.local = w.holder.Host == l.holder.Host && w.holder.Space == l.holder.Space
	return nil
}

// dead trusts the file's time, which another clock may have set, only after it
// has seen two beats missing itself. An empty lock is from a job that was killed
// before it signed, and gets only those two beats.
func (w *watch) dead() bool {
	if w.local && w.holder.gone() {
		return true
	}
	still := time.Since(w.since)
	if w.empty || time.Since(w.modified) > timeout() {
		return still > 2*heartbeat()
	}
	return still > timeout()
}
