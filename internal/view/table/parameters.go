package table

import (
	"encoding/binary"
	"math"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// parameters are all that any selected entry has, in the order in which they came. Each
// value is held once, so that a run needs only a few bytes for it.
type parameters struct {
	all    []*parameter
	byName map[string]*parameter // the stored ones
	madeUp map[string]*parameter // computed numbers, and that of a block
}

func newParameters() parameters {
	return parameters{byName: map[string]*parameter{}, madeUp: map[string]*parameter{}}
}

// A parameter numbers its different values.
type parameter struct {
	name   string
	place  int        // in parameters.all
	kind   parse.Kind // that suits all values
	values []view.Cell
	ids    map[view.Cell]valueID
}

// A valueID stands for a value of a parameter. Equal numbers such as 8 and 8.0 have the same.
type valueID uint32

const absent valueID = 0

// A setting has a value for each parameter, by its place. It may be cut short.
type setting []valueID

func (ps *parameters) add(name string) *parameter {
	p := &parameter{name: name, place: len(ps.all), kind: parse.Int64, values: []view.Cell{absent: {}}, ids: map[view.Cell]valueID{}}
	ps.all = append(ps.all, p)
	return p
}

// makeUp returns the parameter of that name that no entry stores, which it adds if need be.
func (ps *parameters) makeUp(name string) *parameter {
	if ps.madeUp[name] == nil {
		ps.madeUp[name] = ps.add(name)
	}
	return ps.madeUp[name]
}

func (ps *parameters) isMadeUp(p *parameter) bool { return ps.madeUp[p.name] == p }

// find returns the stored parameter that a user calls name, or nil.
func (ps *parameters) find(name string) *parameter {
	for _, stored := range append([]string{name}, params.StoredNames(name)...) {
		if p := ps.byName[stored]; p != nil {
			return p
		}
	}
	return nil
}

func (ps *parameters) settingOf(attrs []attr.Attr) setting {
	s := make(setting, 0, max(len(ps.all), len(attrs)))
	for _, a := range attrs {
		p := ps.byName[a.Name]
		if p == nil {
			p = ps.add(a.Name)
			ps.byName[a.Name] = p
		}
		s = s.with(p, view.ParamCell(a.Value))
	}
	return s
}

func (p *parameter) idOf(value view.Cell) valueID {
	if !value.Present {
		return absent
	}
	p.kind = widest(p.kind, value.Kind)
	key := value
	if x := value.Float(); value.Kind == parse.Float64 && x == math.Trunc(x) && math.Abs(x) < 1<<63 {
		key = view.IntCell(int64(x))
	}
	id, known := p.ids[key]
	if !known {
		id = valueID(len(p.values))
		p.ids[key] = id
		p.values = append(p.values, value)
	}
	return id
}

func (p *parameter) cell(id valueID) view.Cell { return p.values[id] }

func (s setting) at(p *parameter) valueID {
	if p.place >= len(s) {
		return absent
	}
	return s[p.place]
}

func (s setting) cell(p *parameter) view.Cell { return p.cell(s.at(p)) }

// with sets a value. Like append, it may change s.
func (s setting) with(p *parameter, value view.Cell) setting {
	for len(s) <= p.place {
		s = append(s, absent)
	}
	s[p.place] = p.idOf(value)
	return s
}

// appendKey appends bytes that are the same for settings that agree in some parameters.
func (s setting) appendKey(key []byte, in []*parameter) []byte {
	for _, p := range in {
		if id := s.at(p); id != absent {
			key = binary.AppendUvarint(key, uint64(p.place)+1)
			key = binary.AppendUvarint(key, uint64(id))
		}
	}
	return append(key, 0)
}

// agreed returns the values in which no two of the tables differ. A later block often
// lacks what an earlier one has said.
func agreed(tables []*input) setting {
	if len(tables) == 1 {
		return tables[0].params
	}
	const disputed = math.MaxUint32
	var s setting
	for _, in := range tables {
		s = append(s, make(setting, max(len(in.params)-len(s), 0))...)
		for i, id := range in.params {
			switch {
			case s[i] == absent:
				s[i] = id
			case id != absent && id != s[i]:
				s[i] = disputed
			}
		}
	}
	for i := range s {
		if s[i] == disputed {
			s[i] = absent
		}
	}
	return s
}

// widest returns the type for a column that has values of both types.
func widest(a, b parse.Kind) parse.Kind {
	for _, kind := range [...]parse.Kind{parse.Text, parse.Float64, parse.Uint64} {
		if a == kind || b == kind {
			return kind
		}
	}
	return parse.Int64
}
