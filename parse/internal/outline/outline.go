// Package outline finds where the tables of a text lie, and how their lines are
// cut: one plain table, rows that wrap, blocks that each have a heading, or tables
// inside a log.
//
// One scanner serves for all. It reads the text into stretches, which are lines
// that could be rows of one table, and the rest is decided from those alone.
// The row reader still checks each line of a table, so a wrong choice here ends in
// a refusal. Where an outline sees damage it makes the damaged line a row, and the
// refusal is the one that a plain table would get.
package outline

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Place is the start of a line.
type Place struct {
	Offset int64 // as lines.Reader.Size counts
	Stored int64 // in the bytes of the file, which differs for UTF-16
	Line   int   // the count of lines before it
}

// Rows says where the rows of a table start, and how they are cut.
type Rows struct {
	FirstRow Place
	Dialect  split.Dialect
	Fields   int  // of a row, with the empty one that OpenEnd makes
	OpenEnd  bool // the rows that were seen all end with a separator
}

// A Block is one table with the lines above and below it. The blocks of a text
// follow each other without a gap.
type Block struct {
	Rows
	Top, RowsEnd, End Place
	IsSibling         bool // it is a further block of the same kind as the one above
	IsLast            bool

	Doubts []Doubt // about lines outside the rows

	// Fault refuses the block, unless its rows give a better reason.
	Fault *message.Refusal
	// IsShort says that the fault is only that rows are missing.
	IsShort bool
	// IsUneven says that the block is shorter than the others, which deserves a warning.
	IsUneven bool
	// IsOpen means that the fault is a bracket that no line below closes. The last row still may.
	IsOpen bool
}

// A Doubt asks for a warning about a line.
type Doubt struct {
	Kind message.Doubt
	Line int
}

// withDoubt adds a doubt about line, unless there is one of its kind.
func withDoubt(doubts []Doubt, kind message.Doubt, line int) []Doubt {
	if slices.ContainsFunc(doubts, func(d Doubt) bool { return d.Kind == kind }) {
		return doubts
	}
	return append(doubts, Doubt{kind, line})
}

// A Finder outlines texts, each from its first line. It reuses its buffers from text to text.
type Finder struct {
	scanner scanner
	doubts  []Doubt
	parts   []*stretch

	isProse, hasNoRows bool // as FindTop last saw
}

// Connect hands f what it reads with. If cut is PlainOnly, f takes no shortcut either.
func (f *Finder) Connect(in *lines.Reader, cut *split.Splitter, n *names.Finder) {
	f.scanner.in = in
	f.scanner.split = cut
	f.scanner.names = n
}

// Close lets go of the text, and of buffers that only a long log needs.
func (f *Finder) Close() {
	const keptStretches = 4096
	f.scanner.lastText = nil
	if cap(f.scanner.stretches) > keptStretches {
		f.scanner.stretches = nil
		f.parts = nil
	}
}

// CutAlone cuts line, which the reader just returned, in the way that suits it best.
func (f *Finder) CutAlone(line []byte) (split.Dialect, split.Census) {
	f.scanner.isCutAtBlanks = false
	return f.scanner.chooseDialect(line)
}

// FindBlocks reads all of the text, and returns its blocks, or none if it has no
// such structure. hint is what a CountWatch saw in it.
func (f *Finder) FindBlocks(skipRows int, hint CountHint) ([]Block, error) {
	s := &f.scanner
	s.in.Release()
	s.start(forBlocks, skipRows, hint)
	for !s.hasEnded {
		if err := s.next(); err != nil {
			return nil, err
		}
	}
	t := &s.text
	if hint.Found {
		return t.cut(t.findWideCounts(hint)).blocks, nil
	}

	// A reading without damage is better than one with, unless counts vouch for that.
	var damaged []Block
	for _, find := range []func() reading{t.findBracketed, t.findCounted, t.findNamed, t.findHeaded, t.findHeadedLoosely} {
		r := find()
		c := t.cut(r)
		if len(c.blocks) > 0 && (!c.damaged || r.isSure) {
			return c.blocks, nil
		}
		if damaged == nil {
			damaged = c.blocks
		}
	}
	return damaged, nil
}

// A text is all the lines that are neither blank nor comments.
type text struct {
	stretches []stretch
	end       Place
	skipRows  int // so many lines hold no table, and need no judging
}

// A reading is one way to see tables in a text.
type reading struct {
	tables []table
	isLog  bool // prose is expected between the tables, and they need not be alike
	isSure bool

	cutHeading int // the line of a last heading that has no rows, or 0
}

// A table is a stretch that a reading takes for one.
type table struct {
	heading int // the stretches from this one to the body are known to be its heading
	body    int

	count     int // the rows that its heading announces, or 0
	countLine int
}
