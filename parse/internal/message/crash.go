package message

import (
	"bytes"
	"strconv"
)

// A phraseSet finds its phrases in one pass over a line, since every line of a log is searched.
type phraseSet struct {
	phrases []string
	starts  [1 << 16 / 64]uint64 // a bit for the first two bytes of each
}

func newPhraseSet(phrases ...string) *phraseSet {
	s := &phraseSet{phrases: phrases}
	for _, phrase := range phrases {
		pair := uint16(phrase[0])<<8 | uint16(phrase[1])
		s.starts[pair/64] |= 1 << (pair % 64)
	}
	return s
}

// find returns a phrase that line holds and the text after it, or "".
func (s *phraseSet) find(line []byte) (phrase string, rest []byte) {
	var pair uint16
	for i, c := range line {
		pair = pair<<8 | uint16(c)
		if s.starts[pair/64]>>(pair%64)&1 == 0 {
			continue
		}
		text := line[i-1:]
		for _, phrase := range s.phrases {
			if phrase[0] == text[0] && len(text) >= len(phrase) && string(text[:len(phrase)]) == phrase {
				return phrase, text[len(phrase):]
			}
		}
	}
	return "", nil
}

var (
	crashPhrases = newPhraseSet(
		"gmentation fault", "core dumped", "Traceback", "Killed", "Aborted", "MPI_ABORT", "FATAL", "Fatal error", "rror:", "ERROR",
		"rror termination", "slurmstepd", "forrtl:", "received signal", "Bus error", "Floating point exception",
	)
	complaints = newPhraseSet("WARN", "Warn", "warn", "failed", "Failed", "FAILED", "annot ", "xception", "CANCELLED")
)

// IsCrash reports whether line reads like the last words of a program.
func IsCrash(line []byte) bool {
	line = bytes.TrimLeft(line, " \t*")
	for rest := line; ; {
		var phrase string
		switch phrase, rest = crashPhrases.find(rest); phrase {
		case "":
			return false
		case "ERROR":
			// A heading such as "STEP  ERROR" is no message.
			after, hasColon := bytes.CutPrefix(rest, []byte(":"))
			isFirst := len(line) == len(phrase)+len(rest)
			if (hasColon || isFirst) && !isMeasure(after) {
				return true
			}
		case "rror:":
			if !isMeasure(rest) {
				return true
			}
		default:
			return true
		}
	}
}

// isMeasure reports whether text, which follows the word error, gives the size of
// one, as "1.2e-05" does. Whole numbers other than zero are rather codes or counts.
func isMeasure(text []byte) bool {
	word, _, _ := bytes.Cut(bytes.TrimLeft(text, " \t="), []byte(" "))
	word = bytes.TrimRight(word, ",;%.\t")
	x, err := strconv.ParseFloat(string(word), 64)
	return err == nil && (x == 0 || bytes.ContainsAny(word, ".eE"))
}

// IsComplaint reports whether line reads like an error message or a warning,
// which is never a heading however often it recurs.
func IsComplaint(line []byte) bool {
	phrase, _ := complaints.find(line)
	return phrase != "" || IsCrash(line)
}
