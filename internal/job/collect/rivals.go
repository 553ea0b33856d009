package collect

import (
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// This file keeps --replace from costing a table when the same command is run again.

// rivals knows which dataset names the inputs that have not been read and named
// could take. A nil *rivals is for a job that replaces nothing.
type rivals struct {
	flat, grouped bool

	// reach counts those inputs by their key. Each could take any name that has
	// the key at its start, or with groups anywhere. The key "" is in every name.
	reach map[string]int
}

func newRivals(replace bool, reading *intake.Config, found source.Found) *rivals {
	if !replace {
		return nil
	}
	o := reading.Options
	r := &rivals{flat: o.Flat, grouped: len(o.GroupBy) > 0, reach: map[string]int{}}
	for _, in := range found.Inputs {
		r.reach[r.keyOfInput(in)]++
	}
	for _, p := range found.Problems {
		if !p.Empty && !p.Special { // It may be a folder that could not be read.
			r.reach[r.keyOfFolder(source.Clean(p.Path))]++
		}
	}
	return r
}

func (r *rivals) keyOfInput(in source.Input) string {
	if in.Form != source.Bundle {
		return r.keyOfFile(in.Name)
	}
	folder, _ := source.CutBundleExt(in.Name)
	return r.keyOfFolder(folder)
}

func (r *rivals) keyOfFile(name string) string {
	if r.flat || r.grouped {
		return path.Base(name)
	}
	return name
}

func (r *rivals) keyOfFolder(name string) string {
	if r.flat || name == "" {
		return ""
	}
	return r.keyOfFile(name)
}

// resolve notes that an input has been read and named, but for the files at the refused paths.
func (r *rivals) resolve(in source.Input, refused []string) {
	if r == nil {
		return
	}
	own := r.keyOfInput(in)
	r.reach[own]--
	for _, name := range refused {
		if name == "" { // The rest of a cut bundle may hold anything.
			r.reach[own]++
		} else {
			r.reach[r.keyOfFile(name)]++
		}
	}
}

// threaten reports whether the name of one of a source's tables is within the reach of a rival.
func (r *rivals) threaten(w *store.Writer, claims []job.Claim) bool {
	return r != nil && slices.ContainsFunc(claims, func(c job.Claim) bool { return r.couldTake(w.Status(c.Ticket).Name) })
}

func (r *rivals) couldTake(name string) bool {
	if r.reach[""] > 0 {
		return true
	}
	name = strings.TrimPrefix(name, schema.FilesGroup+"/")
	end := 0
	for part := range strings.SplitSeq(name, "/") {
		end += len(part)
		key := name[:end]
		if r.flat || r.grouped {
			key = part
		}
		if r.reach[key] > 0 {
			return true
		}
		end += len("/")
	}
	return false
}

// protector returns the test for [store.Plan.Protects]. A rival that did not even
// exist when a source was deleted cannot be waited for. So a stored table is
// never replaced from another source if the command would take its own too.
func protector(scope *source.Scope) func(stored, table *schema.Entry) bool {
	return func(stored, table *schema.Entry) bool {
		switch {
		case stored.Bundle != "":
			return stored.Bundle != table.Bundle && scope.CoversName(stored.Bundle)
		case stored.Filename == "" || table.Bundle != "":
			return false
		}
		return !scope.IsSame(stored.Filename, table.Filename) && scope.Covers(stored.Filename)
	}
}
