// Package message holds what the parser tells the user: refusals and warnings.
package message

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

// A Refusal says why a text is not taken as a table. Package parse hands it on
// as its Error.
type Refusal struct {
	Line     int // from 1; 0 means the text as a whole
	Reason   string
	Remedies []Remedy
	// Otherwise is the advice if the first remedy does not work. It names a flag whose value only the user knows.
	Otherwise string
	Damaged   bool // see parse.Error
	IsFinal   bool // no other reading of the text can succeed
	Misfit    Misfit
}

// A Misfit is a word among numbers, or a number among words. The zero value stands for none.
type Misfit struct {
	Line           int
	Column, Fields int // its place in that line, from 0, and the count of fields there
}

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a refusal of line.
func Refuse(line int, reason string) *Refusal { return &Refusal{Line: line, Reason: reason} }

// Refusef returns a refusal of line whose reason is formatted as by fmt.Sprintf.
func Refusef(line int, format string, args ...any) *Refusal {
	return Refuse(line, fmt.Sprintf(format, args...))
}

// Final marks r as a refusal after which the text need not be read in another way, and returns it.
func (r *Refusal) Final() *Refusal {
	r.IsFinal = true
	return r
}

// Quote returns the user's text in quotes, shortened and safe to print.
func Quote(text []byte) string { return string(appendQuoted(nil, text)) }

func appendQuoted(b, text []byte) []byte {
	const limit = 40
	text = bytes.TrimSpace(text)
	end := min(len(text), limit)
	for end < len(text) && end < limit+utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end++
	}
	// A copy would allocate, and AppendQuote does not keep its argument.
	b = strconv.AppendQuote(b, unsafe.String(unsafe.SliceData(text), end))
	if end < len(text) {
		b = append(b[:len(b)-1], `…"`...)
	}
	return b
}
