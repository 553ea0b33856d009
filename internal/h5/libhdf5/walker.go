package libhdf5

import "strings"

// A Walker goes through the objects of a file, depth first. It follows only
// hard links, and enters no group twice.
type Walker struct {
	// Skipped, if set, hears of the links that are not followed.
	Skipped func(name string)

	pending []level
	entered map[uint64]bool // by address
}

// level holds the members of a group that are still to visit.
type level struct {
	prefix string
	// members ends each name with a NUL. A million take far less room as one string.
	members string
}

// Enter makes the members of an open group, called name, the next objects, and says how many they are.
func (w *Walker) Enter(group Object, name string) (count int, err error) {
	id, err := group.Identify(".")
	if err != nil {
		return 0, err
	}
	if w.entered[id.Address] {
		w.skip(name)
		return 0, nil
	}
	if w.entered == nil {
		w.entered = map[uint64]bool{}
	}
	w.entered[id.Address] = true

	prefix := ""
	if name != "" {
		prefix = name + "/"
	}
	var members strings.Builder
	err = group.Links(func(member string, hard bool) {
		if !hard {
			w.skip(prefix + member)
			return
		}
		members.WriteString(member + "\x00")
		count++
	})
	w.pending = append(w.pending, level{prefix, members.String()})
	return count, err
}

func (w *Walker) skip(name string) {
	if w.Skipped != nil {
		w.Skipped(name)
	}
}

// Next returns the path of the next object, or "" at the end.
func (w *Walker) Next() string {
	for len(w.pending) > 0 {
		last := &w.pending[len(w.pending)-1]
		if name, rest, found := strings.Cut(last.members, "\x00"); found {
			last.members = rest
			return last.prefix + name
		}
		w.pending = w.pending[:len(w.pending)-1]
	}
	return ""
}
