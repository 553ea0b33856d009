// Package names finds the names of a table's columns in its header.
package names

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/parse/internal/intern"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// How far above the table its names may stand, in lines that are not blank.
const nameLines = 4

// A Table is what the names have to fit.
type Table struct {
	Cols      int
	Separator byte
	RowNames  bool // the first column is text or quoted, as R prints the names of rows
}

// A Finder looks for names. It reuses its buffers from text to text.
type Finder struct {
	Split *split.Splitter // knows the comment marks

	pieces [][]byte // of the line last cut
	names  []string
	texts  intern.Pool
}

// Find returns the names in the line of header that has one per column. That is
// the lowest such line, unless it holds units and there is another. The slice
// is valid until the next call.
func (f *Finder) Find(header []byte, t Table) []string {
	f.names = f.names[:0]
	for seen := 0; len(header) > 0 && seen < nameLines; {
		var line []byte
		header, line = lines.CutLast(header)
		if split.SkipBlanks(line, 0) == len(line) {
			continue
		}
		seen++
		if !f.cutNames(line, t) {
			continue
		}
		if !mostlyUnits(f.pieces) {
			f.keepPieces()
			break
		}
		if len(f.names) == 0 {
			f.keepPieces()
		}
	}
	return f.names
}

func (f *Finder) keepPieces() {
	f.names = f.names[:0]
	for _, name := range f.pieces {
		f.names = append(f.names, f.texts.String(name))
	}
}

// NamesEveryField reports whether the header's last line, cut at separator, has so many names.
func (f *Finder) NamesEveryField(header []byte, separator byte, fields int) bool {
	_, line := lines.CutLast(bytes.TrimRight(header, " \n"))
	f.cutAt(f.Split.Uncomment(line), string(rune(separator)))
	return len(f.pieces) == fields && len(f.pieces[fields-1]) > 0
}

// CountAtCommas returns how many names line has between its commas, or 0 if it holds other things.
func (f *Finder) CountAtCommas(line []byte) int {
	f.cutAt(line, ",")
	if !areNames(f.pieces) {
		return 0
	}
	return len(f.pieces)
}

// cutNames cuts line into f.pieces, and reports whether they can be the names of the columns.
func (f *Finder) cutNames(line []byte, t Table) bool {
	if split.HasPrefix(line, "@") { // a command for xmgrace
		return false
	}
	line = withoutLabel(f.Split.Uncomment(line))
	own := string(rune(t.Separator))
	for _, separator := range [...]string{own, ",", "\t", "  ", " "} {
		worthTrying := separator == own || separator == " " || bytes.Contains(line, []byte(separator))
		if separator[0] == split.ByWidths || !worthTrying {
			continue
		}
		f.cutAt(line, separator)
		f.pieces = tidy(f.pieces, t)
		if len(f.pieces) == t.Cols && areNames(f.pieces) {
			return true
		}
	}
	return false
}

// withoutLabel turns "columns: x y" into "x y".
func withoutLabel(line []byte) []byte {
	label, rest, found := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
	label = bytes.TrimSuffix(label, []byte(":"))
	if found && literal.IsAnyOf(label, "columns", "cols", "fields", "format", "variables") {
		return bytes.TrimPrefix(rest, []byte("="))
	}
	return line
}

// cutAt cuts line into f.pieces at each separator outside quotes. A separator
// made of spaces stands for any run of blanks that holds it.
func (f *Finder) cutAt(line []byte, separator string) {
	const maxPieces = 3 * split.MaxColumns // a name may come with its unit
	f.pieces = f.pieces[:0]
	atBlanks := separator[0] == ' '
	start := 0
	endPiece := func(end int) {
		if piece := bytes.TrimSpace(line[start:end]); len(piece) > 0 || !atBlanks {
			f.pieces = append(f.pieces, piece)
		}
		start = end + 1
	}
	quoted := false
	for i, c := range line {
		if c == '"' {
			quoted = !quoted
		}
		if !quoted && (split.HasPrefix(line[i:], separator) || atBlanks && c == '\t') {
			endPiece(i)
		}
		if len(f.pieces) > maxPieces {
			return
		}
	}
	endPiece(len(line))
}

// tidy removes from names what is no part of a name.
func tidy(names [][]byte, t Table) [][]byte {
	if len(names) == t.Cols+1 && len(names[t.Cols]) == 0 {
		names = names[:t.Cols]
	}
	if len(names) > t.Cols {
		names = joinUnits(names)
	}
	if len(names) == t.Cols-1 && t.Cols > 1 && isQuoted(names[0]) && t.RowNames {
		names = slices.Insert(names, 0, nil) // R's row names have no heading
	}
	for i, name := range names {
		if isQuoted(name) {
			names[i] = name[1 : len(name)-1]
		} else {
			names[i] = withoutOrdinal(name, i+1)
		}
	}
	return names
}

// joinUnits makes one name of "E" and "(eV)". All names are slices of one line.
func joinUnits(names [][]byte) [][]byte {
	joined := names[:1]
	for _, name := range names[1:] {
		last := joined[len(joined)-1]
		if !split.IsBracketed(name) || len(last) == 0 {
			joined = append(joined, name)
			continue
		}
		distance := cap(last) - cap(name)
		joined[len(joined)-1] = last[:distance+len(name)]
	}
	return joined
}

func isQuoted(name []byte) bool { return len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' }

// withoutOrdinal turns "[2]=dt" and "2:dt" into "dt".
func withoutOrdinal(name []byte, ordinal int) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(ordinal), 10)
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(name, []byte("[")), digits)
	for _, mark := range [...]string{"]=", ":"} {
		if found && len(rest) > len(mark) && split.HasPrefix(rest, mark) {
			return rest[len(mark):]
		}
	}
	return name
}

// areNames tells names from rulers, numbers and settings such as "T = 0.5".
func areNames(names [][]byte) bool {
	others := 0
	for i, name := range names {
		isSetting := bytes.IndexByte(name, '=') >= 0 && !bytes.ContainsAny(name, "([")
		isProse := len(bytes.TrimRight(name, ":,")) < len(name)
		isSecondEmpty := i > 0 && len(name) == 0 && len(names[i-1]) == 0
		if isSetting || isProse || isSecondEmpty {
			return false
		}
		isCorner := i == 0 && len(name) == 0
		isRuler := len(bytes.Trim(name, "-_*#+|~")) == 0 && !isCorner
		if isRuler || literal.IsNumber(name, literal.AnyMark) {
			others++
		}
	}
	return 2*others < len(names)
}

var commonUnits = func() map[string]bool {
	units := map[string]bool{}
	for unit := range strings.FieldsSeq("- 1 % s ms us µs ns ps fs min h d yr m km cm mm um µm nm Å kg g mol K C °C " +
		"Pa kPa MPa GPa bar atm J kJ eV keV MeV GeV Ry Ha au a.u. W kW V mV A mA Hz kHz MHz GHz N rad deg") {
		units[unit] = true
	}
	return units
}()

func mostlyUnits(names [][]byte) bool {
	units := 0
	for _, name := range names {
		isCompound := bytes.ContainsAny(name, "/^") && len(name) <= 8
		if len(name) == 0 || split.IsBracketed(name) || isCompound || commonUnits[string(name)] {
			units++
		}
	}
	return 2*units > len(names)
}
