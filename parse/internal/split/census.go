package split

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A Census counts the fields of a line by class.
type Census struct {
	Numbers int // with NaN, NA and the infinities
	Empty   int
	Words   int
	Flaws   int
	Stars   int  // among the flaws
	Labels  bool // a word such as "T=" or "time:" names what follows it
	Floats  bool

	starsTouchDigits bool
}

// Census counts the fields of the line last split.
func (s *Splitter) Census() (c Census) {
	for i := range s.Fields {
		f := &s.Fields[i]
		switch {
		case f.isOrdinary:
			c.Words++
		case f.Start == f.End:
			c.Empty++
		case f.Class.IsValue():
			c.Numbers++
			c.Floats = c.Floats || f.Traits.Has(literal.Float)
		case f.Class == Word:
			c.Words++
			c.Labels = c.Labels || s.Line[f.End-1] == ':' || bytes.IndexByte(s.Text(f), '=') >= 0
		case f.Class == Stars:
			c.Flaws++
			c.Stars++
			c.starsTouchDigits = c.starsTouchDigits || bytes.ContainsAny(s.Text(f), "0123456789")
		default:
			c.Flaws++
		}
	}
	return c
}

// Values returns the count of fields that were meant as numbers. Stars are
// decoration unless they stand among numbers alone.
func (c Census) Values() int {
	if c.Words > 0 || c.Numbers == 0 && !c.starsTouchDigits {
		return c.Numbers + c.Flaws - c.Stars
	}
	return c.Numbers + c.Flaws
}

// MostlyValues reports whether the line has more values than words.
func (c Census) MostlyValues() bool { return c.Values() > c.Words }
