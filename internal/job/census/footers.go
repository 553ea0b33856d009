package census

import (
	"github.com/zeebo/xxh3"
)

// A Footer stands for the text below a table, whatever its numbers and blanks. It is 0 for none.
type Footer uint32

// FooterOf returns the Footer for a text.
func FooterOf(text string) Footer {
	if text == "" {
		return 0
	}
	letters := make([]byte, 0, 256)
	inNumber := false
	for _, c := range []byte(text) {
		isExponent := inNumber && (c == 'e' || c == 'E' || c == 'd' || c == 'D')
		inNumber = '0' <= c && c <= '9' || c == '.'
		if !inNumber && !isExponent && c > ' ' && c != '-' && c != '+' {
			letters = append(letters, c)
		}
	}
	return Footer(xxh3.Hash(letters)) | 1
}

// HasUsualFooter reports whether most tables of its kind end as this one does.
// Then that is what their program prints, and no sign of a crash.
func (n *Norms) HasUsualFooter(id ID) bool {
	t := n.census.table(id)
	own := n.of(t.kind)
	count := own.footers[t.footer]
	return count > 1 && 2*count > own.total
}
