package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// A node is a part of a document, in whatever format.
type node struct {
	form     form
	text     string   // of a word or a quoted text
	keys     []string // of a mapping, one for each child
	children []*node
}

type form uint8

const (
	mapping form = iota
	list
	word // a number, true, null, or a text that nothing marks as one
	quoted
)

var (
	errDepth  = fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
	errNoKeys = errors.New("it has no keys")
)

func (n *node) add(key string, child *node) {
	n.keys = append(n.keys, key)
	n.children = append(n.children, child)
}

// flatten returns the values below a mapping. A key that has two different values has none.
func flatten(root *node) Contents {
	f := flattener{places: map[string]int{}, varies: map[string]bool{}}
	f.addMapping("", root)
	f.Values = slices.DeleteFunc(f.Values, func(v Value) bool { return f.varies[v.Key] })
	return f.Contents
}

type flattener struct {
	Contents
	places map[string]int // of the keys among the values
	varies map[string]bool
	size   int // of their texts
}

func (f *flattener) addMapping(prefix string, n *node) {
	for i, child := range n.children {
		if len(prefix)+len(n.keys[i]) > MaxKey {
			f.LeftOut++
			continue
		}
		key := prefix + strings.Map(keyCharacter, n.keys[i])
		if child.form == mapping && len(child.children) > 0 {
			f.addMapping(key+".", child)
		} else {
			f.addValue(key, child)
		}
	}
}

// keyCharacter replaces what cannot stand in the name of a parameter.
func keyCharacter(c rune) rune {
	if c == '/' || c == '=' || unicode.IsControl(c) {
		return '_'
	}
	return c
}

func (f *flattener) addValue(key string, n *node) {
	place, isKnown := f.places[key]
	if !isKnown && len(f.Values) == MaxValues {
		f.LeftOut++
		return
	}
	v := Value{Key: key, Text: n.text, IsText: n.form != word}
	if n.form == list || n.form == mapping {
		v.Text = string(n.appendJSON(nil))
	}
	switch {
	case len(v.Text) > MaxText || f.size+len(v.Text) > MaxTotal || strings.ContainsRune(v.Text, 0) || strings.Trim(key, ".") == "":
		f.LeftOut++
	case !isKnown:
		f.size += len(v.Text)
		f.places[key] = len(f.Values)
		f.Values = append(f.Values, v)
	case f.Values[place] != v:
		f.varies[key] = true
	}
}

// appendJSON stops soon after [MaxText] bytes, since aliases can make a list very long.
func (n *node) appendJSON(b []byte) []byte {
	if n.form == word || n.form == quoted {
		text := n.text[:min(len(n.text), MaxText+1)]
		if n.form == word && (isNumeric(text) || json.Valid([]byte(text))) {
			return append(b, text...)
		}
		return safetext.AppendJSON(b, text)
	}
	brackets := "[]"
	if n.form == mapping {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, child := range n.children {
		if len(b) > MaxText {
			break
		}
		if i > 0 {
			b = append(b, ',')
		}
		if n.form == mapping {
			b = append(safetext.AppendJSON(b, n.keys[i][:min(len(n.keys[i]), MaxText)]), ':')
		}
		b = child.appendJSON(b)
	}
	return append(b, brackets[1])
}

func isNumeric(text string) bool {
	return strings.ContainsAny(text, "0123456789") && strings.Trim(text, "0123456789+-.eEdD") == ""
}
