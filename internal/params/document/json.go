package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// textOrNonFinite finds what Python writes for numbers that JSON lacks, outside of texts.
var textOrNonFinite = expression(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

func quoteNonFinite(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return textOrNonFinite().ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == '"' {
			return found
		}
		return fmt.Appendf(nil, "%q", found)
	})
}

func readJSON(text []byte) (*node, error) {
	text = quoteNonFinite(text)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	root, err := nextJSON(decoder, 0)
	if err == nil && len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows its end")
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, atLine(text[:decoder.InputOffset()], err)
	}
	return root, nil
}

// atLine says where an error is, given the text before it.
func atLine(before []byte, err error) error {
	return fmt.Errorf("line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
}

// nextJSON reads one value by its tokens, which keeps the order of the keys and the digits of the numbers.
func nextJSON(decoder *json.Decoder, depth int) (*node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		return restOfJSON(decoder, token, depth+1)
	case string:
		return &node{form: quoted, text: token}, nil
	case nil:
		return &node{form: word, text: "null"}, nil
	}
	return &node{form: word, text: fmt.Sprint(token)}, nil
}

// restOfJSON reads an object or an array after its opening bracket.
func restOfJSON(decoder *json.Decoder, opening json.Delim, depth int) (*node, error) {
	if depth > MaxDepth {
		return nil, errDepth
	}
	n := &node{form: list}
	if opening == '{' {
		n.form = mapping
	}
	for decoder.More() {
		if n.form == mapping {
			key, err := nextJSON(decoder, depth)
			if err != nil {
				return nil, err
			}
			n.keys = append(n.keys, key.text)
		}
		child, err := nextJSON(decoder, depth)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	_, err := decoder.Token()
	return n, err
}
