package params

import (
	"fmt"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Row is one run that a list asks for.
type Row struct {
	File   string
	Line   int
	Text   string // the line as it was, without its end
	Params []attr.Attr

	// These three are set in the rows that [Tally.Missing] returns.
	Number   int      // counts the rows of all files from 1, as {#} does
	Lacks    []string // the kinds that it has no table of, if it has others
	Numbered bool     // results are named by that number

	crlf      bool
	displaced bool // a comment or blank line lies between the list's first row and this one
}

// KeepNumbers is the caution that goes with missing rows that are Numbered.
const KeepNumbers = "When you run these again, their results must keep these numbers: GNU parallel's {#} would count from 1 anew."

// String shows the row and its place to a user.
func (r Row) String() string {
	s := r.place() + ": " + strings.Join(strings.Fields(r.Text), " ")
	if r.Numbered {
		s += fmt.Sprintf("   ({#} = %d)", r.Number)
	}
	if len(r.Lacks) > 0 {
		s += fmt.Sprintf("   (no %s)", strings.Join(r.Lacks, ", "))
	}
	return s
}

func (r Row) place() string { return fmt.Sprintf("%s:%d", r.File, r.Line) }

func (r Row) lineWithEnd() string {
	if r.crlf {
		return r.Text + "\r\n"
	}
	return r.Text + "\n"
}
