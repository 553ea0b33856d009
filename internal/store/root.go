package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// FormatVersion is the version of the files that this program writes.
const FormatVersion = 1

// Cube describes the layers of the stack layout.
type Cube = cube.Layer

// Root is what a file of a collection says about itself.
type Root struct {
	Options *Options // nil if another program wrote the file
	History []string
	Merged  []string    // the parts that were merged into it; see PathFrom
	Attrs   []attr.Attr // that the user asked for, or added by hand
	Cube    *Cube       // nil for a tree

	stored         []attr.Attr // all attributes, as they are
	lists          sharedText  // see formatLists
	creator        string      // "" unless it is a version of this program
	part           int         // the number that it has as a part, or 0
	knowsOfParts   bool        // its writer would have said so if it were a part
	optionsChanged bool        // they do not match their checksum
}

// Layout returns Tree or Stack.
func (r Root) Layout() string {
	if r.Options == nil {
		return Tree
	}
	return r.Options.Layout
}

const (
	attrVersion = "format_version"
	attrCreator = "creator"
	attrHistory = "history"
	attrOptions = "collect_options"
	attrMerged  = "collect_merged"
	attrLists   = "collect_params"
	// otherPrefix moves aside another program's attribute that has one of those names.
	otherPrefix = "original_"
)

var errOptionsChanged = h5.Damagef(`its %s do not match their checksum (if you changed them on purpose, remove their key "xxh3")`, attrOptions)

// parseRoot returns errors that are to follow the name of the file.
func parseRoot(attrs []attr.Attr) (Root, error) {
	if v, ok := attr.Get(attrs, attrVersion).(int64); ok && v > FormatVersion {
		return Root{}, fmt.Errorf("has format_version %d, and this collect-h5 knows only %d; use a newer one", v, FormatVersion)
	}
	r := Root{stored: attrs}
	ours := attr.Get(attrs, attrOptions) != nil
	for i, a := range attrs {
		text, isText := a.Value.(string)
		switch {
		case a.Name == attrOptions:
			if err := r.takeOptions(text); err != nil {
				return Root{}, fmt.Errorf("is damaged: %w", err)
			}
		case a.Name == attrHistory && isText:
			r.History = splitLines(text)
		case a.Name == attrMerged && ours && isText:
			r.Merged = splitLines(text)
		case a.Name == attrLists && ours && strings.HasPrefix(text, "# list="):
			r.lists = share(text)
			attrs[i].Value = r.lists.String()
		case a.Name == attrCreator && ours && strings.HasPrefix(text, "collect-h5"):
			r.creator = text
		case a.Name == attrVersion && ours: // It has been checked above.
		case a.Name == attrHistory || a.Name == attrVersion || a.Name == attrCreator || a.Name == attrLists:
			r.Attrs = append(r.Attrs, attr.Attr{Name: freeName(attrs, a.Name), Value: a.Value})
		default:
			r.Attrs = append(r.Attrs, a)
		}
	}
	return r, nil
}

func (r *Root) takeOptions(text string) error {
	recorded, intact, err := parseOptions(text)
	r.Options = &recorded.Options
	r.part = recorded.Part
	r.knowsOfParts = recorded.Sum != ""
	r.optionsChanged = !intact
	return err
}

// freeName prefixes name until none of attrs has it.
func freeName(attrs []attr.Attr, name string) string {
	for attr.Get(attrs, name) != nil {
		name = otherPrefix + name
	}
	return name
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// allAttrs is the opposite of parseRoot.
func (r Root) allAttrs() []attr.Attr {
	attrs := []attr.Attr{
		{Name: attrVersion, Value: int64(FormatVersion)},
		{Name: attrOptions, Value: formatOptions(*r.Options, r.part)},
		{Name: attrHistory, Value: strings.Join(r.History, "\n")},
	}
	attrs = append(attrs, r.Attrs...)
	attrs = appendText(attrs, attrMerged, strings.Join(r.Merged, "\n"))
	attrs = appendText(attrs, attrLists, r.lists.String())
	return append(attrs, attr.Attr{Name: attrCreator, Value: r.creator})
}

// changedAttrs returns those of attrs that the file does not have as they are.
// The others are left alone, since not all of a user's could be written again.
func (r Root) changedAttrs(attrs []attr.Attr) []attr.Attr {
	return slices.DeleteFunc(slices.Clone(attrs), func(a attr.Attr) bool {
		old := attr.Get(r.stored, a.Name)
		return old != nil && valueSum(old, 0) == valueSum(a.Value, 0)
	})
}

// setAttrs returns attrs with each of changes in place of its namesake. A nil value removes that.
func setAttrs(attrs []attr.Attr, changes ...attr.Attr) []attr.Attr {
	attrs = slices.Clone(attrs)
	for _, change := range changes {
		attrs = slices.DeleteFunc(attrs, func(a attr.Attr) bool { return a.Name == change.Name })
		if change.Value != nil {
			attrs = append(attrs, change)
		}
	}
	return attrs
}
