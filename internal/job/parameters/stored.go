// Package parameters brings package params what it must know of a whole sweep:
// the files that a collection holds, and the configurations in it and on disk.
package parameters

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// PathOf returns the path that gave an entry its parameters.
func PathOf(e *schema.Entry) string {
	if e.Source == nil || e.Filename == "" {
		return source.Clean(e.Name)
	}
	whole := e.Path()
	if !path.IsAbs(e.Filename) || e.Bundle != "" {
		return whole
	}
	// A source that was named from the root counts from the working directory of its job, as its name shows.
	name := strings.TrimPrefix(strings.TrimSuffix(e.Name, "/"+schema.FolderMark), schema.FilesGroup+"/")
	if e.Source.Piece {
		name = path.Dir(name)
	}
	if strings.Contains(name, "/") && strings.HasSuffix("/"+whole, "/"+name) {
		return name
	}
	return source.Namer()(e.Filename)
}

// StoredOf describes an entry for package params. It is false for one whose
// parameters are not this program's to read again.
func StoredOf(e *schema.Entry) (s params.Stored, isOurs bool) {
	s = params.Stored{Path: PathOf(e), Header: e.Header, IsTable: e.Kind == schema.Numbers, Params: e.TreeParams()}
	if e.IsFolder() {
		s.IsFolder = true
		s.Path += "/" + schema.FolderMark
	}
	return s, e.HasSource() && e.Source.HasFile()
}

// orderInHistory finds the names in the orders of an edit, and the fields of its pattern.
var orderInHistory = sync.OnceValue(func() *regexp.Regexp {
	flags := flagname.Set.String() + "|" + flagname.Unset.String() + "|" + flagname.Rename.String()
	return regexp.MustCompile(`(` + flags + `) "?([^=\s"]+)(?:=([^\s"]+))?|\{([^:{}]+)[:}]`)
})

// ByHand returns the parameters that edits have changed, as a collection's history tells.
func ByHand(history []string) params.ByHand {
	hand := params.ByHand{Set: map[string]bool{}, Unset: map[string]bool{}}
	stored := func(typed string) string {
		name, _ := params.ParseName(typed) // The edit has accepted it.
		return name
	}
	for _, line := range history {
		_, orders, isEdit := strings.Cut(schema.WithoutCommand(line), " edited ")
		if !isEdit {
			continue
		}
		for _, found := range orderInHistory().FindAllStringSubmatch(orders, -1) {
			switch flag, name, value, field := found[1], found[2], found[3], found[4]; flag {
			case flagname.Set.String():
				hand.Set[stored(name)] = true
			case flagname.Unset.String():
				hand.Unset[stored(name)] = true
			case flagname.Rename.String():
				hand.Unset[stored(name)] = true
				hand.Set[stored(value)] = true
			default:
				hand.Set[stored(field)] = true
			}
		}
	}
	return hand
}
