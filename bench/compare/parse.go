//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/collecth5/collect-h5/parse"
)

// The parsers go round so many different files that the branch predictor cannot learn them.
const (
	parsedFiles = 50
	parsePasses = 20
)

func (b *bench) parseAlone() error {
	const theirs, ours = "std::from_chars", "parse.Parser"
	rows := [][]string{{"parse alone, µs per file", theirs, ours, "times as fast"}}
	for _, style := range b.styles {
		in, err := b.tables(style, parsedFiles, usualRows)
		if err != nil {
			return err
		}
		race, err := b.race(in,
			contender{name: theirs, run: func() (sample, error) { return b.fromChars(in) }},
			b.function(ours, func() (sample, error) { return timeParser(in) }))
		if err != nil {
			return err
		}
		ratio := race[theirs].seconds / race[ours].seconds
		bound := 1.3
		if style == "savetxt" || style == "fortran" {
			bound = 2
		}
		rows = append(rows, []string{style, perFile(race[theirs], parsedFiles), perFile(race[ours], parsedFiles), times.format(ratio)})
		b.atLeast("parse alone, against std::from_chars, "+style, ratio, bound, times)
	}
	printTable(rows)
	return nil
}

func (b *bench) fromChars(in inputs) (s sample, err error) {
	text, err := output(in.dir, slices.Concat(taskset(b.cpus[:1]), []string{b.peer("peer"), "parse", strconv.Itoa(parsePasses)}, in.names)...)
	if err == nil {
		s.seconds, err = strconv.ParseFloat(text, 64)
	}
	return s, err
}

// timeParser returns the time of one warm pass over the inputs.
func timeParser(in inputs) (sample, error) {
	var texts [][]byte
	for _, name := range in.names {
		text, err := os.ReadFile(filepath.Join(in.dir, name))
		if err != nil {
			return sample{}, err
		}
		texts = append(texts, text)
	}
	var parser parse.Parser
	var start time.Time
	for pass := range 1 + parsePasses {
		if pass == 1 {
			start = time.Now()
		}
		for i, text := range texts {
			if _, err := parser.Parse(text); err != nil {
				return sample{}, fmt.Errorf("%s: %w", in.names[i], err)
			}
		}
	}
	return sample{seconds: time.Since(start).Seconds() / parsePasses}, nil
}
