package census

import (
	"fmt"

	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Rules are the user's say in what counts as finished.
type Rules struct {
	// Mark is the text in the footer of a finished run, or "".
	Mark string
	// AcceptShort turns "unfinished" by length into a mere warning.
	AcceptShort bool
	// AnyShape means that the user has named the shape, so that it needs no comparing.
	AnyShape bool
	// Partial means that the count was cut off. Then a mere majority is enough to
	// leave a table for the next job, which can tell better.
	Partial bool
}

// Result is what the census makes of a table.
type Result uint8

// The results.
const (
	Usual    Result = iota
	Odd             // it is worth a warning
	Short           // its length says that its run is unfinished
	Unmarked        // its footer says so
	Crashed         // a crash message in its footer does
)

// Finding is a result with its evidence.
type Finding struct {
	Result Result
	Shape  schema.Shape
	// Norm is the shape that Count of Total tables have.
	Norm         schema.Shape
	Count, Total int
}

// Oddness words an Odd finding.
func (f Finding) Oddness() string {
	return fmt.Sprintf("its shape is %v, while %d of %d tables are %v", f.Shape, f.Count, f.Total, f.Norm)
}

const (
	// Fewer tables than this never show that one of them is unfinished.
	enoughTables = 10
	// A kind needs this many tables to have a usual shape of its own.
	enoughForKind = 3
)

// Norms is what is usual among the tables that were counted when it was made.
type Norms struct {
	census    *Census
	rules     Rules
	all       shapes
	kinds     map[*kind]*kindNorms // each is worked out when it is first needed
	anyMarked bool
}

type kindNorms struct {
	shapes
	anyMarked bool
	footers   map[Footer]int
	widths    map[int]*lengths      // by the number of columns
	byValue   []map[float64]*shapes // for each parameter; worked out when it is first needed
}

// Norms takes stock of the counted tables. It can also compare tables that are noted later.
func (c *Census) Norms(rules Rules) *Norms {
	n := &Norms{census: c, rules: rules, kinds: map[*kind]*kindNorms{}}
	for id := range c.tables {
		if t := c.table(ID(id)); t.counted {
			n.all.add(t.shape)
			n.anyMarked = n.anyMarked || t.marked
		}
	}
	return n
}

// AnyMarked reports whether some counted table has the mark.
func (n *Norms) AnyMarked() bool { return n.anyMarked }

func (n *Norms) of(k *kind) *kindNorms {
	if known := n.kinds[k]; known != nil {
		return known
	}
	norms := &kindNorms{footers: map[Footer]int{}, widths: map[int]*lengths{}}
	for _, id := range k.members {
		t := n.census.table(id)
		norms.anyMarked = norms.anyMarked || t.marked
		if !t.counted {
			continue
		}
		norms.add(t.shape)
		if t.footer != 0 {
			norms.footers[t.footer]++
		}
		if norms.widths[t.shape.Cols] == nil {
			norms.widths[t.shape.Cols] = &lengths{census: n.census}
		}
		norms.widths[t.shape.Cols].add(id)
	}
	if len(k.members) > 1 { // A sweep may have as many kinds as tables.
		n.kinds[k] = norms
	}
	return norms
}

// Compare returns what the others of its kind say about a table.
func (n *Norms) Compare(id ID) Finding {
	t := n.census.table(id)
	own := n.of(t.kind)
	switch {
	case t.marked || t.inner:
		return Finding{}
	case n.rules.Mark != "" && (own.anyMarked || !n.anyMarked):
		return Finding{Result: Unmarked, Shape: t.shape}
	// What every one of several runs ends with may be no crash, however it reads.
	case t.crashed && !n.rules.AcceptShort && own.footers[t.footer] < max(own.total, 2):
		return Finding{Result: Crashed, Shape: t.shape}
	case n.rules.AnyShape:
		return Finding{}
	}
	if f := n.compareLength(t, own); f.Result == Short && !n.rules.AcceptShort {
		return f
	}
	norm := &n.all
	if own.speaksForItself() {
		norm = &own.shapes
	}
	if norm.hasMajority() && t.shape != norm.usual && !own.explains(t, norm.usual) {
		return norm.finding(Odd, t)
	}
	return Finding{}
}

func (n *Norms) compareLength(t noted, own *kindNorms) Finding {
	isUsualForKind := own.speaksForItself() && t.shape == own.usual
	if own.speaksForItself() && own.showShort(t.shape, n.rules.Partial) {
		return own.finding(Short, t)
	}
	if !isUsualForKind && n.all.showShort(t.shape, n.rules.Partial) {
		return n.all.finding(Short, t)
	}
	peers := own.widths[t.shape.Cols]
	if peers == nil || peers.total < enoughTables || !peers.mostAreLongest() || t.shape.Rows >= peers.longest || peers.explain(t) {
		return Finding{}
	}
	longest := schema.Shape{Rows: peers.longest, Cols: t.shape.Cols}
	return Finding{Result: Short, Shape: t.shape, Norm: longest, Count: peers.atLongest, Total: peers.total}
}

func (k *kindNorms) speaksForItself() bool { return k.total >= enoughForKind && k.hasMajority() }

// explains reports whether a parameter accounts for how a table differs from the usual shape.
func (k *kindNorms) explains(t noted, usual schema.Shape) bool {
	peers := k.widths[t.shape.Cols]
	return t.shape.Cols == usual.Cols && peers != nil && peers.explain(t)
}

// shapes counts tables by their shape.
type shapes struct {
	counts map[schema.Shape]int
	usual  schema.Shape // the first to reach the highest count
	count  int          // of that shape
	total  int
}

func (s *shapes) add(shape schema.Shape) {
	if s.counts == nil {
		s.counts = map[schema.Shape]int{}
	}
	s.total++
	s.counts[shape]++
	if n := s.counts[shape]; n > s.count {
		s.usual, s.count = shape, n
	}
}

func (s *shapes) hasMajority() bool { return 2*s.count > s.total }

// showShort reports whether nine in ten tables have one shape, and shape is that with fewer rows.
func (s *shapes) showShort(shape schema.Shape, partial bool) bool {
	certain := s.total >= enoughTables && 10*s.count >= 9*s.total || partial && s.hasMajority()
	return certain && shape.Cols == s.usual.Cols && shape.Rows < s.usual.Rows
}

func (s *shapes) finding(v Result, t noted) Finding {
	return Finding{Result: v, Shape: t.shape, Norm: s.usual, Count: s.count, Total: s.total}
}
