// Package report holds what a job has done, apart
// from how that is shown.
package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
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

// Edit counts what an edit has changed or removed.
type Edit struct {
	Removes bool
	Tables  int
	Others  int // files, folders, and datasets that are no tables

	RootAttrs bool // some have changed
}

// Total returns the number of all those.
func (e Edit) Total() int { return e.Tables + e.Others }

// Report is the outcome of a job. It is true even when the job failed.
type Report struct {
	Files []File
	Edit  *Edit // nil for any other job

	// These count tables, and files that are kept as bytes.
	Collected      int // with those that replaced another
	Replaced       int
	AlreadyPresent int
	// These say how many of those are kept as bytes.
	OthersCollected, OthersPresent int

	// Kinds describes what was collected.
	Kinds []Kind

	// These count inputs.
	Deleted int
	Kept    int // stored, and not deleted because the user said so
	Shared  int // stored, and not deleted because a run that stays may need them
	Gone    int // absent, but stored by an earlier job
	Young   int // passed over for --min-age
	Unread  int // the job was stopped first
	Left    int // refused, in whole or in part, or not deletable
	Busy    int // those among Left whose runs may be going, which is no failure

	// Folders counts those whose mode and time are in the output.
	Folders, FoldersRemoved int
	// HeldRuns are the runs that stay whole because of something in them. Each is
	// a folder, with a slash at its end, or one of the run's files.
	HeldRuns []string

	Bytes       int64 // of the inputs that gave new tables
	Refused     []Message
	Warnings    []Message
	Missing     []params.Row
	MissingList string // the file that Missing was written to
	Stopped     bool
	// Unclear is a name that could be read in two ways, or nil.
	Unclear *params.Unclear

	// Rounding names the flags by which the stored values were rounded, or is "".
	Rounding string
	// TextSaving is about the share of the space that --precision text would save.
	TextSaving float64

	// Watcher hears of events as they happen. It must be set.
	Watcher Watcher
	Verbose bool // it wants a Detail for each table
}

// Watcher follows a job. Its methods may be called from any goroutine.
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

// Count records that the output holds a table from path under name.
func (r *Report) Count(path, name string, o store.Outcome) {
	if schema.IsFolderMark(name) {
		r.Folders++
		return
	}
	if strings.HasPrefix(name, schema.FilesGroup+"/") {
		r.countOther(o)
	}
	var what string
	switch o {
	case store.Added:
		r.Collected++
		what = "stored as"
	case store.Replaced:
		r.Collected++
		r.Replaced++
		what = "replaces"
	case store.Present:
		r.AlreadyPresent++
		what = "already in"
	case store.Repeated:
		r.AlreadyPresent++
		what = "the same as"
	}
	if r.Verbose {
		r.Watcher.Detail("%s: %s /%s", path, what, name)
	}
}

func (r *Report) countOther(o store.Outcome) {
	if o == store.Added || o == store.Replaced {
		r.OthersCollected++
	} else {
		r.OthersPresent++
	}
}

// Leave records why an input stays, and counts it.
func (r *Report) Leave(path, reason string) {
	r.Left++
	r.Refuse(Message{Path: path, Reason: reason})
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

// Stored reports whether anything is in the output that the job was asked to put there.
func (r *Report) Stored() bool {
	return r.Collected+r.AlreadyPresent+r.Gone+r.Deleted+r.Folders+r.Kept > 0
}

// SpaceNeeded is the free space that writing Files takes: that of the largest,
// with its old contents, since each frees its sources before the next begins.
func (r *Report) SpaceNeeded() (need int64) {
	for _, f := range r.Files {
		need = max(need, f.Size)
	}
	return need
}
