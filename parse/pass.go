package parse

import (
	"io"

	"github.com/collecth5/collect-h5/parse/internal/detect"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// An input is a text in memory, or else a reader of one.
type input struct {
	text   []byte
	reader io.Reader
}

// A pass reads a text from its first line to its last. It owns the parts that
// do the work, and hands each what it needs.
type pass struct {
	in       lines.Reader
	split    split.Splitter
	warnings message.Warnings
	detector detect.Detector
	names    names.Finder
	profile  profile.Profile
	vector   vector.Reader
	kept     keptText
	rows     rowReader
	out      sink

	firstLine int  // the number of the first row's line
	plainOnly bool // for comparing the vector path with the plain one
}

func (p *pass) read(o *Options, from input, to destination) error {
	if err := o.Validate(); err != nil {
		return err
	}
	p.start(o, from, to)
	defer p.in.Close()
	if err := p.readHeader(o.SkipRows); err != nil {
		return err
	}
	return p.rows.readRows()
}

// start connects the parts, and resets them.
func (p *pass) start(o *Options, from input, to destination) {
	p.in.Open(from.text, from.reader)
	p.split.Configure(o.forSplitter())
	p.warnings.Reset()

	p.detector.In = &p.in
	p.detector.Split = &p.split
	p.detector.Warnings = &p.warnings

	p.names.Split = &p.split

	p.profile.In = &p.in
	p.profile.Warnings = &p.warnings

	p.kept.reset(&p.in)
	p.out.reset(to, &p.profile)

	p.vector.In = &p.in
	p.vector.Split = &p.split
	p.vector.Profile = &p.profile
	p.vector.Sink = &p.out
	p.vector.Reset()

	p.rows = rowReader{
		in:          &p.in,
		split:       &p.split,
		warnings:    &p.warnings,
		detector:    &p.detector,
		profile:     &p.profile,
		kept:        &p.kept,
		out:         &p.out,
		acceptShort: o.AcceptShort,
	}
	if !p.plainOnly && p.out.takesFloats() {
		p.rows.vector = &p.vector
	}
}

// readHeader finds the table, keeps the lines above it, and stops before its first row.
func (p *pass) readHeader(skipRows int) error {
	top := p.in.Position
	table, err := p.detector.Find(skipRows)
	if err != nil {
		return err
	}
	p.in.Seek(top)
	if err := p.kept.readHeader(table.Start); err != nil {
		return err
	}
	p.in.Release()
	p.firstLine = table.Start.Line + 1
	p.rows.laterStart = table.LaterStart
	p.warnings.DropFrom(p.firstLine) // those lines are rows after all

	// The empty field after a last separator is a column only if the header names it.
	openEnd := table.OpenEnd && !p.names.NamesEveryField(p.kept.header, table.Dialect.Separator, table.Fields)
	cols := table.Fields
	if openEnd {
		cols--
	}
	p.profile.Reset(table.Dialect, cols, openEnd)
	return nil
}
