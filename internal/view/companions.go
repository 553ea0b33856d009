package view

import (
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// RunFolders are the folders of some runs that were collected whole. A condition may
// be about a table's header, of which the log beside it knows nothing. The zero value is empty.
type RunFolders struct {
	// own has the innermost run's folder of each added table, and around those that are around such a one.
	own, around map[string]bool
}

// Add adds the folder of a table's run, if it has one.
func (f *RunFolders) Add(e *schema.Entry) {
	if e.Kind != schema.Numbers || e.Source == nil || e.Source.Mode == 0 {
		return
	}
	folder := runFolderOf(e.Name)
	if folder == "" {
		return
	}
	if f.own == nil {
		f.own = map[string]bool{}
		f.around = map[string]bool{}
	}
	f.own[folder] = true
	for above := runFolderOf(folder); above != ""; above = runFolderOf(above) {
		f.around[above] = true
	}
}

// has reports whether an entry is in one of the folders, or is among the files that runs share around one.
func (f *RunFolders) has(name string) bool {
	folder := runFolderOf(strings.TrimPrefix(name, schema.FilesGroup+"/"))
	if f.around[folder] {
		return true
	}
	for folder != "" && !f.own[folder] {
		folder = runFolderOf(folder)
	}
	return folder != ""
}

// runFolderOf returns the innermost folder around a name whose own name gives parameters, or "".
func runFolderOf(name string) string {
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if params.FolderHasParams(folder) {
			return folder
		}
	}
	return ""
}

// Companions returns the selection of what is in the folders, and what s has passed over
// only for lack of a parameter. It returns nil if there can be nothing of the kind.
func (s *Selection) Companions(folders *RunFolders) *Selection {
	if len(folders.own) == 0 {
		return nil
	}
	return &Selection{names: s.names, conditions: s.conditions, companionsIn: folders}
}

// isCompanion reports whether e contradicts no condition, and lacks the parameter of some.
func (s *Selection) isCompanion(e *schema.Entry) bool {
	lacksOne := false
	for _, c := range s.conditions {
		value := c.valueIn(e)
		if value != nil && !c.holds(value) {
			return false
		}
		lacksOne = lacksOne || value == nil
	}
	return lacksOne
}

// valueIn returns what the condition is about for an entry, or nil.
func (c *condition) valueIn(e *schema.Entry) any {
	if value := c.lookup(func(name string) any { return attr.Get(e.Params, name) }); value != nil {
		return value
	}
	return extent(e, c.key)
}
