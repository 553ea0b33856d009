package listing

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view/list"
)

// A summary counts runs instead of printing them.
type summary struct {
	out    io.Writer
	asJSON bool

	runs       int64
	otherFiles int64 // kept as bytes

	sourceBytes     int64
	someUnsized     bool // some source's size is not known
	collectionBytes int64

	shapes, types census
	params        []*census // in the order in which they first came
	paramsByName  map[string]*census
}

// NewSummary returns a printer of totals, as text or JSON. size is that of the
// collections in bytes, or 0 if only some of their runs will be added.
func NewSummary(out io.Writer, asJSON bool, size int64) Printer {
	return &summary{out: out, asJSON: asJSON, collectionBytes: size, paramsByName: map[string]*census{}}
}

func (s *summary) Add(run list.Line) error {
	if run.SourceSize < 0 {
		s.someUnsized = true
	} else {
		s.sourceBytes += run.SourceSize
	}
	if run.Type == list.Bytes {
		s.otherFiles++
		return nil
	}
	s.runs++
	s.shapes.add(shapeText(run.Shape))
	s.types.add(run.Type)
	for _, p := range run.Params {
		s.param(p.Name).add(p.Value)
	}
	return nil
}

func (s *summary) param(name string) *census {
	c := s.paramsByName[name]
	if c == nil {
		c = &census{name: name}
		s.paramsByName[name] = c
		s.params = append(s.params, c)
	}
	return c
}

func (s *summary) Close(missing []params.Row) error {
	if s.asJSON {
		object := appendObject(nil, s.jsonMembers(missing))
		_, err := s.out.Write(append(object, '\n'))
		return err
	}
	w := tabwriter.NewWriter(s.out, 11, 0, 2, ' ', 0)
	_, err := io.WriteString(w, s.totalsText()+s.paramsText())
	return cmp.Or(err, w.Flush())
}

func (s *summary) totalsText() string {
	text := "runs\t" + humanize.Comma(s.runs) + "\n"
	if s.runs > 0 {
		text += "shapes\t" + s.shapes.commonestText() + "\n"
		text += "types\t" + s.types.commonestText() + "\n"
	}
	if s.otherFiles > 0 {
		text += "files\t" + humanize.Comma(s.otherFiles) + " kept as bytes\n"
	}
	if size := s.sizeText(); size != "" {
		text += "size\t" + size + "\n"
	}
	return text
}

func (s *summary) paramsText() string {
	if len(s.params) == 0 {
		return ""
	}
	text := []byte("\nparameter\tvalues (runs)\n")
	for _, c := range s.params {
		text = fmt.Appendf(text, "%s\t%s", safetext.Line(c.name), safetext.Line(c.valuesText()))
		if c.runs < s.runs {
			text = fmt.Appendf(text, "; absent from %s", humanize.Comma(s.runs-c.runs))
		}
		text = append(text, '\n')
	}
	return string(text)
}

func (s *summary) sizeText() string {
	before := humanize.Bytes(uint64(s.sourceBytes))
	after := humanize.Bytes(uint64(s.collectionBytes))
	knowsBefore := !s.someUnsized && s.sourceBytes > 0
	knowsAfter := s.collectionBytes > 0
	saved := s.sourceBytes - s.collectionBytes
	switch {
	case knowsBefore && knowsAfter && saved > 0:
		return fmt.Sprintf("%s, from %s of text: %s (%d%%) saved", after, before, humanize.Bytes(uint64(saved)), 100*saved/s.sourceBytes)
	case knowsBefore && knowsAfter:
		return after + ", from " + before + " of text"
	case knowsBefore:
		return before + " of text"
	case knowsAfter:
		return after
	}
	return ""
}

func (s *summary) jsonMembers(missing []params.Row) []attr.Attr {
	var sourceBytes, collectionBytes any // null unless they are known
	if !s.someUnsized {
		sourceBytes = s.sourceBytes
	}
	if s.collectionBytes > 0 {
		collectionBytes = s.collectionBytes
	}
	parameters := make([]attr.Attr, len(s.params))
	for i, c := range s.params {
		parameters[i] = attr.Attr{Name: c.name, Value: c.valuesJSON()}
	}
	return []attr.Attr{
		{Name: "runs", Value: s.runs},
		{Name: "other_files", Value: s.otherFiles},
		{Name: "shapes", Value: s.shapes.countsJSON()},
		{Name: "types", Value: s.types.countsJSON()},
		{Name: "source_bytes", Value: sourceBytes},
		{Name: "bytes", Value: collectionBytes},
		{Name: "parameters", Value: parameters},
		{Name: "missing", Value: missing},
	}
}
