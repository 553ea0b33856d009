package parse

import (
	"bytes"
	"cmp"
	"unicode"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
)

// noteCost is what each line inside or below the table counts towards
// lines.MaxKept, besides its text.
const noteCost = 16

// keptText holds the text that is no part of a row, as UTF-8.
type keptText struct {
	in *lines.Reader

	header      []byte // its lines are joined by "\n"
	headerLines int
	notes       []Note // and then the lines of the footer
	size        int

	// The lines that an outline has doubts about get their warnings as they are read.
	doubts   []outline.Doubt
	warnings *message.Warnings

	headerSet map[string]bool // the header's lines, once a line below it has been looked up

	texts   intern.Pool
	scratch []byte
}

func (k *keptText) reset(in *lines.Reader) {
	k.in = in
	k.header = k.header[:0]
	k.headerLines = 0
	k.notes = k.notes[:0]
	k.size = 0
	k.doubts = nil
	k.headerSet = nil
}

// doubt asks for warnings about some of the lines that are still to come.
func (k *keptText) doubt(doubts []outline.Doubt, warnings *message.Warnings) {
	k.doubts = doubts
	k.warnings = warnings
}

// next returns the next line of the header or the footer.
func (k *keptText) next() ([]byte, bool) {
	line, ok := k.in.Next()
	for _, d := range k.doubts {
		if ok && d.Line == k.in.Line {
			k.warnings.Add(d.Kind, d.Line, line)
		}
	}
	return line, ok
}

// readFooter keeps all further lines, below a table of so many rows.
func (k *keptText) readFooter(rows int) error {
	for {
		line, ok := k.next()
		if !ok {
			return k.in.Err
		}
		if err := k.addNote(line, rows, false); err != nil {
			return err
		}
	}
}

// isInHeader reports whether the header has a line like this one.
func (k *keptText) isInHeader(line []byte) bool {
	if k.headerSet == nil {
		k.headerSet = map[string]bool{}
		for known := range bytes.SplitSeq(k.header, []byte("\n")) {
			k.headerSet[essence(known)] = true
		}
	}
	k.scratch = k.in.AppendUTF8(k.scratch[:0], line)
	return k.headerSet[essence(k.scratch)]
}

// essence returns line in lower case, without blanks, and without the byte
// order mark that each of several joined files may start with.
func essence(line []byte) string {
	return string(bytes.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, line))
}

// readHeader keeps the lines from the reader's position down to lastLine.
func (k *keptText) readHeader(lastLine int) error {
	for k.in.Line < lastLine && len(k.header) <= lines.MaxKept {
		line, ok := k.next()
		if !ok {
			return cmp.Or(k.in.Err, changed(k.in.Line))
		}
		if err := k.in.CheckText(line); err != nil {
			return err
		}
		if k.headerLines > 0 {
			k.header = append(k.header, '\n')
		}
		k.header = k.in.AppendUTF8(k.header, line)
		k.headerLines++
	}
	return k.count(len(k.header))
}

// addNote keeps a line that stands before row, or the trailing comment of that row.
func (k *keptText) addNote(text []byte, row int, trailing bool) error {
	if err := k.in.CheckText(text); err != nil {
		return err
	}
	if err := k.count(len(text) + noteCost); err != nil {
		return err
	}
	k.scratch = k.in.AppendUTF8(k.scratch[:0], text)
	k.notes = append(k.notes, Note{row, trailing, k.texts.String(k.scratch)})
	return nil
}

// AddComment implements vector.Comments.
func (k *keptText) AddComment(row int, text []byte) error { return k.addNote(text, row, true) }

func (k *keptText) count(size int) error {
	k.size += size
	if k.size > lines.MaxKept {
		return lines.TooMuchText(k.in.Line)
	}
	return nil
}

// describe sets the header, the notes and the footer of t, whose rows are
// counted. It returns the flags that printing them needs.
func (k *keptText) describe(t *Table) (flags textformat.Flags) {
	inside := len(k.notes)
	for inside > 0 && k.notes[inside-1].Row == t.Rows {
		inside--
	}
	footer := k.notes[inside:]
	t.Header = k.texts.String(k.header)
	t.Notes = orNil(k.notes[:inside])
	t.Footer = k.join(footer)
	if t.Header == "" && k.headerLines > 0 {
		flags |= textformat.EmptyHeader
	}
	if t.Footer == "" && len(footer) > 0 {
		flags |= textformat.EmptyFooter
	}
	return flags
}

func (k *keptText) join(notes []Note) string {
	k.scratch = k.scratch[:0]
	for i, note := range notes {
		if i > 0 {
			k.scratch = append(k.scratch, '\n')
		}
		k.scratch = append(k.scratch, note.Text...)
	}
	return k.texts.String(k.scratch)
}
