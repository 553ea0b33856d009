package document

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxMarks bounds the keys and brackets that the libraries for TOML and INI get
// to see. Their time grows with the square of those, and their stack with the depth.
const maxMarks = 10 * MaxValues

func checkMarks(text []byte, marks string) error {
	count := 0
	for i := range len(marks) {
		count += bytes.Count(text, []byte{marks[i]})
	}
	if count > maxMarks {
		return fmt.Errorf("it has more than %d keys and brackets", maxMarks)
	}
	return nil
}

func readTOML(text []byte) (*node, error) {
	if err := checkMarks(text, "=[{"); err != nil {
		return nil, err
	}
	var root map[string]any
	err := toml.Unmarshal(text, &root)
	if err == nil {
		return tomlNode(root, 1)
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	if placed, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := placed.Position()
		return nil, fmt.Errorf("line %d: %s", line, reason)
	}
	return nil, errors.New(reason)
}

func tomlNode(value any, depth int) (*node, error) {
	n := &node{}
	var children []any
	switch value := value.(type) {
	case map[string]any:
		n.keys = slices.Sorted(maps.Keys(value))
		for _, key := range n.keys {
			children = append(children, value[key])
		}
	case []any:
		n.form = list
		children = value
	default:
		return tomlScalar(value), nil
	}

	if depth > MaxDepth {
		return nil, errDepth
	}
	for _, child := range children {
		converted, err := tomlNode(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, converted)
	}
	return n, nil
}

func tomlScalar(value any) *node {
	switch value := value.(type) {
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if strings.Trim(text, "-0123456789") == "" {
			text += ".0"
		}
		return &node{form: word, text: text}
	case int64, bool:
		return &node{form: word, text: fmt.Sprint(value)}
	}
	return &node{form: quoted, text: fmt.Sprint(value)}
}
