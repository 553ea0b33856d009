package display

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// phase is one step of a job.
type phase struct {
	name    string
	total   int64 // 0 if unknown
	started time.Time
}

// describe gives the rate and the time left.
func (p phase) describe(pieces, bytes int64) string {
	text := p.name
	spent := time.Since(p.started)
	if bytes > 0 {
		text += fmt.Sprintf(", %s/s", size(int64(float64(bytes)/spent.Seconds())))
	} else if pieces > 0 {
		text += fmt.Sprintf(", %.0f/s", float64(pieces)/spent.Seconds())
	}
	if pieces > 0 && p.total > pieces {
		left := time.Duration(float64(spent) * float64(p.total-pieces) / float64(pieces))
		text += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	return text
}

// meter shows progress.
type meter interface {
	interval() time.Duration
	show(p phase, pieces, bytes int64)
	// clear makes way for a line of text.
	clear()
}

func newMeter(out io.Writer) meter {
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return &barMeter{out: out}
	}
	return logMeter{out}
}

// logMeter writes a plain line now and then.
type logMeter struct{ out io.Writer }

func (logMeter) interval() time.Duration { return 15 * time.Second }
func (logMeter) clear()                  {}

func (m logMeter) show(p phase, pieces, bytes int64) {
	line := p.describe(pieces, bytes)
	if p.total > 0 {
		line += fmt.Sprintf(": %s of %s", count(int(pieces)), count(int(p.total)))
	}
	_, _ = fmt.Fprintln(m.out, line)
}

// barMeter draws a bar on a terminal.
type barMeter struct {
	out   io.Writer
	bar   *progressbar.ProgressBar
	phase phase
}

func (*barMeter) interval() time.Duration { return 150 * time.Millisecond }

func (m *barMeter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}

func (m *barMeter) show(p phase, pieces, bytes int64) {
	if m.bar == nil || p != m.phase {
		m.clear()
		m.phase = p
		m.bar = newBar(m.out, p.total)
	}
	// A bar that has been full draws nothing more, and cannot be cleared.
	_ = m.bar.Set64(min(pieces, max(p.total-1, 0)))
	m.bar.Describe(p.describe(pieces, bytes))
}

// newBar returns a spinner if the total is 0.
func newBar(out io.Writer, total int64) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(),
	}
	if total == 0 {
		return progressbar.NewOptions64(-1, options...)
	}
	return progressbar.NewOptions64(total, append(options, progressbar.OptionShowCount())...)
}
