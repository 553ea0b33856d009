package rescue

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// HDF5 does not wipe what it removes, so a search also finds tables that were
// replaced or deleted, as sound as ever. This file tells those from the ones
// that have only lost their names.

// An entry is something that a search has found.
type entry struct {
	native.Find
	layer  int    // in a cube, or 0
	newest uint64 // higher for what was written later

	// These are zero unless its attributes can be read.
	derived      string // the name that follows from them; see [schema.Options.NameFor]
	isPiece      bool
	isHardLinked bool // it is a file that may have further names, which only links hold
	sourceSum    uint64
	params       schema.Digest

	// lacksNumber marks a piece whose Name is still that of its source.
	lacksNumber bool
}

// index is what is left of a file's indexes; see [native.Remains].
type index struct {
	groups     map[string]bool
	missing    int
	counted    bool
	hasOptions bool // so that derived names are the right ones
	hasForeign bool // it lists objects that only libhdf5 can read, which may be groups
}

// choose returns the finds that the collection held, under their names, and how many more it is known to have held.
func choose(finds []entry, x index) (chosen []entry, missing int) {
	var unlisted []entry
	isListed := map[uint64]bool{}
	for _, e := range finds {
		if e.Standing == native.Listed {
			chosen = append(chosen, e)
			isListed[e.Address] = true
		}
	}
	for _, e := range finds {
		if !isListed[e.Address] || e.isHardLinked && e.Standing != native.Listed {
			unlisted = append(unlisted, e)
		}
		if e.isHardLinked { // The link that is left need not be that of its first name.
			e.Standing = native.Nameless
			unlisted = append(unlisted, e)
		}
	}

	if x.isWhole(chosen) {
		return chosen, 0
	}
	likely, doubtful := x.sortOut(nameEach(unlisted))
	// A table that was moved looks like one that was removed, so those count while links are unaccounted for.
	if len(likely) < x.missing {
		likely = append(likely, doubtful...)
	}
	found := x.latestVersions(chosen, likely)
	return append(withoutFoundGroups(chosen, found), found...), max(0, x.missing-len(found))
}

// isWhole reports whether nothing but the listed entries can have had a name. One that is lost may have been a group.
func (x index) isWhole(listed []entry) bool {
	return x.counted && x.missing == 0 && !x.hasForeign && !slices.ContainsFunc(listed, func(e entry) bool { return e.Lost })
}

// vouchesFor reports whether the collection held just these entries. Without its link, a table that was removed
// looks like one that counts. And where there are groups, whatever is lost may have been one, with any number of members.
func (x index) vouchesFor(entries []entry) bool {
	isInDoubt := func(e entry) bool { return e.Standing != native.Listed || e.Lost && len(x.groups) > 1 }
	return x.counted && x.missing == 0 && !slices.ContainsFunc(entries, isInDoubt)
}

// folder returns the group that e lies in.
func (e *entry) folder() string {
	if e.lacksNumber {
		return e.Name
	}
	return folderOf(e.Name)
}

// nameEach returns one entry for each file, under its best name, in the order of writing.
// Like sortOut, it uses the memory of its argument.
func nameEach(finds []entry) []entry {
	type file struct {
		address uint64
		derived string
	}
	entries := finds[:0]
	places := map[file]int{}
	for _, e := range finds {
		if further := e.furtherName(); further != "" {
			e.derived = further
		}
		if e.derived != "" {
			e.settleName()
		}
		key := file{e.Address, e.derived}
		switch place, has := places[key]; {
		case e.Name == "":
		case !has:
			places[key] = len(entries)
			entries = append(entries, e)
		case e.Standing < entries[place].Standing:
			entries[place] = e
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.newest, b.newest), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Name, b.Name))
	})
	return entries
}

// furtherName returns the name in the link to a file with hard links, if that starts
// where its first name does, and so lacks no folder. Otherwise it returns "".
func (e *entry) furtherName() string {
	linked := strings.TrimPrefix(e.Name, schema.FilesGroup+"/")
	top, _, _ := strings.Cut(strings.TrimPrefix(e.derived, schema.FilesGroup+"/"), "/")
	if !e.isHardLinked || e.Standing != native.Named || linked == e.Name && !strings.HasPrefix(linked, top+"/") {
		return ""
	}
	return schema.FilesGroup + "/" + linked
}

