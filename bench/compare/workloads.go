//go:build linux

package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The contenders in the race over each workload.
const (
	recipe   = "the recipe"
	tarGzip  = "tar czf"
	cppPeer  = "C++ peer"
	oneCore  = "collect-h5"
	twoCores = "collect-h5, two cores"
	stack    = "collect-h5 --layout stack"
	released = "released"
	floor    = "the floor"
)

// everydayStyles count towards the headline, beside those from printf.
var everydayStyles = []string{"shortest", "records"}

// racedStyles returns the workloads of the main race.
func (b *bench) racedStyles() []string { return slices.Concat(b.styles, everydayStyles) }

// results holds one race's medians per workload, in the order of bench.racedStyles.
type results []map[string]sample

// ratio returns the geometric mean of how many times faster one contender is than another,
// where both took part. It is 0 if they never did.
func (r results) ratio(fast, slow string) float64 {
	var ratios []float64
	for _, race := range r {
		if race[slow].seconds > 0 && race[fast].seconds > 0 {
			ratios = append(ratios, race[slow].seconds/race[fast].seconds)
		}
	}
	if len(ratios) == 0 {
		return 0
	}
	return stat.GeometricMean(ratios, nil)
}

// entrants returns the contenders that the wanted sections need.
func (b *bench) entrants(style string, in inputs) []contender {
	var list []contender
	enter := func(c contender, sections ...string) {
		if slices.ContainsFunc(sections, func(name string) bool { return b.wanted[name] }) {
			list = append(list, c)
		}
	}
	peer := func(name string, argv ...string) contender {
		return b.program(name, 1, in.dir, append(argv, in.names...)...)
	}

	// The floor writes as many bytes as collect-h5 just did.
	var written float64
	ours := b.collector(oneCore, 1, in)
	noted := contender{name: oneCore, run: func() (sample, error) {
		s, err := ours.run()
		written = s.size
		return s, err
	}}

	script := "recipe.py"
	isMatrix := style != "records" // which the C++ peer and a cube need
	if !isMatrix {
		script = "recipe_csv.py"
	}
	enter(peer(recipe, b.python, b.peer(script), b.out("recipe.h5")), "one-core", "two-cores", "stack")
	enter(peer(tarGzip, "tar", "czf", b.out("collect.tar.gz")).onlyOnce(), "tar")
	if isMatrix {
		enter(peer(cppPeer, b.peer("peer"), "collect", b.out("peer.h5")), "cpp")
		enter(b.collector(stack, 1, in, "--layout", "stack"), "stack")
	}
	enter(noted, "one-core", "cpp", "tar", "floor")
	enter(b.collector(twoCores, 2, in), "two-cores")
	enter(b.function(floor, func() (sample, error) { return moveBytes(in, b.out("floor"), int(written)) }), "floor")
	if b.released != "" {
		enter(b.collectors(in)[1], "one-core")
	}
	return list
}

// workloads runs the main race on each workload.
func (b *bench) workloads() error {
	var all results
	var names []string
	for _, style := range b.racedStyles() {
		in, err := b.tables(style, b.files, usualRows)
		if err != nil {
			return err
		}
		contenders := b.entrants(style, in)
		race, err := b.raceAndPrint(fmt.Sprintf("%s, %d files", style, b.files), b.files, in, contenders...)
		if err != nil {
			return err
		}
		all = append(all, race)
		names = append(names, namesOf(contenders)...)
	}
	b.printRatios(all, names)
	b.printHeadline(all)
	b.judgeWorkloads(all)
	if b.chart == "" {
		return nil
	}
	return b.draw(all, names)
}

// printRatios compares each of our contenders with each peer.
func (b *bench) printRatios(all results, names []string) {
	rows := [][]string{slices.Concat([]string{"times as fast"}, b.racedStyles(), []string{"geometric mean"})}
	for _, pair := range []struct{ fast, slow string }{
		{oneCore, recipe}, {twoCores, recipe}, {stack, recipe}, {cppPeer, recipe}, {released, recipe},
		{oneCore, cppPeer}, {oneCore, tarGzip}, {oneCore, released}, {floor, oneCore},
	} {
		if !slices.Contains(names, pair.fast) || !slices.Contains(names, pair.slow) {
			continue
		}
		row := []string{pair.fast + " against " + pair.slow}
		for _, race := range all {
			row = append(row, times.format(results{race}.ratio(pair.fast, pair.slow)))
		}
		row = append(row, times.format(all.ratio(pair.fast, pair.slow)))
		rows = append(rows, row)
	}
	printTable(rows)
}

// printHeadline prints the one figure that the README gives, and the workload that is furthest below it.
func (b *bench) printHeadline(all results) {
	if !b.wanted["one-core"] {
		return
	}
	var ratios []float64
	for i := range all {
		ratios = append(ratios, all[i:i+1].ratio(oneCore, recipe))
	}
	slowest := floats.MinIdx(ratios)
	fmt.Printf("\nHeadline: on one core %.1f times as fast as the recipe, as the geometric mean of %d workloads; the slowest is %s, at %.1f times.\n",
		all.ratio(oneCore, recipe), len(all), b.racedStyles()[slowest], ratios[slowest])
}

// judgeWorkloads holds the race against its goals, most of which are set for the workloads from printf.
func (b *bench) judgeWorkloads(all results) {
	fromPrintf := all[:len(b.styles)]
	for _, g := range []struct {
		section, measure, fast, slow string
		bound                        float64
	}{
		{"one-core", "one core, against the recipe", oneCore, recipe, 12},
		{"two-cores", "two cores, against the recipe", twoCores, recipe, 20},
		{"stack", "--layout stack, one core, against the recipe", stack, recipe, 14},
		{"cpp", "one core, against the C++ peer", oneCore, cppPeer, 2.5},
	} {
		if b.wanted[g.section] {
			b.atLeast("printf, "+g.measure, fromPrintf.ratio(g.fast, g.slow), g.bound, times)
		}
	}
	if !b.wanted["one-core"] {
		return
	}
	shortest := all[len(b.styles):][:1]
	b.atLeast("shortest, one core, against the recipe", shortest.ratio(oneCore, recipe), 12, times)
	b.atMost("size against the recipe's, worst workload", all.worstSize(oneCore, recipe), 1, percent)
	if b.released != "" {
		b.atLeast("printf, one core, against released", fromPrintf.ratio(oneCore, released), 1, times)
		b.atMost("size against released, worst workload", all.worstSize(oneCore, released), 1.01, percent)
	}
}

// worstSize returns the greatest ratio of one contender's output to another's.
func (r results) worstSize(ours, theirs string) float64 {
	worst := 0.0
	for _, race := range r {
		worst = max(worst, race[ours].size/race[theirs].size)
	}
	return worst
}
