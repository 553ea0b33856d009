// Package outline finds the tables of a text that is more than one plain table:
// blocks that each have a heading, tables inside a log, or rows that wrap.
//
// It only says where tables lie. The row reader still judges each of their
// lines, so where an outline sees damage it makes the damaged line a row, and
// the refusal is the one that a plain table would get.
package outline

import (
	"github.com/collecth5/collect-h5/parse/internal/detect"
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

// A Block is one table with the lines above and below it. The blocks of a text
// follow each other without a gap.
type Block struct {
	Top, FirstRow, RowsEnd, End Place
	IsSibling                   bool // it is a further block of the same kind as the one above
	IsLast                      bool

	Dialect split.Dialect
	Fields  int  // of a row, with the empty one that OpenEnd makes
	OpenEnd bool // the rows all end with a separator

	Doubts []Doubt // about lines outside the rows

	// Fault refuses the block, unless its rows give a better reason.
	Fault *message.Refusal
	// IsShort says that the fault is only that rows are missing.
	IsShort bool
	// IsUneven says that the block is shorter than the others, which deserves a warning.
	IsUneven bool
}

// A Doubt asks for a warning about a line.
type Doubt struct {
	Kind message.Doubt
	Line int
}

// A Finder outlines texts.
type Finder struct {
	In       *lines.Reader
	Split    *split.Splitter
	Detector *detect.Detector
	Names    *names.Finder
}

// Find reads the text from In, and returns its blocks, or none if it has no
// such structure. hint is what a CountWatch saw in it.
func (f *Finder) Find(skipRows int, hint CountHint) ([]Block, error) {
	s := scanner{Finder: f, hint: hint}
	if err := s.scan(skipRows); err != nil {
		return nil, err
	}
	t := text{stretches: s.stretches, end: s.place, skipRows: skipRows}
	if hint.Found {
		return t.cut(t.findWideCounts(hint)).blocks, nil
	}

	// A reading without damage is better than one with, unless counts vouch for that.
	var damaged []Block
	for _, find := range []func() reading{t.findCounted, t.findNamed, t.findHeaded, t.findHeadedLoosely} {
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
