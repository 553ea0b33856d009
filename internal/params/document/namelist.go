package document

import (
	"errors"
	"fmt"
	"strings"
)

// namelistToken matches blanks and comments, and then a key with its equals
// sign, a quoted text, the end of a group, or any other value.
var namelistToken = expression(`^(?:[\s,;]|!.*\n)*(?:` +
	`(\pL(?:[\w%]|\([\d\s,:+-]*\))*)\s*=|` +
	`('(?:[^']|'')*'|"(?:[^"]|"")*")|` +
	`(/|(?i:[&$]end)\b|\$)|` +
	`(\([^)]*\)|[^\s,;!/=&$'"]+))`)

// readNamelists reads each group from &name to /, and passes over what stands
// between them, as Fortran does. A key is the group's name, a dot, and the variable.
func readNamelists(text []byte) (*node, error) {
	root := &node{form: mapping}
	for done := 0; ; {
		found := namelistStart().FindIndex(text[done:])
		if found == nil {
			break
		}
		name := strings.TrimSpace(string(text[done+found[0] : done+found[1]]))[1:]
		done += found[1]
		group, length, err := readGroup(text[done:])
		done += length
		if err != nil {
			return nil, atLine(text[:done], fmt.Errorf("in &%s: %w", name, err))
		}
		if len(group.keys) > 0 {
			root.add(name, group)
		}
	}
	if len(root.keys) == 0 && !hasNamelist(text) {
		return nil, errors.New("no line starts with &name")
	}
	return root, nil
}

// readGroup reads the variables after a group's name, and returns how much of the text that took.
func readGroup(text []byte) (group *node, length int, err error) {
	group = &node{form: mapping}
	var values *node // of the latest variable
	for {
		token := namelistToken().FindSubmatch(text[length:])
		if token == nil {
			return nil, length, errors.New("a quotation mark or the group is not closed")
		}
		length += len(token[0])
		key, inQuotes, end, other := string(token[1]), string(token[2]), token[3], string(token[4])
		switch {
		case end != nil:
			unwrapSingleValues(group)
			return group, length, nil
		case key != "":
			values = &node{form: list}
			group.add(strings.ReplaceAll(strings.ReplaceAll(key, " ", ""), "%", "."), values)
		case values == nil:
			return nil, length, errors.New("a value has no variable")
		case inQuotes != "":
			mark := inQuotes[:1]
			inner := strings.ReplaceAll(inQuotes[1:len(inQuotes)-1], mark+mark, mark)
			values.children = append(values.children, &node{form: quoted, text: strings.TrimRight(inner, " ")})
		default:
			values.children = append(values.children, &node{form: word, text: plainLogical(other)})
		}
	}
}

// unwrapSingleValues makes a list of one value that value.
func unwrapSingleValues(group *node) {
	for i, values := range group.children {
		if len(values.children) == 1 {
			group.children[i] = values.children[0]
		}
	}
}

// plainLogical spells Fortran's truth values like those of the other formats.
func plainLogical(value string) string {
	switch strings.ToLower(value) {
	case ".true.", ".t.", "t":
		return "true"
	case ".false.", ".f.", "f":
		return "false"
	}
	return value
}
