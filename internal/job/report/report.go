// Package report holds what a command that stores and deletes has done, apart
// from how that is shown.
package report

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"sync"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// UsageError is a mistake on the command line.
type UsageError struct{ error }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Message is about one input.
type Message struct {
	Path   string
	Member string // of a bundle or a collection
	Line   int    // from 1; 0 if it is about no line
	Reason string
}

func (m Message) String() string {
	where := m.Path
	if m.Member != "" {
		where += ": " + m.Member
	}
	if m.Line > 0 {
		where += ":" + strconv.Itoa(m.Line)
	}
	return where + ": " + m.Reason
}

// File is an output that was published, or in a dry run would be.
type File struct {
	Path         string
	Size, Before int64
}

// Report is the outcome of a run. It is true even when the run failed.
type Report struct {
	Files []File

	// These count tables.
	Collected      int // with those that replaced another
	Replaced       int
	AlreadyPresent int

	// These count inputs.
	Deleted int
	Kept    int // stored, and not deleted because the user said so
	Gone    int // absent, but stored by an earlier run
	Young   int // passed over for --min-age
	Unread  int // the run was stopped first
	Left    int // refused, in whole or in part, or not deletable

	Bytes       int64 // of the inputs that gave new tables
	Refused     []Message
	Warnings    []Message
	Missing     []params.Row
	MissingList string // the file that Missing was written to
	Stopped     bool

	// Watcher hears of events as they happen. It must be set.
	Watcher Watcher
	Verbose bool // it wants a Detail for each table
}

// Watcher follows a run. Its methods may be called from any goroutine.
type Watcher interface {
	// Phase starts a step of total pieces; 0 if that is not known.
	Phase(name string, total int)
	// Advance reports progress in the current phase.
	Advance(pieces int, bytes int64)
	Refused(Message)
	Warned(Message)
	// Alert is shown even to a quiet user, and Detail only to one who asks.
	Alert(format string, args ...any)
	Note(format string, args ...any)
	Detail(format string, args ...any)
}

// Silent is a Watcher that shows nothing.
type Silent struct{}

func (Silent) Phase(string, int)     {}
func (Silent) Advance(int, int64)    {}
func (Silent) Refused(Message)       {}
func (Silent) Warned(Message)        {}
func (Silent) Alert(string, ...any)  {}
func (Silent) Note(string, ...any)   {}
func (Silent) Detail(string, ...any) {}

// Outcome says what became of a table that is in the output.
type Outcome uint8

// The outcomes.
const (
	Added    Outcome = iota
	Replaced         // it took the place of a stored one
	Present          // the stored one was read back, and holds all of it
	Repeated         // it equals one that came earlier in this run
)

// Count records that the output holds a table from path under name.
func (r *Report) Count(path, name string, o Outcome) {
	switch o {
	case Replaced:
		r.Replaced++
		fallthrough
	case Added:
		r.Collected++
	default:
		r.AlreadyPresent++
	}
	if r.Verbose {
		r.Watcher.Detail("%s: %s /%s", path, [...]string{"stored as", "replaces", "already in", "the same as"}[o], name)
	}
}

// Refuse records why an input stays.
func (r *Report) Refuse(m Message) {
	r.Refused = append(r.Refused, m)
	r.Watcher.Refused(m)
}

// Warn records something about an input that its owner should look at.
func (r *Report) Warn(m Message) {
	r.Warnings = append(r.Warnings, m)
	r.Watcher.Warned(m)
}

// Stored reports whether anything is in the output that the run was asked to put there.
func (r *Report) Stored() bool { return r.Collected+r.AlreadyPresent+r.Gone+r.Deleted+r.Kept > 0 }

// SpaceNeeded is the free space that writing Files takes: that of the largest,
// with its old contents, since each frees its sources before the next begins.
func (r *Report) SpaceNeeded() (need int64) {
	for _, f := range r.Files {
		need = max(need, f.Size)
	}
	return need
}

// Delete removes sources whose content is verified in a published file, and records how that went.
func (r *Report) Delete(ctx context.Context, files fsys.FS, sources []source.Stored, inFlight int) error {
	if len(sources) == 0 {
		return nil
	}
	r.Watcher.Phase("deleting", len(sources))
	var mu sync.Mutex
	failed := make(map[int]error)
	source.Delete(ctx, files, sources, inFlight, func(i int, err error) {
		r.Watcher.Advance(1, 0)
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			r.Deleted++
		} else if !errors.Is(err, fs.ErrNotExist) {
			failed[i] = err
		}
	})
	for i := 0; i < len(sources) && len(failed) > 0; i++ {
		if err := failed[i]; err != nil {
			r.Left++
			r.Refuse(Message{Path: sources[i].Path, Reason: "stored, but not deleted: " + fsys.Cause(err).Error()})
		}
	}
	return context.Cause(ctx)
}
