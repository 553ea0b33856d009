package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	maxEntries = 12
	labelRoom  = 26 // characters
)

// An entry is one line of the legend.
type entry struct {
	label string
	color color.NRGBA
}

// A scheme says how series are told apart.
type scheme struct {
	colors []color.NRGBA // by series
	legend []entry
	common string // the parameters that all series share
}

// A variable is a parameter with its distinct values, in order.
type variable struct {
	name   string
	values []any
}

// variables returns the parameters that differ between series, and the others with their values.
func variables(series []Series) (varying []variable, common []string) {
	var names []string
	for _, one := range series {
		for _, p := range one.Params {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	for _, name := range names {
		v, everywhere := variableOf(series, name)
		if everywhere && len(v.values) == 1 {
			common = append(common, assignment(name, v.values[0]))
		} else {
			varying = append(varying, v)
		}
	}
	return varying, common
}

func variableOf(series []Series, name string) (v variable, everywhere bool) {
	v.name = name
	for _, one := range series {
		if value := params.Lookup(one.Params, name); value != nil {
			v.values = append(v.values, value)
		}
	}
	everywhere = len(v.values) == len(series)
	slices.SortFunc(v.values, params.Compare)
	v.values = slices.CompactFunc(v.values, func(a, b any) bool { return params.Compare(a, b) == 0 })
	return v, everywhere
}

func assignment(name string, value any) string { return name + " = " + attr.Format(value) }

// newScheme gives a few series a colour each. Many are coloured by one parameter:
// colorBy, or else the one with the fewest values.
func newScheme(series []Series, colorBy string) (scheme, error) {
	varying, common := variables(series)
	s := scheme{common: strings.Join(common, ", ")}
	switch {
	case colorBy != "":
		v, _ := variableOf(series, colorBy)
		if len(v.values) == 0 {
			return s, fmt.Errorf("no selected run has the parameter %q to colour by", colorBy)
		}
		s.byValue(series, v)
	case len(series) == 1:
		s.colors = palette[:1]
	case len(series) <= len(palette) || len(varying) == 0:
		s.bySeries(series, varying)
	default:
		s.byValue(series, slices.MinFunc(varying, func(a, b variable) int { return rank(a) - rank(b) }))
	}
	return s, nil
}

// rank is lowest for the variable that is best to colour by.
func rank(v variable) int {
	if len(v.values) == 1 { // Only its absence tells series apart.
		return math.MaxInt32
	}
	return len(v.values)
}

// labelsOf returns the series' values of some variables, and how many of these labels differ.
func labelsOf(series []Series, shown []variable) (labels []string, distinct int) {
	for _, one := range series {
		var parts []string
		for _, v := range shown {
			if value := attr.Get(one.Params, v.name); value != nil {
				parts = append(parts, assignment(v.name, value))
			}
		}
		labels = append(labels, strings.Join(parts, ", "))
	}
	return labels, len(slices.Compact(slices.Sorted(slices.Values(labels))))
}

// bySeries gives each series a colour of its own.
func (s *scheme) bySeries(series []Series, varying []variable) {
	s.colors = colors(len(series))
	s.legend = legendOf(distinctLabels(series, varying), s.colors)
}

// distinctLabels labels each series with the parameters that tell it from the others,
// and with more while there is room. If parameters do not suffice, it takes the names.
func distinctLabels(series []Series, varying []variable) []string {
	var shown []variable
	labels, distinct := labelsOf(series, nil)
	for _, v := range varying {
		more := append(slices.Clip(shown), v)
		longer, distinctThen := labelsOf(series, more)
		helps := distinctThen > distinct
		fits := !slices.ContainsFunc(longer, func(label string) bool { return len(label) > labelRoom })
		if helps || fits && distinct == len(series) {
			shown = more
			labels = longer
			distinct = distinctThen
		}
	}
	if distinct < len(series) || slices.Contains(labels, "") {
		for i, one := range series {
			labels[i] = one.Name
		}
	}
	return labels
}

// byValue gives the series that share a value of v one colour.
func (s *scheme) byValue(series []Series, v variable) {
	shades := colors(len(v.values))
	s.legend = legendOf(v.labels(), shades)
	for _, one := range series {
		c := grey
		if value := params.Lookup(one.Params, v.name); value != nil {
			i, _ := slices.BinarySearchFunc(v.values, value, params.Compare)
			c = shades[i]
		}
		s.colors = append(s.colors, c)
	}
	if slices.Contains(s.colors, grey) {
		s.legend = append(s.legend, entry{"no " + v.name, grey})
	}
}

// labels returns one for each value. A number with many digits, as a computed one
// has, keeps only as many as tell it from the others.
func (v variable) labels() []string {
	const fewDigits, manyDigits, allDigits = 4, 12, 17
	labels := make([]string, len(v.values))
	for digits := fewDigits; digits <= allDigits; digits++ {
		for i, value := range v.values {
			if x, isFloat := value.(float64); isFloat && len(attr.Format(x)) > manyDigits {
				value = strconv.FormatFloat(x, 'g', digits, 64)
			}
			labels[i] = assignment(v.name, value)
		}
		if len(equalLabels(labels)) == 0 {
			break
		}
	}
	return labels
}

// legendOf returns a legend of all labels, or of evenly spaced ones that serve as a colour scale.
func legendOf(labels []string, colors []color.NRGBA) []entry {
	n := len(labels)
	if n > maxEntries {
		n = len(palette)
	}
	legend := make([]entry, n)
	for i := range legend {
		j := i * (len(labels) - 1) / max(1, n-1)
		legend[i] = entry{labels[j], colors[j]}
	}
	return legend
}
