package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// A Style settles what a format line leaves open, because finding it out would
// have slowed the parser down. The zero Style is that of printf and of Fortran's
// list-directed output.
type Style struct {
	general general
	scale   scale
	padding padding

	// spaced lists, in ascending order, the columns that have printf's space flag.
	spaced []int
}

// general says who printed the columns whose count of digits varies.
type general uint8

const (
	byPrintf   general = iota
	byPython           // the fewest digits, and 1.0 for 1
	byShortest         // the fewest digits
	byR                // whichever of the two notations is shorter
	byJulia            // as Python, but 1.0e6 for a million
)

// scale says how Fortran's G prints a value that needs an exponent.
type scale uint8

const (
	listDirected scale = iota // 1.23E-05
	scale0                    // 0.123E-04
	scale1                    // 1.234E-05, a digit more than without an exponent
)

// padding says on which side of a separator the spaces go when their count varies.
type padding uint8

const (
	padLeft     padding = iota // the field before the separator is aligned left
	padRight                   // all spaces that vary follow the separator
	padOverflow                // as padLeft, and some values are too long for their field
)

// The words of a Style's text, by value. The default of each kind has none.
var (
	generalWords = []string{"", textformat.Python, textformat.Shortest, "r", textformat.Julia}
	scaleWords   = []string{"", "0P", "1P"}
	paddingWords = []string{"", "pad-right", "pad-overflow"}
)

// spacedPrefix is followed by the number of a column, from 0.
const spacedPrefix = "space"

// String returns words joined by commas, and "" for the zero Style.
func (s Style) String() string {
	words := []string{generalWords[s.general], scaleWords[s.scale], paddingWords[s.padding]}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	for _, column := range s.spaced {
		words = append(words, spacedPrefix+strconv.Itoa(column))
	}
	return strings.Join(words, ",")
}

// ParseStyle is the inverse of [Style.String].
func ParseStyle(text string) (Style, error) {
	var s Style
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		if !s.addWord(word) {
			return Style{}, fmt.Errorf("%.40q is no style of printing", word)
		}
	}
	return s, nil
}

// addWord reports whether it knows the word.
func (s *Style) addWord(word string) bool {
	if i := slices.Index(generalWords, word); i >= 0 {
		s.general = general(i)
		return true
	}
	if i := slices.Index(scaleWords, word); i >= 0 {
		s.scale = scale(i)
		return true
	}
	if i := slices.Index(paddingWords, word); i >= 0 {
		s.padding = padding(i)
		return true
	}
	number, isSpaced := strings.CutPrefix(word, spacedPrefix)
	column, err := strconv.Atoi(number)
	if !isSpaced || err != nil {
		return false
	}
	if n := len(s.spaced); n > 0 && column <= s.spaced[n-1] {
		return false
	}
	s.spaced = append(s.spaced, column)
	return true
}
