package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// FormatVersion is the version of the files that this program writes.
const FormatVersion = 1

// Root is what a file of a collection says about itself.
type Root struct {
	Options *Options // nil if another program wrote the file
	History []string
	Merged  []string    // the parts that were merged into it; see PathFrom
	Attrs   []attr.Attr // that the user asked for, or added by hand
	Cube    *Cube       // nil for a tree

	Stored         []attr.Attr // all attributes, as they are
	lists          sharedText  // see formatLists
	Creator        string      // "" unless it is a version of this program
	Part           int         // the number that it has as a part, or 0
	KnowsOfParts   bool        // its writer would have said so if it were a part
	OptionsChanged bool        // they do not match their checksum
	textSums       textSums    // as they are stored
}

// commandMark stands between what a job did and its command, in a line of the history.
const commandMark = "; command: "

// WithCommand adds a job's command, if it has one, to its line of the history.
func WithCommand(line, command string) string {
	if command == "" {
		return line
	}
	return line + commandMark + command
}

// WithoutCommand undoes [WithCommand], so that a user's words are not taken for what the job did.
func WithoutCommand(line string) string {
	line, _, _ = strings.Cut(line, commandMark)
	return line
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

var ErrOptionsChanged = h5.Damagef(`its %s do not match their checksum (if you changed them on purpose, remove their key "xxh3")`, attrOptions)

// ParseRoot returns errors that are to follow the name of the file.
func ParseRoot(attrs []attr.Attr) (Root, error) {
	if v, ok := attr.Get(attrs, attrVersion).(int64); ok && v > FormatVersion {
		return Root{}, fmt.Errorf("has format_version %d, and this collect-h5 knows only %d; use a newer one", v, FormatVersion)
	}
	r := Root{Stored: attrs}
	ours := attr.Get(attrs, attrOptions) != nil
	for i, a := range attrs {
		text, isText := a.Value.(string)
		switch {
		case a.Name == attrOptions:
			if err := r.takeOptions(text); err != nil {
				return Root{}, fmt.Errorf("is damaged: %w", &h5.Damage{Err: err})
			}
		case a.Name == attrHistory && isText:
			r.History = splitLines(text)
		case a.Name == attrMerged && ours && isText:
			r.Merged = splitLines(text)
		case a.Name == attrLists && ours && strings.HasPrefix(text, "# list="):
			r.lists = share(text)
			attrs[i].Value = r.lists.String()
		case a.Name == attrCreator && ours && strings.HasPrefix(text, "collect-h5"):
			r.Creator = text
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
	r.Part = recorded.Part
	r.KnowsOfParts = recorded.Sum != ""
	r.OptionsChanged = !intact
	r.textSums = recorded.Texts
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

// AllAttrs is the opposite of ParseRoot.
func (r Root) AllAttrs() []attr.Attr {
	attrs := []attr.Attr{
		{Name: attrVersion, Value: int64(FormatVersion)},
		{Name: attrHistory, Value: strings.Join(r.History, "\n")},
	}
	attrs = append(attrs, r.Attrs...)
	attrs = AppendText(attrs, attrMerged, strings.Join(r.Merged, "\n"))
	attrs = AppendText(attrs, attrLists, r.lists.String())
	attrs = append(attrs, attr.Attr{Name: attrCreator, Value: r.Creator})
	options := formatOptions(recordedOptions{Options: *r.Options, Part: r.Part, Texts: r.nextTextSums(attrs)})
	return slices.Insert(attrs, 1, attr.Attr{Name: attrOptions, Value: options})
}

// ChangedAttrs returns those of attrs that the file does not have as they are.
// The others are left alone, since not all of a user's could be written again.
func (r Root) ChangedAttrs(attrs []attr.Attr) []attr.Attr {
	return slices.DeleteFunc(slices.Clone(attrs), func(a attr.Attr) bool {
		old := attr.Get(r.Stored, a.Name)
		return old != nil && ValueSum(old, 0) == ValueSum(a.Value, 0)
	})
}

// SetAttrs returns attrs with each of changes in place of its namesake. A nil value removes that.
func SetAttrs(attrs []attr.Attr, changes ...attr.Attr) []attr.Attr {
	attrs = slices.Clone(attrs)
	for _, change := range changes {
		attrs = slices.DeleteFunc(attrs, func(a attr.Attr) bool { return a.Name == change.Name })
		if change.Value != nil {
			attrs = append(attrs, change)
		}
	}
	return attrs
}

// IsRun reports whether an entry of the file is a table with parameters. Among
// another program's datasets, any table is.
func (r Root) IsRun(e *Entry) bool {
	isForeign := r.Options == nil || r.Options.Adopted
	return e.Kind == Numbers && e.Rows*e.Cols > 0 && (e.HasSource() || e.InCube() || isForeign)
}
