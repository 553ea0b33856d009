package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Okabe and Ito's colours, which colour-blind readers can tell apart, less their yellow.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
}

var grey = color.NRGBA{190, 190, 190, 255}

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

// bySeries labels each series with the parameters that tell it from the others, and with more while there is room.
func (s *scheme) bySeries(series []Series, varying []variable) {
	var shown []variable
	labels, distinct := labelsOf(series, nil)
	for _, v := range varying {
		more := append(slices.Clip(shown), v)
		longer, distinctThen := labelsOf(series, more)
		tooLong := slices.ContainsFunc(longer, func(label string) bool { return len(label) > labelRoom })
		if distinctThen > distinct || distinct == len(series) && !tooLong {
			shown = more
			labels, distinct = longer, distinctThen
		}
	}
	if distinct < len(series) || slices.Contains(labels, "") {
		for i, one := range series {
			labels[i] = one.Name
		}
	}
	s.colors = colors(len(series))
	s.legend = legendOf(labels, s.colors)
}

func (s *scheme) byValue(series []Series, v variable) {
	shades := colors(len(v.values))
	labels := make([]string, len(v.values))
	for i, value := range v.values {
		labels[i] = assignment(v.name, value)
	}
	s.legend = legendOf(labels, shades)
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

// colors returns n colours: distinct ones if there are enough, or else a ramp from dark to light.
func colors(n int) []color.NRGBA {
	if n <= len(palette) {
		return palette[:n]
	}
	stops := [][3]float64{{60, 15, 95}, {50, 90, 150}, {25, 150, 140}, {110, 195, 80}, {235, 190, 20}}
	ramp := make([]color.NRGBA, n)
	for i := range ramp {
		at := float64(i) / float64(n-1) * float64(len(stops)-1)
		j := min(int(at), len(stops)-2)
		mix := func(c int) uint8 { return uint8(stops[j][c] + (at-float64(j))*(stops[j+1][c]-stops[j][c])) }
		ramp[i] = color.NRGBA{mix(0), mix(1), mix(2), 255}
	}
	return ramp
}
