package message

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/flagname"
)

// A Remedy is a flag that may settle a refusal. Package parse tries it before it names it.
type Remedy struct {
	// Words is the advice, with "%s" for the flags. Remedies with the same words are alternatives.
	Words string
	Flag  flagname.Flag
	// Values holds one value for each time that the flag is to be given.
	Values []string
}

// TakeAsItIs is the remedy for a text that is cut short.
var TakeAsItIs = Remedy{Words: "%s takes it as it is", Flag: flagname.AcceptShort}

// NewRemedy returns a remedy whose flag is given once.
func NewRemedy(words string, flag flagname.Flag, value string) Remedy {
	return Remedy{words, flag, []string{value}}
}

// MakeMissing returns the remedy that makes NaN of a field.
func MakeMissing(text []byte) Remedy {
	return NewRemedy("if it stands for no value, %s makes it NaN", flagname.Missing, string(text))
}

// SkipLines returns the remedy that makes header of so many lines.
func SkipLines(lines int) Remedy {
	return NewRemedy("if the table starts at line "+strconv.Itoa(lines+1)+", use %s", flagname.SkipRows, strconv.Itoa(lines))
}

// With adds remedies to r, but for those that cannot be typed, and returns it.
func (r *Refusal) With(remedies ...Remedy) *Refusal {
	for _, remedy := range remedies {
		if remedy.canBeTyped() {
			r.Remedies = append(r.Remedies, remedy)
		}
	}
	return r
}

func (r Remedy) canBeTyped() bool {
	const longest = 200
	for _, value := range r.Values {
		if len(value) > longest || !utf8.ValidString(value) || strings.ContainsFunc(value, func(c rune) bool { return !strconv.IsPrint(c) }) {
			return false
		}
	}
	return true
}

// Typed returns the flags as they are typed in a shell.
func (r Remedy) Typed() string {
	if len(r.Values) == 0 {
		return r.Flag.String()
	}
	words := make([]string, 0, 2*len(r.Values))
	for _, value := range r.Values {
		words = append(words, r.Flag.String(), shellWord(value))
	}
	return strings.Join(words, " ")
}

func shellWord(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.,:/+-@%"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Advice returns the words of r, with flags in their place.
func (r Remedy) Advice(flags string) string { return strings.Replace(r.Words, "%s", flags, 1) }
