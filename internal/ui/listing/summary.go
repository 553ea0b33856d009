package listing

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	maxDistinct = 10_000 // values that are remembered of one parameter
	maxShown    = 12
)

// A summary counts runs instead of printing them.
type summary struct {
	out                io.Writer
	json               bool
	runs, files        int64
	unsized            bool  // some source's size is not known
	sources, collected int64 // bytes
	shapes, types      census
	params             []*census
	index              map[string]*census
}

// A census knows the values that one thing takes.
type census struct {
	name     string
	runs     int64
	counts   map[string]*count // by spelling
	more     bool              // there were more than maxDistinct
	min, max any
}

type count struct {
	value any
	runs  int64
}

// NewSummary returns a printer of totals, as text or JSON. size is that of the
// collections in bytes, or 0 if only some of their runs will be added.
func NewSummary(out io.Writer, json bool, size int64) Printer {
	return &summary{out: out, json: json, collected: size, index: map[string]*census{}}
}

func (s *summary) Add(r Run) error {
	s.sources, s.unsized = s.sources+r.SourceSize, s.unsized || r.SourceSize < 0
	if r.Type == Bytes {
		s.files++
		return nil
	}
	s.runs++
	s.shapes.add(r.shape())
	s.types.add(r.Type)
	for _, p := range r.Params {
		if s.index[p.Name] == nil {
			s.index[p.Name] = &census{name: p.Name}
			s.params = append(s.params, s.index[p.Name])
		}
		s.index[p.Name].add(p.Value)
	}
	return nil
}

func (c *census) add(v any) {
	if c.runs++; c.runs == 1 {
		c.counts, c.min, c.max = map[string]*count{}, v, v
	}
	key := attr.Format(v)
	if n := c.counts[key]; n != nil {
		n.runs++
		return
	}
	if c.more = len(c.counts) == maxDistinct; !c.more {
		c.counts[key] = &count{v, 1}
	}
	if params.Compare(v, c.min) < 0 {
		c.min = v
	} else if params.Compare(v, c.max) > 0 {
		c.max = v
	}
}

func (c *census) byValue() []*count {
	return slices.SortedFunc(maps.Values(c.counts), func(a, b *count) int { return params.Compare(a.value, b.value) })
}

func (c *census) byFrequency() []*count {
	counts := c.byValue()
	slices.SortStableFunc(counts, func(a, b *count) int { return cmp.Compare(b.runs, a.runs) })
	return counts
}

func (s *summary) Close(missing []params.Row) error {
	if s.json {
		b := appendObject(nil, s.members())
		b[len(b)-1] = ','
		_, err := s.out.Write(append(appendMissing(b, missing), "}\n"...))
		return err
	}
	text := "runs\t" + humanize.Comma(s.runs) + "\n"
	if s.runs > 0 {
		text += "shapes\t" + s.shapes.shares() + "\ntypes\t" + s.types.shares() + "\n"
	}
	if s.files > 0 {
		text += "files\t" + humanize.Comma(s.files) + " kept as bytes\n"
	}
	if size := s.size(); size != "" {
		text += "size\t" + size + "\n"
	}
	if len(s.params) > 0 {
		text += "\nparameter\tvalues (runs)\n"
	}
	for _, c := range s.params {
		text += safetext.Line(c.name) + "\t" + safetext.Line(c.values())
		if c.runs < s.runs {
			text += fmt.Sprintf("; absent from %s", humanize.Comma(s.runs-c.runs))
		}
		text += "\n"
	}
	w := tabwriter.NewWriter(s.out, 11, 0, 2, ' ', 0)
	_, err := io.WriteString(w, text)
	return cmp.Or(err, w.Flush())
}

func (s *summary) size() string {
	before, after := humanize.Bytes(uint64(s.sources)), humanize.Bytes(uint64(s.collected))
	switch known := !s.unsized && s.sources > 0; {
	case known && s.collected > 0 && s.collected < s.sources:
		return fmt.Sprintf("%s, from %s of text: %s (%d%%) saved",
			after, before, humanize.Bytes(uint64(s.sources-s.collected)), 100*(s.sources-s.collected)/s.sources)
	case known && s.collected > 0:
		return after + ", from " + before + " of text"
	case known:
		return before + " of text"
	case s.collected > 0:
		return after
	}
	return ""
}

func (c *census) shares() string {
	counts := c.byFrequency()
	if len(counts) > maxShown {
		return join(counts[:maxShown]) + ", …"
	}
	return join(counts)
}

func (c *census) values() string {
	if len(c.counts) <= maxShown {
		return join(c.byValue())
	}
	n := humanize.Comma(int64(len(c.counts)))
	if c.more {
		n = "more than " + n
	}
	return fmt.Sprintf("%s values from %s to %s", n, attr.Format(c.min), attr.Format(c.max))
}

func join(counts []*count) string {
	parts := make([]string, len(counts))
	for i, n := range counts {
		parts[i] = attr.Format(n.value) + " (" + humanize.Comma(n.runs) + ")"
	}
	return strings.Join(parts, ", ")
}

func (s *summary) members() []attr.Attr {
	var sources, collected any
	if !s.unsized {
		sources = s.sources
	}
	if s.collected > 0 {
		collected = s.collected
	}
	parameters := make([]attr.Attr, len(s.params))
	for i, c := range s.params {
		var values any // null if there are too many
		if !c.more {
			list := make([]any, 0, len(c.counts))
			for _, n := range c.byValue() {
				list = append(list, n.value)
			}
			values = list
		}
		parameters[i] = attr.Attr{Name: c.name, Value: []attr.Attr{
			{Name: "runs", Value: c.runs}, {Name: "min", Value: c.min}, {Name: "max", Value: c.max}, {Name: "values", Value: values},
		}}
	}
	return []attr.Attr{
		{Name: "runs", Value: s.runs}, {Name: "other_files", Value: s.files},
		{Name: "shapes", Value: s.shapes.members()}, {Name: "types", Value: s.types.members()},
		{Name: "source_bytes", Value: sources}, {Name: "bytes", Value: collected}, {Name: "parameters", Value: parameters},
	}
}

func (c *census) members() []attr.Attr {
	var members []attr.Attr
	for _, n := range c.byFrequency() {
		members = append(members, attr.Attr{Name: attr.Format(n.value), Value: n.runs})
	}
	return members
}
