//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/google/pprof/profile"
)

// A job gives only about fifteen samples.
const profilesPerRound = 8

// serialShare counts the samples of --cpuprofile that have the label
// stage=serial, which the program puts on all that only one goroutine can do.
func (b *bench) serialShare() error {
	rows := [][]string{{"CPU time on two cores", "samples", "serial"}}
	var overall profileCount
	for _, style := range b.styles {
		in, err := b.tables(style, b.files, usualRows)
		if err != nil {
			return err
		}
		path := b.out("cpu.prof")
		profiled := b.collector(twoCores, 2, in, "--cpuprofile", path)
		var count profileCount
		for range profilesPerRound * b.rounds {
			if _, err := b.runAfresh(in, profiled); err != nil {
				return err
			}
			if err := count.addFile(path); err != nil {
				return err
			}
		}
		overall.all += count.all
		overall.serial += count.serial
		rows = append(rows, []string{style, fmt.Sprint(count.all), percent.format(count.share())})
	}
	printTable(rows)
	if overall.serial == 0 {
		return errors.New("no sample has the label stage=serial")
	}
	b.atMost("work that only one goroutine can do, as a share of the CPU time", overall.share(), 0.1, percent)
	return nil
}

// A profileCount counts the samples of CPU profiles.
type profileCount struct{ serial, all int64 }

func (c *profileCount) share() float64 { return float64(c.serial) / float64(max(c.all, 1)) }

func (c *profileCount) addFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	parsed, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, stack := range parsed.Sample {
		hits := stack.Value[0]
		c.all += hits
		if slices.Contains(stack.Label["stage"], "serial") {
			c.serial += hits
		}
	}
	return nil
}
