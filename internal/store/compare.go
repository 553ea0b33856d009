package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// comparison is how a stored entry compares with a new table.
type comparison struct {
	// difference is what the stored one has instead, such as "other values", or "".
	difference string
	values     uint64 // the checksum of the stored values, as read
	// amendment holds the attributes to set before the stored one has all that the table has.
	amendment []attr.Attr
}

// compare reads the stored values back, since their checksum is no evidence that they are still there.
// isSameFile means that both come from the same bytes of one source, so that their parameters may differ.
func compare(old *schema.Entry, t *encode.Table, isSameFile bool) (c comparison, err error) {
	c.difference = compareShapes(old, t)
	if c.difference != "" {
		return c, nil
	}
	if c.values, c.difference, err = compareValues(old, t); c.difference != "" || err != nil {
		return c, err
	}
	lacks, difference := compareAttrs(old, t, isSameFile)
	c.difference = cmp.Or(difference, compareFiles(old, t))
	if c.difference != "" {
		return c, nil
	}
	if t.Source.Unchecked { // Nothing unchecked is mixed into a good entry.
		if len(lacks) > 0 {
			c.difference = "fewer attributes"
		}
		return c, nil
	}
	if c.amendment, err = amendment(old, t, lacks, c.values); len(c.amendment) > 0 && old.Dataset.Names > 1 {
		c.difference = "fewer attributes, which cannot be added while it has a second name"
	}
	return c, err
}

func compareShapes(old *schema.Entry, t *encode.Table) (difference string) {
	// Another program's 1-D dataset does not say whether it was a row or a column.
	couldBeRow := old.Source == nil && len(old.Shape) == 1 && old.Cols == 1
	sameShape := old.Rows == t.Rows && old.Cols == t.Cols || couldBeRow && t.Rows == 1 && old.Rows == t.Cols
	switch {
	case old.Kind != t.Kind || !old.Dataset.Readable:
		return "other contents"
	case !sameShape && old.Kind == schema.Bytes:
		return fmt.Sprintf("another size (%d bytes)", old.Rows)
	case !sameShape:
		return fmt.Sprintf("another shape (%v)", schema.Shape{Rows: old.Rows, Cols: old.Cols})
	case !sameBytes(old.Type, t.Type) && (!old.Type.IsNumber() || !t.Type.IsNumber()):
		return "other columns"
	}
	return ""
}

// sameBytes reports whether two types differ at most in the names of their fields, which are only guessed.
func sameBytes(a, b element.Type) bool {
	return a.Class == b.Class && a.Size == b.Size &&
		slices.EqualFunc(a.Fields, b.Fields, func(a, b element.Field) bool { return sameBytes(a.Type, b.Type) })
}

func compareValues(old *schema.Entry, t *encode.Table) (sum uint64, difference string, err error) {
	if sameBytes(old.Type, t.Type) {
		sum, err = read.Values(old, func([]byte) error { return nil })
		if sum != t.Source.Values {
			difference = "other values"
		}
		return sum, difference, err
	}

	var converted []byte
	var hash xxh3.Hasher
	exact := true
	sum, err = read.Values(old, func(rows []byte) error {
		if exact {
			converted, exact = cast.Exact(converted[:0], t.Type, old.Type, rows)
			_, _ = hash.Write(converted) // A hash cannot fail.
		}
		return nil
	})
	if !exact || hash.Sum64() != t.Source.Values {
		difference = fmt.Sprintf("other values (stored as %v)", old.Type)
	}
	return sum, difference, err
}

// maxOldColumns is how many names fit in an attribute of the oldest format. The header has them too.
const maxOldColumns = 4000

// compareAttrs returns those attributes of t that old lacks, unless it has another value for one.
func compareAttrs(old *schema.Entry, t *encode.Table, isSameFile bool) (lacks []attr.Attr, difference string) {
	for _, a := range t.AppendContent(nil) {
		has := attr.Get(old.Dataset.Attrs, a.Name)
		switch {
		case has == nil && a.Name == schema.AttrColumns && old.Source == nil && len(t.Columns) > maxOldColumns:
		case has == nil:
			lacks = append(lacks, a)
		case a.Name == schema.AttrColumns && old.Source.HasFile() && t.Source.HasFile():
			// They are only read from the header, which is compared, and a later version may read it better.
		case isSameFile && attr.Get(t.Params, a.Name) != nil:
		case !sameValue(has, a.Value):
			return nil, "another " + a.Name
		}
	}
	if attr.Get(old.Dataset.Attrs, schema.AttrFilename) == nil {
		lacks = schema.AppendText(lacks, schema.AttrFilename, t.Filename)
	}
	return lacks, ""
}

