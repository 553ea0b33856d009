package parse

import (
	"bytes"
	"strings"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A Line is a line of a text that [Cells] has cut. Its strings are UTF-8.
type Line struct {
	Number int    // from 1
	Text   string // without its end
	End    string
	// Cells are its fields as they are written, less their quotes and the blanks
	// around them. A comment has those after its mark.
	Cells     []string
	Separator byte // by which it was cut; a space stands for any blanks
	IsComment bool
}

// sampledLines is how many lines have a say in the separator of a text.
const sampledLines = 50

// Cells cuts each line that is not blank as the rows of a table are cut, and
// converts nothing. It is for a text such as a list of parameters, whose columns
// need not hold numbers. Only # starts a comment. A spreadsheet's first line
// "sep=;" names the separator, and has no cells.
func Cells(text []byte) ([]Line, error) {
	var p pass
	if err := p.open(&Options{Comments: []string{"#"}}, input{text: text}); err != nil {
		return nil, err
	}
	defer p.close()
	separator := p.usualSeparator()

	all := make([]Line, 0, bytes.Count(text, []byte("\n"))+1)
	for line, ok := p.in.Next(); ok; line, ok = p.in.Next() {
		if err := p.in.CheckText(line); err != nil {
			return nil, plainError(err)
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		cut, err := p.cutLine(line, separator)
		if err != nil {
			return nil, err
		}
		all = append(all, cut)
	}
	return all, plainError(p.in.Err)
}

// plainError leaves out the remedies, which are for tables.
func plainError(err error) error {
	if refusal, is := err.(*message.Refusal); is {
		return &Error{Line: refusal.Line, Reason: refusal.Reason}
	}
	return err
}

// namedSeparator returns the separator that a line "sep=;" names, or 0.
func namedSeparator(line []byte) byte {
	rest, isNamed := bytes.CutPrefix(bytes.TrimPrefix(line, []byte(`"`)), []byte("sep="))
	if !isNamed || len(rest) == 0 || len(bytes.Trim(rest[1:], `";,`)) > 0 {
		return 0
	}
	return rest[0]
}

// usualSeparator returns the one that most of the first lines with numbers have.
// Without such lines it goes by the last of them.
func (p *pass) usualSeparator() byte {
	defer p.in.Return(p.in.Bookmark())
	var votes [256]int
	var usual, last byte
	for sampled := 0; sampled < sampledLines; {
		line, ok := p.in.Next()
		if !ok {
			break
		}
		if named := namedSeparator(line); named != 0 {
			return named
		}
		filled := bytes.Trim(line, ";,\t ")
		if p.split.IsAside(filled) {
			continue
		}
		sampled++
		followsSemicolons := last == ';'
		last = firstSeparator(line)
		dialect, census := p.outliner.CutAlone(filled)
		separator := dialect.Separator
		// A line of 1.250,5;1 000 has no plain number between its semicolons, but the lines around it show those.
		if len(p.split.Fields) == 1 && len(filled) < len(line) || followsSemicolons && last == ';' && bytes.IndexByte(filled, ';') > 0 {
			separator = last
		}
		if census.Numbers > 0 {
			votes[separator]++
			if votes[separator] >= votes[usual] {
				usual = separator
			}
		}
	}
	if usual == 0 {
		return last
	}
	return usual
}

func firstSeparator(line []byte) byte {
	for _, separator := range []byte(";\t,") {
		if bytes.IndexByte(line, separator) >= 0 {
			return separator
		}
	}
	return split.Blanks
}

// cutLine cuts at the usual separator, or at the line's own if that leaves it whole.
func (p *pass) cutLine(line []byte, usual byte) (Line, error) {
	text := p.in.AppendUTF8(nil, line)
	cut := Line{Number: p.in.Line, Text: string(text), End: p.in.End, IsComment: p.split.IsAside(text)}
	if namedSeparator(text) != 0 {
		return cut, nil
	}
	content := p.split.Uncomment(text)
	for _, separator := range []byte{usual, firstSeparator(content)} {
		cut.Separator = separator
		p.split.SplitPlainly(content, split.Dialect{Separator: separator, Marks: literal.Point})
		if len(p.split.Fields) > 1 {
			break
		}
	}

	written := cut.Text[len(text)-len(content):]
	cut.Cells = make([]string, len(p.split.Fields))
	for i := range p.split.Fields {
		f := &p.split.Fields[i]
		if p.split.HasOpenQuote(f) && !cut.IsComment {
			return cut, &Error{Line: cut.Number, Reason: "a quotation mark is not closed"}
		}
		cut.Cells[i] = strings.TrimSpace(written[f.Start:f.End])
		if f.Quoted {
			cut.Cells[i] = strings.ReplaceAll(cut.Cells[i], `""`, `"`)
		}
	}
	return cut, nil
}
