package document

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxAliased bounds the values that aliases may repeat. Nine short lines can stand for a billion.
const maxAliased = 100_000

var errAliases = fmt.Errorf("its aliases stand for more than %d values", maxAliased)

func readYAML(text []byte) (*node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(root.Content) == 0 {
		return &node{form: mapping}, nil
	}
	return new(yamlReader).convert(root.Content[0], 1)
}

// A yamlReader turns the library's nodes into ours, and follows aliases.
type yamlReader struct {
	inAlias int // how many aliases lead to the current node
	aliased int // nodes that were reached through one
}

func (r *yamlReader) convert(from *yaml.Node, depth int) (*node, error) {
	if r.inAlias > 0 {
		r.aliased++
	}
	switch {
	case r.aliased > maxAliased:
		return nil, errAliases
	case from.Kind == yaml.ScalarNode:
		return yamlScalar(from), nil
	case from.Kind == yaml.AliasNode:
		r.inAlias++
		defer func() { r.inAlias-- }()
		return r.convert(from.Alias, depth)
	case depth > MaxDepth:
		return nil, fmt.Errorf("line %d: %w", from.Line, errDepth)
	}

	children := make([]*node, len(from.Content))
	for i, child := range from.Content {
		var err error
		if children[i], err = r.convert(child, depth+1); err != nil {
			return nil, err
		}
	}
	if from.Kind == yaml.SequenceNode {
		return &node{form: list, children: children}, nil
	}
	return yamlMapping(children), nil
}

// yamlMapping takes keys and values in turn. The key << brings in the other keys of further mappings.
func yamlMapping(pairs []*node) *node {
	n := &node{form: mapping}
	var merged []*node
	for i := 0; i+1 < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		switch {
		case key.text != "<<":
			n.add(key.text, value)
		case value.form == list:
			merged = append(merged, value.children...)
		default:
			merged = append(merged, value)
		}
	}
	if merged == nil {
		return n
	}

	has := map[string]bool{}
	for _, key := range n.keys {
		has[key] = true
	}
	for _, other := range merged {
		for i, key := range other.keys {
			if !has[key] {
				n.add(key, other.children[i])
			}
			has[key] = true
		}
	}
	return n
}

func yamlScalar(from *yaml.Node) *node {
	switch from.ShortTag() {
	case "!!null":
		return &node{form: word, text: "null"}
	case "!!bool":
		return &node{form: word, text: strings.ToLower(from.Value)}
	case "!!int", "!!float":
		return &node{form: word, text: strings.ReplaceAll(from.Value, "_", "")}
	}
	return &node{form: quoted, text: from.Value}
}