// sameValue allows for a parameter that a cube has widened to text.
func sameValue(stored, value any) bool {
	if _, isOpaque := stored.(attr.Opaque); isOpaque {
		return attr.Equal(stored, value)
	}
	return attr.Equal(stored, value) || schema.CubeText(stored) == schema.CubeText(value)
}

// compareFiles finds what equal values and attributes leave open: whether the
// stored entry can give back the bytes of the new table's source, and still those of its own.
func compareFiles(old *schema.Entry, t *encode.Table) (difference string) {
	switch {
	case !t.Source.HasFile() || t.Source.Rounded:
		return ""
	case old.Source.HasFile() && (old.Source.Link != t.Source.Link || old.Source.Folder != t.Source.Folder):
		return "another type of file"
	case old.Header != "" && t.Header == "":
		return "another " + schema.AttrHeader
	case old.Footer != "" && t.Footer == "":
		return "another " + schema.AttrFooter
	case len(old.Notes) > 0 && len(t.Notes) == 0:
		return "another " + schema.AttrNotes
	case !old.Source.HasFile() || old.Source.Garbled || old.Source.SameFile(t.Source):
		return ""
	}
	return "the same values, from a file that spelled or spaced them otherwise"
}

// amendment returns the attributes to set on old, whose values have the given
// checksum: those that it lacks, and the bookkeeping that follows from them.
func amendment(old *schema.Entry, t *encode.Table, lacks []attr.Attr, values uint64) ([]attr.Attr, error) {
	amended := *old.Dataset
	amended.Attrs = slices.Concat(amended.Attrs, lacks)
	next, err := schema.NewEntry(&amended)
	if err != nil {
		return nil, err
	}
	keepsFile := keepsItsFile(old, t)
	if keepsFile && old.Source.Values == values && old.Source.Text == next.TextSum() {
		return lacks, nil
	}
	if !keepsFile {
		next.Source = new(*t.Source)
		next.Difference = t.Difference
	}
	next.Source.Values = values
	next.Source.Text = next.TextSum()
	next.Rows, next.Cols = t.Rows, t.Cols
	attrs := append(lacks, attr.Attr{Name: schema.AttrInfo, Value: next.FormatInfo()})
	switch next.Difference {
	case old.Difference:
	case "":
		attrs = append(attrs, attr.Attr{Name: schema.AttrDifference})
	default:
		attrs = append(attrs, attr.Attr{Name: schema.AttrDifference, Value: next.Difference})
	}
	return attrs, nil
}

// keepsItsFile reports whether what old says about its file is as good as what t says.
func keepsItsFile(old *schema.Entry, t *encode.Table) bool {
	switch {
	case old.Source == nil || old.Source.Garbled:
		return false
	case !t.Source.HasFile():
		return true
	case !old.Source.HasFile():
		return false
	case !old.Source.SameFile(t.Source):
		return t.Source.Rounded
	case t.Source.Mode != 0 && t.Source.Mode != old.Source.Mode && (t.Source.Exact || !old.Source.Exact):
		return false
	}
	printsAlike := old.Source.Format == t.Source.Format && old.Difference == t.Difference
	return printsAlike || !t.Source.Exact
}

// conflictingParam returns the name of a parameter for which old and t have different values, or "".
func conflictingParam(old *schema.Entry, t *encode.Table) string {
	for _, a := range t.Params {
		if has := attr.Get(old.Params, a.Name); has != nil && !sameValue(has, a.Value) {
			return a.Name
		}
	}
	return ""
}

func lackingParams(old *schema.Entry, t *encode.Table) []attr.Attr {
	return slices.DeleteFunc(slices.Clone(t.Params), func(a attr.Attr) bool { return attr.Get(old.Dataset.Attrs, a.Name) != nil })
}

// newerStamp returns the attribute that gives a stored entry the mode and time
// which its file has now, or nil. Only a file that is to come back as it was has a mode.
func newerStamp(old *schema.Entry, t *encode.Table, isCopy bool) []attr.Attr {
	was, is := old.Source, t.Source
	if is.Mode == 0 || is.Unchecked {
		return nil
	}
	next := *old
	next.Source = new(*was)
	next.Source.Mode = is.Mode
	// A folder's time changes when a job deletes from it, and another collection may be the older.
	if keepsTime := was.Mode != 0 && (is.Folder || isCopy && is.Modified < was.Modified); !keepsTime {
		next.Source.Modified = is.Modified
	}
	if next.Source.Mode == was.Mode && next.Source.Modified == was.Modified {
		return nil
	}
	return []attr.Attr{{Name: schema.AttrInfo, Value: next.FormatInfo()}}
}
