package listing

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/list"
)

// A summary counts runs instead of printing them.
type summary struct {
	out    io.Writer
	asJSON bool
	about  view.About

	runs       map[list.RunID]int // their numbers, from 1
	tables     int64
	otherFiles int64 // kept as bytes

	sourceBytes     int64
	someUnsized     bool // some source's size is not known
	collectionBytes int64

	shapes, types params.Summary
	kinds         kinds
	// params counts each value once for each run, and runsWith each parameter.
	params   params.Summaries
	runsWith map[string]int64
	counted  map[uint64]struct{} // hashes, since there may be millions
}

// NewSummary returns a printer of totals, as text or JSON. size is that of the
// collections in bytes, or 0 if only some of their runs will be added.
func NewSummary(out io.Writer, asJSON bool, size int64, about view.About) Printer {
	return &summary{
		out: out, asJSON: asJSON, collectionBytes: size, about: about,
		runs: map[list.RunID]int{}, runsWith: map[string]int64{}, counted: map[uint64]struct{}{},
		shapes: params.Summary{Limit: maxDistinct}, types: params.Summary{Limit: maxDistinct}, params: params.Summaries{Limit: maxDistinct},
	}
}

func (s *summary) Add(line list.Line) error {
	if line.SourceSize < 0 {
		s.someUnsized = true
	} else {
		s.sourceBytes += line.SourceSize
	}
	if line.Run != (list.RunID{}) {
		s.addToRun(line.Run, line.Params)
	}
	if line.Type == list.Bytes {
		s.otherFiles++
		return nil
	}
	s.tables++
	s.shapes.Add(shapeText(line.Shape))
	s.types.Add(line.Type)
	s.kinds.add(line)
	return nil
}

func (s *summary) addToRun(id list.RunID, parameters []attr.Attr) {
	if s.runs[id] == 0 {
		s.runs[id] = len(s.runs) + 1
	}
	for _, p := range parameters {
		name := xxh3.HashStringSeed(p.Name, uint64(s.runs[id]))
		if s.isNew(name) {
			s.runsWith[p.Name]++
		}
		if s.isNew(xxh3.HashStringSeed(attr.Format(p.Value), name)) {
			s.params.Of(p.Name).Add(p.Value)
		}
	}
}

func (s *summary) isNew(hash uint64) bool {
	_, isKnown := s.counted[hash]
	s.counted[hash] = struct{}{}
	return !isKnown
}

func (s *summary) Close(missing []params.Row) error {
	if s.asJSON {
		object := appendObject(nil, s.jsonMembers(missing))
		_, err := s.out.Write(append(object, '\n'))
		return err
	}
	w := tabwriter.NewWriter(s.out, 11, 0, 2, ' ', 0)
	_, err := io.WriteString(w, s.totalsText()+s.kinds.text()+s.paramsText()+aboutText(s.about))
	return cmp.Or(err, w.Flush())
}

func (s *summary) totalsText() string {
	text := "runs\t" + humanize.Comma(int64(len(s.runs))) + "\n"
	if s.tables != int64(len(s.runs)) {
		text += "tables\t" + humanize.Comma(s.tables) + "\n"
	}
	if s.tables > 0 {
		text += "shapes\t" + commonestText(&s.shapes) + "\n"
		text += "types\t" + commonestText(&s.types) + "\n"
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
	if len(s.params.All) == 0 {
		return ""
	}
	text := []byte("\nparameter\tvalues (runs)\n")
	for _, c := range s.params.All {
		text = fmt.Appendf(text, "%s\t%s", safetext.Line(c.Name), safetext.Line(valuesText(c)))
		if absent := int64(len(s.runs)) - s.runsWith[c.Name]; absent > 0 {
			text = fmt.Appendf(text, "; absent from %s", humanize.Comma(absent))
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
	parameters := make([]attr.Attr, len(s.params.All))
	for i, c := range s.params.All {
		parameters[i] = attr.Attr{Name: c.Name, Value: valuesJSON(c, s.runsWith[c.Name])}
	}
	return []attr.Attr{
		{Name: "runs", Value: int64(len(s.runs))},
		{Name: "tables", Value: s.tables},
		{Name: "other_files", Value: s.otherFiles},
		{Name: "shapes", Value: countsJSON(&s.shapes)},
		{Name: "types", Value: countsJSON(&s.types)},
		{Name: "kinds", Value: s.kinds.json()},
		{Name: "source_bytes", Value: sourceBytes},
		{Name: "bytes", Value: collectionBytes},
		{Name: "parameters", Value: parameters},
		{Name: "attributes", Value: attrsJSON(s.about.Attrs)},
		{Name: "history", Value: s.about.History},
		{Name: "missing", Value: missing},
	}
}