// settleName joins the name in a link with the derived one. The link may be an
// old one, and may lack its first groups, so it counts only if both end alike.
func (e *entry) settleName() {
	linked, number := e.Name, ""
	if e.isPiece {
		linked, number = path.Split(e.Name)
		linked = strings.TrimSuffix(linked, "/")
	}
	_, err := strconv.Atoi(number)
	agrees := path.Base(linked) == path.Base(e.derived) || e.isPiece && linked == ""
	if e.Standing == native.Nameless || !agrees || e.isPiece && err != nil {
		e.Name = e.derived
		e.Standing = native.Nameless
		e.lacksNumber = e.isPiece
		return
	}
	folders := strings.Split(e.derived, "/")
	if linked != "" {
		folders = folders[:max(0, len(folders)-1-strings.Count(linked, "/"))]
	}
	e.Name = path.Join(path.Join(folders...), linked, number)
}

// sortOut drops what was certainly replaced, and tells the rest by whether the index has room for it.
func (x index) sortOut(entries []entry) (likely, doubtful []entry) {
	likely = entries[:0]
	for _, e := range entries {
		isRuledOut := e.Standing == native.Removed || e.Standing == native.Nameless && x.groups[e.folder()]
		switch {
		case e.Standing == native.Replaced, isRuledOut && e.derived == "":
		case isRuledOut:
			doubtful = append(doubtful, e)
		default:
			likely = append(likely, e)
		}
	}
	return likely, doubtful
}

func folderOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// source returns what all entries of all versions of a source have in common.
func (e *entry) source() string {
	name := e.Name
	if e.isPiece && !e.lacksNumber {
		name = path.Dir(name)
	}
	return strings.TrimPrefix(name, schema.FilesGroup+"/")
}

// isWith reports whether both belong to one version of their source: as its
// pieces, or as a compressed file and a table that is in it.
func (e *entry) isWith(other *entry) bool {
	areAlike := e.isAmongFiles() == other.isAmongFiles()
	return e.derived != "" && e.sourceSum == other.sourceSum && (e.isPiece && other.isPiece || !areAlike)
}

func (e *entry) isAmongFiles() bool { return strings.HasPrefix(e.Name, schema.FilesGroup+"/") }

// latestVersions returns those of the candidates that belong to the current version
// of their source. That is the listed one, or else the one that was written last.
func (x index) latestVersions(listed, candidates []entry) (latest []entry) {
	current := map[string]*entry{}
	for i, e := range candidates {
		if held := current[e.source()]; held == nil || e.newest > held.newest {
			current[e.source()] = &candidates[i]
		}
	}
	isListed := map[string]bool{}
	for i, e := range listed {
		if current[e.source()] != nil {
			current[e.source()] = &listed[i]
			isListed[e.Name] = true
		}
	}
	namesakes := map[string]int{}
	for i, e := range candidates {
		holder := current[e.source()]
		switch {
		case isListed[e.Name] && !e.lacksNumber:
			continue
		case holder == &candidates[i], e.isWith(holder):
		case e.isPiece && holder.Lost: // What is lost is probably their group.
		case !x.hasOptions && !e.isPiece && holder.derived != "" && e.derived != "" && e.params != holder.params:
			// Runs of one file name may have been grouped by a parameter, which only the options would tell.
			namesakes[e.Name]++
			e.Name = fmt.Sprintf("%s.~%d~", e.Name, namesakes[e.Name])
		default:
			continue
		}
		latest = append(latest, e)
	}
	return withoutFoundGroups(latest, latest)
}

// withoutFoundGroups drops the lost entries that turn out to have been groups, since their members were found.
func withoutFoundGroups(entries, found []entry) []entry {
	isGroup := map[string]bool{}
	for _, e := range found {
		for folder := e.folder(); folder != "" && !isGroup[folder]; folder = folderOf(folder) {
			isGroup[folder] = true
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.Lost && isGroup[e.Name] })
}
