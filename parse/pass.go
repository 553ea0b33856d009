package parse

import (
	"io"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// An input is a text in memory, or else a reader of one.
type input struct {
	text   []byte
	reader io.Reader
}

// A pass reads a text from its first line to its last, one table after another.
// It owns the parts that do the work, and hands each what it needs.
type pass struct {
	options  *Options
	in       lines.Reader
	split    split.Splitter
	warnings message.Warnings
	outliner outline.Finder
	names    names.Finder
	profile  profile.Profile
	vector   vector.Reader
	kept     keptText
	rows     rowReader
	joiner   joiner
	out      sink

	// These describe the table last read.
	firstLine      int  // the number of the first row's line
	isOutlined     bool // an outline has placed it
	sharesNames    bool // with the block above, if it has none of its own
	endsText       bool
	headerIsLatin1 bool // in some line
	wrap           wrapping
	numericLines   int            // in its header
	misfit         message.Misfit // likewise
	hint           outline.CountHint

	plainOnly bool // for comparing the vector path with the plain one
}

// open starts on a text, and connects the parts.
func (p *pass) open(o *Options, from input) error {
	if err := o.Validate(); err != nil {
		return err
	}
	p.options = o
	p.in.Open(from.text, from.reader)
	p.split.Configure(o.forSplitter())
	p.split.PlainOnly = p.plainOnly

	p.outliner.Connect(&p.in, &p.split, &p.names)
	p.names.Split = &p.split

	p.profile.In = &p.in
	p.profile.Warnings = &p.warnings

	p.vector.In = &p.in
	p.vector.Split = &p.split
	p.vector.Profile = &p.profile
	p.vector.Sink = &p.out
	return nil
}

// close lets go of the text.
func (p *pass) close() {
	p.in.Close()
	p.outliner.Close()
}

// read reads the table at place, or if that is nil the only one of the text.
func (p *pass) read(place *outline.Block, wrap wrapping, to destination) error {
	p.reset(to)
	p.isOutlined = place != nil
	p.sharesNames = place != nil && place.IsSibling
	p.endsText = place == nil || place.IsLast
	p.wrap = wrap
	var err error
	switch {
	case place != nil:
		err = p.readBlock(place)
	case wrap.joinsLines():
		err = p.readWrapped()
	default:
		err = p.readPlain()
	}
	if refusal, refused := err.(*message.Refusal); refused && p.firstLine > 0 {
		refusal.Damaged = refusal.Damaged || p.breaksOff(refusal.Line)
	}
	return err
}

// reset makes the parts forget the last table.
func (p *pass) reset(to destination) {
	p.firstLine = 0
	p.misfit = message.Misfit{}
	p.hint = outline.CountHint{}
	p.warnings.Reset()
	p.kept.reset(&p.in)
	p.out.reset(to, &p.profile)
	p.vector.Reset()
	p.rows = rowReader{
		in:          &p.in,
		split:       &p.split,
		warnings:    &p.warnings,
		outliner:    &p.outliner,
		profile:     &p.profile,
		kept:        &p.kept,
		out:         &p.out,
		acceptShort: p.options.AcceptShort,
	}
	if !p.plainOnly {
		p.rows.vector = &p.vector
	}
}

// readPlain finds the table, and reads the text around it.
func (p *pass) readPlain() error {
	if err := p.readHeader(); err != nil {
		return err
	}
	p.out.watchCounts(p.firstLine)
	if err := p.rows.readRows(); err != nil {
		return err
	}
	p.hint = p.out.countHint()
	return nil
}

// mayBeLog reports whether the lines around the plain table just read may hold other tables.
func (p *pass) mayBeLog() bool {
	return p.numericLines > 1 || p.numericLines > 0 && p.warnings.Has(message.Footer)
}

// readHeader finds the table, keeps the lines above it, and stops before its first row.
func (p *pass) readHeader() error {
	start := p.in.Position
	top, err := p.outliner.FindTop(p.options.SkipRows)
	if err != nil {
		return err
	}
	p.in.Seek(start)
	p.numericLines = top.NumericLines
	p.misfit = top.Misfit
	p.rows.laterStart = top.LaterStart
	return p.readDownTo(top.Rows, top.Doubts)
}

// readDownTo keeps the lines above rows as header, and prepares for the rows.
func (p *pass) readDownTo(rows outline.Rows, doubts []outline.Doubt) error {
	p.kept.doubt(doubts, &p.warnings)
	if err := p.kept.readHeader(rows.FirstRow.Line); err != nil {
		return err
	}
	if rows.Fields > split.MaxColumns {
		return message.Refusef(p.in.Line+1, "more than the limit of %d columns", split.MaxColumns).Final()
	}
	p.in.Release()
	p.firstLine = p.in.Line + 1
	p.headerIsLatin1 = p.in.Encoding&textformat.Latin1 != 0

	// The empty field after a last separator is a column only if the header names it.
	fields := rows.Fields
	openEnd := rows.OpenEnd && !p.names.NamesEveryField(p.kept.header, rows.Dialect.Separator, fields)
	if openEnd {
		fields--
	}
	p.profile.Reset(rows.Dialect, fields, openEnd)
	return nil
}

// readWrapped reads a text whose rows take several lines each.
func (p *pass) readWrapped() error {
	top := p.in.Position
	wrap, found := p.outliner.FindWrap(p.options.SkipRows, p.wrap.lines, p.wrap.isGuess)
	p.wrap.isGuess = wrap.IsGuess
	switch {
	case p.in.Err != nil:
		return p.in.Err
	case !found && p.wrap.detect:
		return errNoCycle
	case !found:
		return message.Refuse(0, "no numbers, so no table")
	}
	p.in.Seek(top)
	p.wrap.lines = len(wrap.Widths)
	rows := outline.Rows{FirstRow: outline.Place{Line: wrap.HeaderLines}, Dialect: wrap.Dialect}
	for _, width := range wrap.Widths {
		rows.Fields += width
	}
	if err := p.readDownTo(rows, []outline.Doubt{{Kind: message.NumericHeader, Line: wrap.Skipped}}); err != nil {
		return err
	}
	p.joiner.reset(wrap)
	return p.rows.readWrappedRows(&p.joiner)
}

// readBlock reads the next block of an outline.
func (p *pass) readBlock(b *outline.Block) error {
	if b.Top.Line > 0 {
		p.in.Encoding &^= textformat.BOM | textformat.Latin1
	}
	p.in.Release()
	p.in.Limit(b.RowsEnd.Offset)
	if err := p.readDownTo(b.Rows, b.Doubts); err != nil {
		return err
	}
	p.rows.isBlock = true
	if err := p.rows.readRows(); err != nil {
		return err
	}
	if err := p.checkLength(b); err != nil {
		return err
	}

	// The last block takes all that follows, so that a text that has grown is noticed.
	p.in.Limit(b.End.Offset)
	if b.IsLast {
		p.in.Limit(math.MaxInt64)
	}
	if err := p.kept.readFooter(p.profile.Rows); err != nil {
		return err
	}
	if p.in.Size() != b.End.Offset || p.profile.Rows == 0 {
		return changed(p.in.Line)
	}
	return nil
}

// checkLength refuses a block that has too few rows, or too many.
func (p *pass) checkLength(b *outline.Block) error {
	switch {
	case b.IsOpen && p.rows.isClosed:
	case b.Fault != nil && !b.IsShort:
		return b.Fault
	case b.Fault != nil && !p.options.AcceptShort:
		refusal := &message.Refusal{Line: b.Fault.Line, Reason: "cut short: " + b.Fault.Reason, Damaged: true}
		return refusal.With(message.TakeAsItIs)
	case b.Fault != nil || b.IsUneven:
		p.warnings.Add(message.ShortBlock, p.firstLine, p.profile.Layout.First)
	}
	return nil
}
