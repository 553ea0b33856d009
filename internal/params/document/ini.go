package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/ini.v1"
)

// readINI reads what Python's configparser does, and keys above the first section.
func readINI(text []byte) (*node, error) {
	// Only sections make it likely that an indented line continues a value.
	return readSections(text, ini.LoadOptions{AllowPythonMultilineValues: startsWithSection(text)})
}

// readLines reads lines of key = value.
func readLines(text []byte) (*node, error) {
	return readSections(text, ini.LoadOptions{KeyValueDelimiters: "="})
}

func readSections(text []byte, options ini.LoadOptions) (*node, error) {
	if err := checkMarks(text, "=:["); err != nil {
		return nil, err
	}
	options.AllowShadows = true
	options.IgnoreContinuation = true // A path may end in a backslash.
	options.IgnoreInlineComment = true
	options.PreserveSurroundedQuote = true
	options.ReaderBufferSize = len(text) + 1
	file, err := ini.LoadSources(options, withoutOtherComments(text))
	if err != nil {
		return nil, placeByQuote(text, err)
	}

	root := &node{form: mapping}
	for _, section := range file.Sections() {
		prefix := section.Name() + "."
		if section.Name() == ini.DefaultSection {
			prefix = ""
		}
		for _, key := range section.Keys() {
			if first, _ := utf8.DecodeRuneInString(key.Name()); !unicode.IsLetter(first) && first != '_' {
				return nil, placeByQuote(text, fmt.Errorf("this is no key: %s", key.Name()))
			}
			for _, value := range valuesOf(key) {
				root.add(prefix+key.Name(), iniValue(value))
			}
		}
	}
	return root, nil
}

// valuesOf returns each value that a key is given.
func valuesOf(key *ini.Key) []string {
	if values := key.ValueWithShadows(); len(values) > 0 {
		return values
	}
	return []string{""}
}

// otherComments finds the lines of comment whose marks the library does not know.
var otherComments = expression(`(?m)^[ \t]*(?:[!%]|//).*`)

func withoutOtherComments(text []byte) []byte { return otherComments().ReplaceAll(text, nil) }

// commentAtEnd finds a comment after a value. A semicolon also ends the statements of C and MATLAB.
var commentAtEnd = expression(`(?m)(?:(?:^|\s)(?:[#!%;]|//)|;(?:\s|$)).*`)

func iniValue(text string) *node {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		inner, rest, isClosed := strings.Cut(text[1:], text[:1])
		if isClosed && strings.TrimSpace(commentAtEnd().ReplaceAllString(rest, "")) == "" {
			return &node{form: quoted, text: inner}
		}
	}
	text = commentAtEnd().ReplaceAllString(text, "")
	if number, rest, _ := strings.Cut(text, ";"); isNumeric(number) && !isNumeric(rest[:min(1, len(rest))]) {
		text = number // GROMACS needs no blank around the mark.
	}
	return &node{form: word, text: strings.Join(strings.Fields(text), " ")}
}

// placeByQuote adds its line to an error that ends with a piece of the text, as those of the library do.
func placeByQuote(text []byte, err error) error {
	reason, quote, _ := strings.Cut(err.Error(), ": ")
	quote = strings.TrimSpace(quote)
	before, _, found := bytes.Cut(text, []byte(quote))
	if quote == "" || !found {
		return errors.New(reason)
	}
	return atLine(before, fmt.Errorf("%s: %.40q", reason, quote))
}
