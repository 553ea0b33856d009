package params

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	takenPrefix = "param_"
	maxName     = 128
)

// safeName keeps a parameter clear of the collection's own attributes, and of
// those by which HDF5's dimension scales, netCDF and PyTables steer.
func safeName(name string) string {
	switch name {
	case "filename", "header", "footer", "columns",
		"CLASS", "NAME", "DIMENSION_LIST", "DIMENSION_LABELS", "REFERENCE_LIST",
		"TITLE", "VERSION", "FLAVOR", "FILTERS", "EXTDIM", "NROWS", "PYTABLES_FORMAT_VERSION":
		return takenPrefix + name
	}
	if strings.HasPrefix(name, "source_") || strings.HasPrefix(name, "_") {
		return takenPrefix + name
	}
	return name
}

// CubeName returns the name of a parameter's dataset in the stack layout, where
// the cube and its dimensions take four more names.
func CubeName(name string) string {
	switch name {
	case "data", "run", "row", "column":
		return takenPrefix + name
	}
	return name
}

// TreeName undoes [CubeName].
func TreeName(name string) string {
	if bare := strings.TrimPrefix(name, takenPrefix); CubeName(bare) == name {
		return bare
	}
	return name
}

// StoredNames returns the names under which the parameter that a user calls name may be stored.
func StoredNames(name string) []string {
	inTree := safeName(name)
	if inCube := CubeName(inTree); inCube != inTree {
		return []string{inTree, inCube}
	}
	return []string{inTree}
}

// Lookup returns the parameter that a user calls name, or nil. It also finds
// one that was stored with a prefix because its name was taken.
func Lookup(params []attr.Attr, name string) any {
	for _, stored := range StoredNames(name) {
		if v := attr.Get(params, stored); v != nil {
			return v
		}
	}
	return nil
}

// checkName reports why a name that the user chose cannot name an attribute or a dataset.
func checkName(name string) error {
	switch {
	case strings.Trim(name, ".") == "":
		return fmt.Errorf("%q is not a name", name)
	case len(name) > maxName:
		return fmt.Errorf("the name %.20q… is longer than %d bytes", name, maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.ContainsAny(name, "/="):
		return fmt.Errorf("the name %q holds /, = or an unprintable character", name)
	}
	return nil
}

// isIdentifier is the stricter test for names that are found rather than given.
func isIdentifier(s string) bool {
	for i, c := range s {
		mayFollow := unicode.IsDigit(c) || strings.ContainsRune("_.-", c)
		if !unicode.IsLetter(c) && (i == 0 || !mayFollow) {
			return false
		}
	}
	return s != "" && len(s) <= maxName
}

// param makes a parameter of a key and a value as they were written.
func param(key, value string) attr.Attr { return attr.Attr{Name: safeName(key), Value: Parse(value)} }

// isPositional reports whether a name is one that [positional] gives.
func isPositional(name string) bool {
	return len(name) > 1 && name[0] == 'p' && syntaxOf(name[1:]) == integer
}

// positional names the nth bare value, from 1, after GNU parallel's {1}, {2}, ….
func positional(n int) string {
	const common = "p1p2p3p4p5p6p7p8p9" // these need no allocation
	if n <= 9 {
		return common[2*n-2 : 2*n]
	}
	return "p" + strconv.Itoa(n)
}

// ParseAttr reads the KEY=VALUE of --attr, an attribute for the root group.
func ParseAttr(s string) (attr.Attr, error) {
	name, value, ok := strings.Cut(s, "=")
	if !ok {
		return attr.Attr{}, fmt.Errorf("%q is not of the form KEY=VALUE", s)
	}
	name = strings.TrimSpace(name)
	if err := checkName(name); err != nil {
		return attr.Attr{}, err
	}
	switch name {
	case "format_version", "creator", "history", "collect_options", "collect_merged", "collect_params":
		name = takenPrefix + name
	}
	return param(name, value), nil
}
