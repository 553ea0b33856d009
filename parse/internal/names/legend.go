package names

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A legend gives each column a line of its own.

// plotLabel matches the commands that label an axis or a curve of a plot.
var plotLabel = regexp.MustCompile(`(?i)^@\s*(?:([xy])axis\s+label|s(\d+)\s+legend|legend\s+string\s+(\d+))\s+"(.*)"\s*$`)

// readPlotLegend fills f.legend from the label of the x axis and those of the
// curves, and reports whether they name just so many columns. The label of the
// y axis serves for a single curve.
func (f *Finder) readPlotLegend(header []byte, cols int) bool {
	if cols < 2 || !bytes.Contains(header, []byte("axis")) {
		return false
	}
	f.legend = slices.Grow(f.legend[:0], cols)[:cols]
	clear(f.legend)
	var yLabel []byte
	for line := range bytes.Lines(header) {
		if !split.HasPrefix(line, "@") || !bytes.Contains(line, []byte(`"`)) {
			continue
		}
		match := plotLabel.FindSubmatch(line)
		if match == nil {
			continue
		}
		axis, label := match[1], match[4]
		curve, _ := strconv.Atoi(string(match[2]) + string(match[3]))
		switch {
		case literal.IsAnyOf(axis, "x"):
			f.legend[0] = label
		case literal.IsAnyOf(axis, "y"):
			yLabel = label
		case curve >= cols-1:
			return false
		default:
			f.legend[curve+1] = label
		}
	}
	if cols == 2 && len(f.legend[1]) == 0 {
		f.legend[1] = yLabel
	}
	return !slices.ContainsFunc(f.legend, func(name []byte) bool { return len(name) == 0 })
}

// readNumberedLegend fills f.legend from lines such as "# 2: x" whose numbers
// count up from 0 or 1, and reports whether they name just so many columns.
// It returns the header below those lines, or else all of it.
func (f *Finder) readNumberedLegend(header []byte, cols int) (below []byte, found bool) {
	f.legend = f.legend[:0]
	next := 0
	rest := header
	for line := range bytes.Lines(header) {
		rest = rest[len(line):]
		number, text, ok := cutNumber(bytes.TrimSpace(f.Split.Uncomment(line)))
		switch {
		case !ok:
			continue
		case number == next && len(f.legend) > 0:
			f.legend = append(f.legend, text)
		case number <= 1:
			f.legend = append(f.legend[:0], text)
		default:
			f.legend = f.legend[:0]
		}
		next = number + 1
		below = rest
	}
	if cols < 2 || len(f.legend) != cols {
		return header, false
	}
	f.dropDescriptions()
	return below, true
}

// cutNumber cuts a line like "2 x", "[2] x", "2) x" or "Column 2: x" into its number and its text.
func cutNumber(line []byte) (number int, text []byte, ok bool) {
	for _, label := range [...]string{"column", "col.", "col", "field"} {
		if len(line) > len(label) && literal.IsAnyOf(line[:len(label)], label) {
			line = line[len(label):]
			break
		}
	}
	line = bytes.TrimLeft(line, " \t#[($")
	digits := 0
	for ; digits < min(len(line), 7) && literal.IsDigit(line[digits]); digits++ {
		number = 10*number + int(line[digits]-'0')
	}
	text = bytes.TrimLeft(line[digits:], " \t]).:=->")
	text = bytes.TrimPrefix(text, []byte("is "))
	isApart := len(text) < len(line)-digits
	return number, text, digits > 0 && isApart && len(text) > 0 && !literal.IsDigit(text[0])
}

// dropDescriptions leaves of each line of the legend only the name that starts it.
func (f *Finder) dropDescriptions() {
	firstWord := func(text []byte) []byte {
		if end := bytes.IndexAny(text, " \t"); end >= 0 {
			return text[:end]
		}
		return text
	}
	startWithSymbols := !slices.ContainsFunc(f.legend, func(text []byte) bool {
		word := firstWord(text)
		return !isCapitals(word) && !bytes.Contains(word, []byte("_"))
	})
	for i, text := range f.legend {
		if startWithSymbols {
			text = firstWord(text)
		}
		for _, mark := range [...]string{"  ", "\t", " - ", " -- ", ": ", " = "} {
			text, _, _ = bytes.Cut(text, []byte(mark))
		}
		f.legend[i] = bytes.TrimRight(text, " :,;")
	}
}
