package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view/list"
)

// kinds describes the tables of a summary, kind by kind. The zero value is empty.
type kinds struct {
	all    []*kind // in the order in which they first came
	byName map[string]*kind
}

type kind struct {
	name    string
	tables  int64
	columns params.Summary // their names, or their number
}

// maxKinds bounds the summary of a sweep whose names are all unlike. Further kinds count as one, called *.
const maxKinds = 1000

func (k *kinds) add(table list.Line) {
	name := table.Kind
	if k.byName[name] == nil && len(k.all) >= maxKinds {
		name = "*"
	}
	if k.byName == nil {
		k.byName = map[string]*kind{}
	}
	if k.byName[name] == nil {
		k.byName[name] = &kind{name: name, columns: params.Summary{Limit: maxShown + 1}}
		k.all = append(k.all, k.byName[name])
	}
	k.byName[name].tables++
	k.byName[name].columns.Add(cmp.Or(strings.Join(table.Columns, " "), fmt.Sprintf("%d without names", table.Cols)))
}

func (k *kinds) commonestFirst() []*kind {
	return slices.SortedStableFunc(slices.Values(k.all), func(a, b *kind) int { return cmp.Compare(b.tables, a.tables) })
}

func (k *kinds) text() string {
	if len(k.all) == 0 {
		return ""
	}
	text := []byte("\nkind\ttables\tcolumns\n")
	for i, each := range k.commonestFirst() {
		if i == maxShown {
			return fmt.Sprintf("%sand %s more\n", text, humanize.Comma(int64(len(k.all)-i)))
		}
		columns := commonestText(&each.columns)
		if each.columns.IsConstant() {
			columns = attr.Format(each.columns.Min)
		}
		text = fmt.Appendf(text, "%s\t%s\t%s\n", safetext.Line(each.name), humanize.Comma(each.tables), safetext.Line(columns))
	}
	return string(text)
}

func (k *kinds) json() (members []attr.Attr) {
	for _, each := range k.commonestFirst() {
		members = append(members, attr.Attr{Name: each.name, Value: []attr.Attr{
			{Name: "tables", Value: each.tables},
			{Name: "columns", Value: countsJSON(&each.columns)},
		}})
	}
	return members
}
