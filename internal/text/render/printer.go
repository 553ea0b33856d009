package render

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// flushSize is how much text a Printer gathers before it writes.
const flushSize = 256 << 10

// A Printer prints one table after another, and keeps its buffers between them.
// The zero value is ready for use.
//
// It uses a table's Cols, Kind, Fields, Header, Footer, Notes and Format, and
// prints a value alike whichever of the kinds holds it exactly.
type Printer struct {
	// The last format line and its meaning, since tables mostly share one.
	line     string
	lineCols int
	format   *textformat.Format

	w       io.Writer
	table   *parse.Table
	flags   textformat.Flags
	encoder *encoding.Encoder // nil for UTF-8
	plain   bool              // ignore the format's numbers and gaps
	padding padding
	speller speller
	columns []column

	isSimple  bool // see addSimpleRow
	hasEndGap bool // something may follow the last field of a row

	notes   []parse.Note // those not printed yet
	row     int          // the number of the next row
	started bool         // a line has begun
	text    []byte       // printed, but not written yet
	field   []byte       // a field that waits for the gap before it
	room    room         // likewise
}

// Print writes all of t: it is Begin, Rows and End.
func (p *Printer) Print(w io.Writer, t *parse.Table, rows Rows, style Style) error {
	if err := p.Begin(w, t, style); err != nil {
		return err
	}
	if err := rows(p.Rows); err != nil {
		return err
	}
	return p.End()
}

// Begin starts to print t, which must not change before End. It fails if
// t.Format is missing, damaged or of a later version.
func (p *Printer) Begin(w io.Writer, t *parse.Table, style Style) error {
	if err := checkColumns(t); err != nil {
		return err
	}
	if err := p.readFormat(t); err != nil {
		return err
	}
	p.plain = false
	p.begin(w, t, p.format, style)
	return nil
}

// PrintPlain writes t as UTF-8, with the fewest digits that read back as the same
// values. It needs no format line, and its text is no part of the file format.
func (p *Printer) PrintPlain(w io.Writer, t *parse.Table, rows Rows) error {
	if err := checkColumns(t); err != nil {
		return err
	}
	format := textformat.Format{Spans: []textformat.Span{{Count: t.Cols}}}
	if p.readFormat(t) == nil {
		format = *p.format
		format.Flags &= textformat.EmptyHeader | textformat.EmptyFooter
	}
	p.plain = true
	p.begin(w, t, &format, Style{})
	if err := rows(p.Rows); err != nil {
		return err
	}
	return p.End()
}

func checkColumns(t *parse.Table) error {
	if t.Cols < 1 || t.Kind == parse.Records && len(t.Fields) != t.Cols {
		return fmt.Errorf("a table of %d columns and %d fields cannot be printed", t.Cols, len(t.Fields))
	}
	return nil
}

func (p *Printer) readFormat(t *parse.Table) error {
	if p.format != nil && p.line == t.Format && p.lineCols == t.Cols {
		return nil
	}
	format, err := textformat.Parse(t.Format, t.Cols)
	if err != nil {
		return &FormatError{err}
	}
	p.format = format
	p.line = strings.Clone(t.Format)
	p.lineCols = t.Cols
	return nil
}

// A FormatError says that a table has no format line that this version can read.
type FormatError struct{ error }

func (p *Printer) begin(w io.Writer, t *parse.Table, format *textformat.Format, style Style) {
	p.w = w
	p.table = t
	p.flags = format.Flags
	p.encoder = encoderFor(format.Flags)
	p.padding = style.padding
	p.speller = speller{
		general:      style.general,
		scale:        style.scale,
		plain:        p.plain,
		decimalComma: format.Flags&textformat.DecimalComma != 0,
		separator:    format.Separator,
	}
	p.planColumns(format, style)
	p.hasEndGap = format.End != textformat.Gap{}

	p.notes = t.Notes
	p.row = 0
	p.started = false
	p.text = p.text[:0]
	if p.flags&(textformat.BOM|textformat.UTF16LE|textformat.UTF16BE) != 0 {
		p.text = append(p.text, "\ufeff"...)
	}
	if t.Header != "" || p.flags&textformat.EmptyHeader != 0 {
		p.addLines(t.Header)
	}
}

func encoderFor(flags textformat.Flags) *encoding.Encoder {
	switch {
	case flags&textformat.UTF16LE != 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder()
	case flags&textformat.UTF16BE != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder()
	case flags&textformat.Latin1 != 0:
		return encoding.ReplaceUnsupported(charmap.ISO8859_1.NewEncoder())
	}
	return nil
}

// Rows prints the next rows, which are whole and laid out as in parse.Table.Data.
func (p *Printer) Rows(rows []byte) error {
	size := p.table.RowSize()
	if size == 0 || len(rows)%size != 0 {
		return fmt.Errorf("%d bytes are no whole rows of %d bytes", len(rows), size)
	}
	for ; len(rows) > 0; rows = rows[size:] {
		hasNote := len(p.notes) > 0 && p.notes[0].Row <= p.row
		if !p.isSimple || p.row == 0 || hasNote || !p.addSimpleRow(rows[:size]) {
			p.addRow(rows[:size])
		}
		if len(p.text) < flushSize {
			continue
		}
		if err := p.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// End prints the footer and writes what is left.
func (p *Printer) End() error {
	for _, note := range p.notes { // Only a damaged table has notes beyond its rows.
		p.addLines(note.Text)
	}
	if p.table.Footer != "" || p.flags&textformat.EmptyFooter != 0 {
		p.addLines(p.table.Footer)
	}
	if p.flags&textformat.Unterminated == 0 {
		p.startLine()
	}
	return p.Flush()
}

// Flush writes all that was printed so far. The last row still lacks its line end.
func (p *Printer) Flush() error {
	text := p.text
	p.text = p.text[:0]
	if p.encoder != nil {
		encoded, err := p.encoder.Bytes(text)
		if err != nil {
			return err
		}
		text = encoded
	}
	_, err := p.w.Write(text)
	return err
}

// startLine ends the line before, if there is one.
func (p *Printer) startLine() {
	if !p.started {
		p.started = true
		return
	}
	if p.flags&(textformat.CR|textformat.CRLF) != 0 {
		p.text = append(p.text, '\r')
	}
	if p.flags&textformat.CR == 0 {
		p.text = append(p.text, '\n')
	}
}

func (p *Printer) addLines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.startLine()
		p.text = append(p.text, line...)
	}
}

// addNotes adds the lines that stand before the next row, and returns the
// comment that ends that row.
func (p *Printer) addNotes() (comment string) {
	for len(p.notes) > 0 && p.notes[0].Row <= p.row {
		note := &p.notes[0]
		if note.Trailing {
			comment = note.Text
		} else {
			p.addLines(note.Text)
		}
		p.notes = p.notes[1:]
	}
	return comment
}
