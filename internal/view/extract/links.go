package extract

import (
	"context"
	"path"
)

// hardLinks makes files hard links of each other again, if they were when they were collected.
type hardLinks struct {
	first map[linkKey]string // the path of each file's first name
	// further has the other names. They wait until all first ones are written.
	further []furtherName
	// isWritten says for the path of a first name whether the file's bytes are there.
	isWritten map[string]bool
}

type linkKey struct {
	inode, sum uint64
	modified   int64
}

type furtherName struct {
	placement
	of string
}

// postpones reports whether a file is a further name of an earlier one.
func (h *hardLinks) postpones(at placement) bool {
	s := at.file.Source()
	if s.Inode == 0 || at.path == "" {
		return false
	}
	if h.first == nil {
		h.first = map[linkKey]string{}
		h.isWritten = map[string]bool{}
	}
	key := linkKey{s.Inode, s.Sum, s.Modified}
	if first, isKnown := h.first[key]; isKnown {
		h.further = append(h.further, furtherName{at, first})
		return true
	}
	h.first[key] = at.path
	h.isWritten[at.path] = false
	return false
}

func (h *hardLinks) note(r Result) {
	if _, isFirst := h.isWritten[r.Path]; isFirst {
		h.isWritten[r.Path] = r.Outcome == Exact || r.Outcome == Present
	}
}

// finish makes the links. Where that is not possible, it writes the file.
func (h *hardLinks) finish(ctx context.Context, crew *placers, report func(Result)) error {
	for _, name := range h.further {
		canLink := h.isWritten[name.of] && name.wanted == "" && crew.made.make(crew.root, path.Dir(name.path)) == nil
		if canLink && crew.root.Link(name.of, name.path) == nil {
			report(resultOf(name.file, name.path, Exact))
			continue
		}
		result, err := crew.place(ctx, name.placement)
		if err != nil {
			return err
		}
		report(result)
	}
	return nil
}
