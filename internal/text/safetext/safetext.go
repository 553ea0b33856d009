// Package safetext keeps text from users' files from acting on a terminal or a spreadsheet.
package safetext

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line returns s with every character that does not print, and every byte that
// is not UTF-8, written as an escape such as \n or \x1b.
func Line(s string) string {
	if !strings.ContainsFunc(s, isSuspect) {
		return s
	}
	var b strings.Builder
	for s != "" {
		c, n := utf8.DecodeRuneInString(s)
		if isSuspect(c) {
			quoted := strconv.Quote(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

func isSuspect(c rune) bool {
	return (c < ' ' || c > '~') && (c == utf8.RuneError || !unicode.IsGraphic(c))
}

// Terminal returns a writer that escapes as Line does, but for tabs and line ends.
func Terminal(w io.Writer) io.Writer { return terminal{w} }

type terminal struct{ w io.Writer }

var printing = regexp.MustCompile(`[^\t\r\n]+`)

func (t terminal) Write(p []byte) (int, error) {
	if _, err := io.WriteString(t.w, printing.ReplaceAllStringFunc(string(p), Line)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Cell returns s for a CSV file: as Line does, and after an apostrophe if a
// spreadsheet would take it for a formula.
func Cell(s string) string {
	s = Line(s)
	if t := strings.TrimLeft(s, " "); t != "" && strings.ContainsAny(t[:1], "=+-@") {
		return "'" + s
	}
	return s
}

// AppendJSON appends s as a JSON string. Unlike encoding/json it escapes all
// that does not print, and a byte that is not UTF-8 becomes the lone surrogate
// by which Python and h5py know it.
func AppendJSON(b []byte, s string) []byte {
	b = append(b, '"')
	for s != "" {
		c, n := utf8.DecodeRuneInString(s)
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', byte(c))
		case !isSuspect(c):
			b = append(b, s[:n]...)
		case c == utf8.RuneError && n == 1:
			b = fmt.Appendf(b, `\udc%02x`, s[0])
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
		s = s[n:]
	}
	return append(b, '"')
}
