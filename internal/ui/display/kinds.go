package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// Without -v, the summary shows so many kinds of tables, as many of other files, and so many parameters of each.
const (
	shownKinds  = 8
	shownParams = 8
)

// kindLines returns aligned lines that describe the kinds, those of tables first.
func kindLines(kinds []report.Kind, showAll bool) []string {
	if len(kinds) == 0 {
		return nil
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	width := len(count(kinds[0].Count)) // The commonest comes first.
	var hidden int
	for _, isTable := range []bool{true, false} {
		shown := 0
		for _, k := range kinds {
			switch {
			case k.IsTable != isTable:
			case shown >= shownKinds && !showAll:
				hidden += k.Count
			default:
				shown++
				_, _ = fmt.Fprintf(w, "%*s %s\t%s\n", width, count(k.Count), safetext.Line(k.Name), describeKind(k, showAll))
			}
		}
	}
	_ = w.Flush() // A strings.Builder cannot fail.
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %s of other kinds (-v lists all)", count(hidden)))
	}
	return lines
}

func describeKind(k report.Kind, showAll bool) string {
	if !k.IsTable {
		return "kept as bytes"
	}
	shape := k.Smallest.String()
	if k.Largest != k.Smallest {
		shape += " to " + k.Largest.String()
	}
	if len(k.Params.All) == 0 {
		return shape
	}
	var parts []string
	all := k.Params.All
	if len(all) > shownParams { // Those that vary say more.
		isConstant := (*params.Summary).IsConstant
		varies := func(p *params.Summary) bool { return !p.IsConstant() }
		all = slices.Concat(slices.DeleteFunc(slices.Clone(all), isConstant), slices.DeleteFunc(slices.Clone(all), varies))
	}
	for i, p := range all {
		if i == shownParams && !showAll {
			parts = append(parts, fmt.Sprintf("and %d more", len(all)-i))
			break
		}
		parts = append(parts, safetext.Line(describeParam(p)))
	}
	return shape + "\t" + strings.Join(parts, " ")
}

func describeParam(p *params.Summary) string {
	const longestText = 20
	text, _ := p.Max.(string)
	switch {
	case p.HasText() && p.IsConstant() && len(text) <= longestText:
		return p.Name + "=" + text
	case p.HasText():
		return p.Name + "=…"
	case p.IsConstant():
		return p.Name + "=" + number(params.Float(p.Min))
	}
	return p.Name + "=" + number(params.Float(p.Min)) + "…" + number(params.Float(p.Max))
}

// number spells a whole number out, as long as a float holds all its digits.
func number(f float64) string {
	if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
