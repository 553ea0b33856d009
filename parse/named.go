package parse

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/text/named"
)

// readNamed reads a text of named numbers as a table with these names, or returns nil.
func (p *Parser) readNamed(text []byte) []Block {
	isToldHow := p.Delimiter != "" || p.SkipRows > 0 || len(p.Widths) > 0 || p.Wrap > 0
	if !p.NamedNumbers || isToldHow {
		return nil
	}
	numbers, ok := named.Parse(text)
	if !ok {
		return nil
	}
	if words := numbers.Header + strings.Join(numbers.Names, ""); !utf8.ValidString(words) || strings.Contains(words, "\x00") {
		return nil
	}
	// As plain rows, the values get their types and their format by the rules for all tables.
	var rows bytes.Buffer
	for row := range slices.Chunk(numbers.Values, len(numbers.Names)) {
		rows.WriteString(strings.Join(row, " ") + "\n")
	}
	blocks, err := p.findBlocks(source{text: rows.Bytes()})
	if err != nil || len(blocks) > 1 || blocks[0].Rows != numbers.Rows() || blocks[0].Cols != len(numbers.Names) {
		return nil
	}
	t := blocks[0].Table
	t.Header = numbers.Header
	t.Columns = numbers.Names
	t.Reprints = false
	for i := range t.Fields {
		t.Fields[i].Name = numbers.Names[i]
	}
	return blocks
}
