// Package display shows a job to a person: its progress and messages as they
// come, and a summary at the end.
package display

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// Level says how much to show.
type Level int

// The levels. Even Quiet shows what went wrong.
const (
	Quiet Level = iota
	Normal
	Verbose
)

// Display is a [report.Watcher] that writes to a terminal or a job's log. It
// ignores errors in writing: a closed log must not end the job.
type Display struct {
	out     io.Writer
	level   Level
	started time.Time
	done    chan struct{}
	ticking sync.WaitGroup

	// These are the progress of the current phase.
	pieces, bytes atomic.Int64

	mu       sync.Mutex // guards out and all below
	phase    phase
	meter    meter
	refused  folding
	warnings folding
}

// New starts a display. Call Summary or Stop at the end.
func New(out io.Writer, level Level) *Display {
	d := &Display{out: out, level: level, started: time.Now(), done: make(chan struct{}), meter: newMeter(out)}
	if level > Quiet {
		d.ticking.Go(d.tick)
	}
	return d
}

// tick shows the progress until the display is stopped.
func (d *Display) tick() {
	for {
		select {
		case <-d.done:
			return
		case <-time.After(d.meter.interval()):
			d.mu.Lock()
			if d.phase.name != "" {
				d.meter.show(d.phase, d.pieces.Load(), d.bytes.Load())
			}
			d.mu.Unlock()
		}
	}
}

// Stop ends the progress reports, and counts the messages that were held back.
func (d *Display) Stop() {
	close(d.done)
	d.ticking.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.meter.clear()
	for _, line := range d.refused.rest() {
		d.println(line)
	}
	for _, line := range d.warnings.rest() {
		d.println("warning: " + line)
	}
}

// Phase implements [report.Watcher].
func (d *Display) Phase(name string, total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.level == Verbose && d.phase.name != "" {
		d.println(fmt.Sprintf("%s took %s", d.phase.name, duration(time.Since(d.phase.started))))
	}
	d.phase = phase{name, int64(total), time.Now()}
	d.pieces.Store(0)
	d.bytes.Store(0)
}

// Advance implements [report.Watcher].
func (d *Display) Advance(pieces int, bytes int64) {
	d.pieces.Add(int64(pieces))
	d.bytes.Add(bytes)
}

// Refused implements [report.Watcher].
func (d *Display) Refused(m report.Message) { d.message(&d.refused, "", m) }

// Warned implements [report.Watcher].
func (d *Display) Warned(m report.Message) { d.message(&d.warnings, "warning: ", m) }

func (d *Display) message(f *folding, prefix string, m report.Message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.level == Verbose || f.admit(m.Reason) {
		d.println(prefix + m.String())
	}
}

// Alert implements [report.Watcher].
func (d *Display) Alert(format string, args ...any) { d.say(Quiet, format, args...) }

// Note implements [report.Watcher].
func (d *Display) Note(format string, args ...any) { d.say(Normal, format, args...) }

// Detail implements [report.Watcher].
func (d *Display) Detail(format string, args ...any) { d.say(Verbose, format, args...) }

func (d *Display) say(level Level, format string, args ...any) {
	if d.level >= level {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.println(fmt.Sprintf(format, args...))
	}
}

// println needs the mutex to be held.
func (d *Display) println(line string) {
	d.meter.clear()
	_, _ = fmt.Fprintln(d.out, safetext.Line(line))
}
