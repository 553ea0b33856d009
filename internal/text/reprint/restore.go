package reprint

import (
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/text/difference"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/parse"
)

// An Original is what a collection keeps about the text that a table was parsed
// from. It is zero for a table that had no text.
type Original struct {
	Size       int64
	XXH3       uint64 // the 64-bit hash, without a seed
	Difference string // from a Recorder
}

// ErrMismatch says that a table and its difference do not give the original text.
var ErrMismatch = errors.New("its values and the stored difference do not give the source's text back")

// A Restorer prints tables as the texts that they came from. The zero value is
// ready for use, and it keeps its buffers from one table to the next.
type Restorer struct {
	printer render.Printer
	trial   trial
}

// Write prints t to w in bounded memory. It may call rows several times.
//
// If it can print a text with the size and hash of original, it writes that and
// reports true. Otherwise it writes plain UTF-8, with the fewest digits that read
// back as the same values.
func (r *Restorer) Write(w io.Writer, t *parse.Table, rows render.Rows, original Original) (exact bool, err error) {
	way, err := r.findWay(t, rows, original)
	switch {
	case errors.Is(err, ErrMismatch):
		return false, r.printer.PrintPlain(w, t, rows)
	case err != nil:
		return false, err
	case r.trial.keptAll():
		_, err = w.Write(r.trial.text)
	default:
		err = r.print(w, t, rows, way)
	}
	return err == nil, err
}

// Check returns nil if Write would be exact, [ErrMismatch] if not, or an error of rows.
func (r *Restorer) Check(t *parse.Table, rows render.Rows, original Original) error {
	_, err := r.findWay(t, rows, original)
	return err
}

// A way is how to get from a table to a text.
type way struct {
	style render.Style
	edits string
}

// findWay returns the way to the original, which is that of the last trial.
func (r *Restorer) findWay(t *parse.Table, rows render.Rows, original Original) (way, error) {
	style, edits, err := splitLine(original.Difference)
	if err != nil || original == (Original{}) {
		return way{}, ErrMismatch
	}
	stored := way{style, edits}
	err = r.try(t, rows, stored, original)
	if _, unreadable := errors.AsType[*render.FormatError](err); unreadable {
		return way{}, ErrMismatch
	}
	if !errors.Is(err, ErrMismatch) || original.Difference != "" {
		return stored, err
	}

	// The first release stored no differences, so its tables may be in any style.
	for style := range r.printer.OtherStyles() {
		err := r.try(t, rows, way{style: style}, original)
		if !errors.Is(err, ErrMismatch) {
			return way{style: style}, err
		}
	}
	return way{}, ErrMismatch
}

// try returns nil if the way leads to the original.
func (r *Restorer) try(t *parse.Table, rows render.Rows, way way, original Original) error {
	r.trial.reset(original.Size)
	err := r.print(&r.trial, t, rows, way)
	switch {
	case errors.Is(err, difference.ErrDamaged):
		return ErrMismatch
	case err != nil:
		return err
	case r.trial.size != original.Size || r.trial.hash.Sum64() != original.XXH3:
		return ErrMismatch
	}
	return nil
}

func (r *Restorer) print(w io.Writer, t *parse.Table, rows render.Rows, way way) error {
	if way.edits == "" {
		return r.printer.Print(w, t, rows, way.style)
	}
	patcher, err := difference.NewPatcher(w, way.edits)
	if err != nil {
		return err
	}
	if err := r.printer.Print(patcher, t, rows, way.style); err != nil {
		return err
	}
	return patcher.Close()
}

// maxKept is the size of the longest text that a trial keeps, so that it need not
// be printed twice.
const maxKept = 8 << 20

// A trial hashes a text, and gives up once it is longer than expected.
type trial struct {
	expected int64
	size     int64
	hash     xxh3.Hasher
	text     []byte
}

func (t *trial) reset(expected int64) {
	t.expected = expected
	t.size = 0
	t.hash.Reset()
	t.text = t.text[:0]
}

func (t *trial) keptAll() bool { return t.expected <= maxKept }

func (t *trial) Write(text []byte) (int, error) {
	t.size += int64(len(text))
	if t.size > t.expected {
		return 0, ErrMismatch
	}
	if t.keptAll() {
		t.text = append(t.text, text...)
	}
	return t.hash.Write(text)
}
