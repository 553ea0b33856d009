//go:build !purego

package vector

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A rowPattern is what stands between the fields of the rows of a block.
type rowPattern struct {
	cols      int
	separator byte // 0 for blanks
	openEnd   bool
	crlf      bool
	gaps      [16]byte
}

// rowPattern reports false if the vector path cannot read rows of this table.
func (b *Reader) rowPattern() (r rowPattern, ok bool) {
	separator := b.Profile.Dialect.Separator
	if b.Profile.RowEnd == "\r" || separator == split.ByWidths || b.Profile.Marks == literal.Comma && !b.Profile.SureComma ||
		!b.Split.NumbersAreValues() {
		return r, false
	}
	r = rowPattern{cols: len(b.Profile.Columns), crlf: b.Profile.RowEnd == "\r\n"}
	r.gaps[' '&15], r.gaps['\t'], r.gaps['\n'] = ' ', '\t', '\n'
	if r.crlf {
		r.gaps['\r'] = '\r'
	}
	if separator != split.Blanks && (separator != '\t' || b.Split.Options.Delimiter != 0) {
		if r.gaps[separator&15] != 0 && separator != '\t' {
			return r, false
		}
		r.separator, r.openEnd, r.gaps[separator&15] = separator, b.Profile.OpenEnd, separator
	}
	for i, role := range b.Profile.Roles {
		if role != split.Numeric || !b.Profile.Columns[i].Traits.FitFloat64() {
			return r, false
		}
	}
	return r, true
}

// margins are the least distances between the ends of some lines and their fields.
type margins struct {
	size                int // of the lines
	toStart, toEnd      int // from the start of a line to the edges of its first field
	fromStart, fromLast int // from the edges of its last field to its end
}

// check returns the count of leading rows that have their separators and line
// ends where they belong.
func (r *rowPattern) check(text []byte, edges []uint16) (rows int, m margins) {
	line, toStart, toEnd, fromStart, fromLast := 0, profile.Far, profile.Far, profile.Far, profile.Far
	for n := 2 * r.cols; len(edges) >= n; edges, rows = edges[n:], rows+1 {
		row := edges[:n]
		start, last := int(row[0]), int(row[n-1])
		if text[line] == '\n' || text[line] == '\r' || r.separator != 0 && !r.separated(text, row) {
			break
		}
		end, next := last, last+1
		if text[end] != '\n' || r.crlf || r.openEnd {
			if end, next = r.lineEnd(text, last); end < 0 {
				break
			}
		}
		toStart, toEnd = min(toStart, start-line), min(toEnd, int(row[1])-line)
		fromStart, fromLast = min(fromStart, end-int(row[n-2])), min(fromLast, end-last)
		line = next
	}
	return rows, margins{line, toStart, toEnd, fromStart, fromLast}
}

func (r *rowPattern) separated(text []byte, row []uint16) bool {
	for i := 1; i < len(row)-1; i += 2 {
		if text[row[i]] != r.separator {
			return false
		}
	}
	return true
}

// lineEnd returns where the line ends whose last field stops at i, and where the
// next one starts; or -1 if something else comes first.
func (r *rowPattern) lineEnd(text []byte, i int) (end, next int) {
	if r.openEnd {
		if text[i] != r.separator {
			return -1, 0
		}
		i++
	}
	for text = text[:min(len(text), math.MaxUint16)]; i < len(text) && (text[i] == ' ' || text[i] == '\t'); {
		i++
	}
	switch {
	case r.crlf && split.HasPrefix(text[i:], "\r\n"):
		return i, i + 2
	case !r.crlf && split.HasPrefix(text[i:], "\n"):
		return i, i + 1
	}
	return -1, 0
}

// hasNoOthers reports whether the rows in text hold only the separators and
// line ends that check found.
func (r *rowPattern) hasNoOthers(text []byte, rows int) bool {
	separators := r.cols - 1
	if r.openEnd {
		separators++
	}
	return bytes.Count(text, []byte{'\n'}) == rows &&
		(!r.crlf || bytes.Count(text, []byte{'\r'}) == rows) &&
		(r.separator == 0 || bytes.Count(text, []byte{r.separator}) == rows*separators)
}
