package render

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// A printer lays out the lines of one table.
type printer struct {
	table    *parse.Table
	format   *textformat.Format
	negative []bool // by column: a value with a minus was seen
	first    []int  // by column: the length of its field in the first row

	// The state of one printing.
	style
	w       io.Writer
	flags   textformat.Flags
	encoder *encoding.Encoder
	notes   []parse.Note
	row     int
	lines   int
	text    []byte // not yet written
	field   []byte
}

func newPrinter(t *parse.Table, f *textformat.Format) *printer {
	return &printer{table: t, format: f, negative: make([]bool, t.Cols), first: make([]int, t.Cols)}
}

func (p *printer) print(w io.Writer, rows Rows, s style) error {
	t := p.table
	p.style, p.w, p.flags, p.notes, p.row, p.lines, p.text = s, w, p.format.Flags, t.Notes, 0, 0, p.text[:0]
	if s.plain {
		p.flags &= textformat.EmptyHeader | textformat.EmptyFooter
	}
	p.chooseEncoding()
	if t.Header != "" || p.flags&textformat.EmptyHeader != 0 {
		p.addLines(t.Header)
	}
	size := t.RowSize()
	err := rows(func(data []byte) error {
		if size == 0 || len(data)%size != 0 {
			return fmt.Errorf("%d bytes are no whole rows of %d bytes", len(data), size)
		}
		for ; len(data) > 0; data = data[size:] {
			if p.addRow(data[:size]); len(p.text) < 64<<10 {
				continue
			}
			if err := p.flush(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, note := range p.notes { // only in a damaged table
		p.addLines(note.Text)
	}
	if t.Footer != "" || p.flags&textformat.EmptyFooter != 0 {
		p.addLines(t.Footer)
	}
	if p.flags&textformat.Unterminated == 0 {
		p.startLine()
	}
	return p.flush()
}

func (p *printer) chooseEncoding() {
	switch p.encoder = nil; {
	case p.flags&textformat.UTF16LE != 0:
		p.encoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder()
	case p.flags&textformat.UTF16BE != 0:
		p.encoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder()
	case p.flags&textformat.Latin1 != 0:
		p.encoder = encoding.ReplaceUnsupported(charmap.ISO8859_1.NewEncoder())
	}
	if p.flags&(textformat.BOM|textformat.UTF16LE|textformat.UTF16BE) != 0 {
		p.text = append(p.text, "\ufeff"...)
	}
}

func (p *printer) flush() (err error) {
	text := p.text
	if p.text = p.text[:0]; p.encoder != nil {
		if text, err = p.encoder.Bytes(text); err != nil {
			return err
		}
	}
	_, err = p.w.Write(text)
	return err
}

// startLine ends the line before, if there is one.
func (p *printer) startLine() {
	if p.lines++; p.lines == 1 {
		return
	}
	if p.flags&(textformat.CR|textformat.CRLF) != 0 {
		p.text = append(p.text, '\r')
	}
	if p.flags&textformat.CR == 0 {
		p.text = append(p.text, '\n')
	}
}

func (p *printer) addLines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.startLine()
		p.text = append(p.text, line...)
	}
}

func (p *printer) addRow(data []byte) {
	comment := ""
	for ; len(p.notes) > 0 && p.notes[0].Row <= p.row; p.notes = p.notes[1:] {
		if note := p.notes[0]; note.Trailing {
			comment = note.Text
		} else {
			p.addLines(note.Text)
		}
	}
	p.startLine()
	col, before, owed := 0, 0, 0
	for i := range p.format.Cells {
		cell := &p.format.Cells[i]
		for range cell.Count {
			field := parse.Field{Kind: p.table.Kind, Size: 8}
			if p.table.Kind == parse.Records {
				field = p.table.Fields[col]
			}
			padding := p.spell(data[:field.Size], field.Kind, cell)
			if p.plain && col > 0 {
				p.text = append(p.text, cmp.Or(p.format.Separator, ' '))
			} else if !p.plain {
				p.addSpaces(owed)
				p.addGap(&cell.Gap, col, before, p.gapWidth(cell, col, before, padding))
			}
			p.text = append(p.text, p.field...)
			if before, owed = len(p.field), padding; p.row == 0 {
				p.first[col] = before
			}
			data, col = data[field.Size:], col+1
		}
	}
	switch end := &p.format.End; {
	case p.plain && comment != "" && comment[0] != ' ' && comment[0] != '\t':
		p.text = append(p.text, ' ')
	case p.plain:
	case comment != "":
		p.text = append(p.text, strings.TrimRight(end.Text, " \t")...)
	default:
		p.addSpaces(owed)
		p.addGap(end, col, before, end.Width(before, 0))
	}
	p.text = append(p.text, comment...)
	p.row++
}

// gapWidth returns the width of the gap before p.field.
func (p *printer) gapWidth(cell *textformat.Cell, col, before, padding int) int {
	width := cell.Gap.Width(before, len(p.field)+padding)
	if bytes.HasPrefix(p.field, []byte("-")) {
		p.negative[col] = true
	} else if p.signSpace && p.negative[col] {
		width = max(width, cell.Gap.Min+1)
	}
	return width
}

// addGap adds the gap before column col. Its spaces go before and after its
// separator as they did in the first row.
func (p *printer) addGap(g *textformat.Gap, col, before, width int) {
	rest := strings.TrimLeft(g.Text, " ")
	separator := strings.TrimRight(rest, " ")
	spaces, left := max(width-len(separator), 0), len(g.Text)-len(rest)
	switch {
	case p.padding == padRight || g.Left == 0 || col == 0:
	case g.Right == 0: // what follows the separator is fixed
		left = max(spaces-len(rest)+len(separator), 0)
	case left > 0 && p.padding == padLeft:
		left = max(left+p.first[col-1]-before, 0)
	case left > 0:
		field := g.Left - g.Min
		left = max(left+max(field-before, 0)-max(field-p.first[col-1], 0), 0)
	}
	left = min(left, spaces)
	p.addSpaces(left)
	p.text = append(p.text, separator...)
	p.addSpaces(spaces - left)
}

func (p *printer) addSpaces(n int) {
	for range n {
		p.text = append(p.text, ' ')
	}
}

// spell sets p.field to a value, and returns the count of blanks that belong after it.
func (p *printer) spell(data []byte, kind parse.Kind, cell *textformat.Cell) (padding int) {
	v, b := &cell.Value, p.field[:0]
	if kind == parse.Text {
		p.field = p.appendText(b, bytes.TrimRight(data, "\x00"), strings.HasSuffix(cell.Gap.Text, `"`))
		return 0
	}
	word := binary.LittleEndian.Uint64(data)
	x, whole := math.Float64frombits(word), p.plain || v.Verb == textformat.Integer
	switch {
	case kind == parse.Int64 && whole:
		b = strconv.AppendInt(b, int64(word), 10)
	case kind == parse.Uint64 && whole:
		b = strconv.AppendUint(b, word, 10)
	case kind == parse.Int64:
		b, padding = p.appendFloat(b, float64(int64(word)), v)
	case kind == parse.Uint64:
		b, padding = p.appendFloat(b, float64(word), v)
	case math.IsNaN(x) || math.IsInf(x, 0):
		p.field = p.appendWord(b, x, v)
		return 0
	case p.plain:
		b = appendShortest(b, x, v.Verb == textformat.Integer)
	default:
		b, padding = p.appendFloat(b, x, v)
	}
	if !p.plain {
		b = decorate(b, v, p.flags&textformat.DecimalComma != 0)
	}
	p.field = b
	return padding
}

func (p *printer) appendWord(b []byte, x float64, v *textformat.Value) []byte {
	which := textformat.WordIndex(x)
	if w := v.Words[which]; w.Seen && !p.plain {
		return append(b, w.Text...)
	}
	return append(b, textformat.WordNames[which]...)
}

// appendText appends a text field, in quotes if it needs them and its gaps have none.
func (p *printer) appendText(b, text []byte, enclosed bool) []byte {
	escaped := bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
	if enclosed && !p.plain {
		return append(b, escaped...)
	}
	quote := bytes.IndexByte(text, cmp.Or(p.format.Separator, ' ')) >= 0 || bytes.HasPrefix(text, []byte(`"`))
	if p.plain {
		quote = quote || len(text) == 0 || text[0] < 'A' || text[0] == '[' || bytes.ContainsAny(text, " \t\v\f,;|)]\"")
	}
	if quote {
		return append(append(append(b, '"'), escaped...), '"')
	}
	return append(b, text...)
}
