package schema

import (
	"fmt"
	"strings"
	"unique"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
)

// The attribute collect_params holds the parameter lists as they were given. A
// line stands before each file, with the number of its list, its size, a
// checksum of path and text, and the path from the collection's folder.
const listHeading = "# list=%d size=%d xxh3=%x path=%q\n"

var errLists = h5.Damagef("its %s do not match their checksums (edit %v stores a list anew)", attrLists, flagname.Params)

// sharedText is a string of which there is one copy in memory. A thousand shards may have the same list.
type sharedText struct{ handle unique.Handle[string] }

func share(text string) sharedText { return sharedText{unique.Make(text)} }

func (t sharedText) String() string {
	if t == (sharedText{}) {
		return ""
	}
	return t.handle.Value()
}

// formatLists returns the attribute for the collection at path.
func formatLists(path string, lists []params.Batch) string {
	var text strings.Builder
	for i, list := range lists {
		for _, file := range list {
			relative := PathFrom(path, file.Path)
			fmt.Fprintf(&text, listHeading, i+1, len(file.Text), listSum(relative, file.Text), relative)
			text.Grow(len(file.Text) + 1)
			text.Write(file.Text)
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func listSum(path string, text []byte) uint64 { return xxh3.HashSeed(text, xxh3.HashString(path)) }

// parseLists is the opposite of formatLists.
func parseLists(path, text string) (lists []params.Batch, err error) {
	for text != "" {
		heading, rest, _ := strings.Cut(text, "\n")
		var number, size int
		var sum uint64
		var relative string
		_, err := fmt.Sscanf(heading+"\n", listHeading, &number, &size, &sum, &relative)
		if err != nil || size < 0 || size >= len(rest) {
			return nil, errLists
		}
		file := params.ListFile{Path: PathBeside(path, relative), Text: []byte(rest[:size])}
		if number == len(lists)+1 {
			lists = append(lists, nil)
		}
		if number == 0 || number != len(lists) || sum != listSum(relative, file.Text) {
			return nil, errLists
		}
		lists[number-1] = append(lists[number-1], file)
		text = rest[size+1:]
	}
	return lists, nil
}

// SetLists replaces the parameter lists of the file at path.
func (r *Root) SetLists(path string, lists []params.Batch) { r.lists = share(formatLists(path, lists)) }

// CheckLists fails if the parameter lists do not match their checksums.
func (r Root) CheckLists() error {
	_, err := parseLists("", r.lists.String())
	return err
}

// HasLists reports whether the file stores a parameter list.
func (r Root) HasLists() bool { return r.lists.String() != "" }

// Lists returns the parameter lists that the file at path stores, the latest last.
func (r Root) Lists(path string) ([]params.Batch, error) {
	lists, err := parseLists(path, r.lists.String())
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return lists, nil
}

// Naming returns what the options, with these lists, say about parameters.
func (o Options) Naming(lists []params.Batch) params.Naming {
	return params.Naming{Pattern: o.Pattern, Lists: lists, Columns: o.ParamNames, Renaming: o.Renamed, Configs: o.Config}
}
