package document

import (
	"bytes"
	"regexp"
	"sync"
)

// This file tells a format from the text, for files whose names do not.

// expression compiles a regular expression at first need, so that the command starts no later for it.
func expression(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const commentLines = `(?:\s*[#;].*\n)*\s*`

var (
	sectionFirst    = expression(`^\x{feff}?` + commentLines + `\[\pL[^\]\n]*\][ \t]*(?:[#;\r\n]|$)`)
	assignmentFirst = expression(`^\x{feff}?` + commentLines + `\pL[^=\n]*=`)
	rowOfNumbers    = expression(`(?m)^[ \t]*[-+.]?\d`)
	namelistStart   = expression(`(?m)^[ \t]*[&$]\pL\w*(?:\s|$)`)
	// The <E> <M> above a table are no tags, so the first must be closed, or have an attribute.
	tagFirst = expression(`^(?:<\?xml|<!--|<!DOCTYPE|<[\w:]+\s+[\w:]+\s*=\s*["']|<[\w:]+>(?s:.*?)</)`)
)

func startsWithSection(text []byte) bool    { return sectionFirst().Match(text) }
func startsWithAssignment(text []byte) bool { return assignmentFirst().Match(text) }
func hasRowOfNumbers(text []byte) bool      { return rowOfNumbers().Match(text) }
func hasNamelist(text []byte) bool          { return namelistStart().Match(text) }

func skipBlanks(text []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(text, []byte("\ufeff")), " \t\r\n")
}

// startsLikeJSON is false for a table under one line of JSON, which is its header.
func startsLikeJSON(text []byte) bool {
	rest, isObject := bytes.CutPrefix(skipBlanks(text), []byte("{"))
	if !isObject || !bytes.HasPrefix(skipBlanks(rest), []byte(`"`)) {
		return false
	}
	end := bytes.LastIndexByte(rest, '}')
	return end < 0 || len(skipBlanks(rest[end+1:])) == 0
}

func startsLikeXML(text []byte) bool {
	text = skipBlanks(text)
	return bytes.HasPrefix(text, []byte("<")) && tagFirst().Match(text)
}
