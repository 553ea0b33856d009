//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// A sample is one measurement, or the medians of several.
type sample struct {
	seconds float64
	cpu     float64 // seconds, in the program and in the kernel
	peak    float64 // resident bytes
	size    float64 // bytes in the output folder
}

// A contender is one way of doing a job.
type contender struct {
	name    string
	prepare func() error // if set, it fills the output folder before the clock starts
	run     func() (sample, error)
	once    bool // so slow, and so steady, that one round will do
}

// after returns c with something to prepare.
func (c contender) after(prepare func() error) contender {
	c.prepare = prepare
	return c
}

// onlyOnce returns c for the first round alone.
func (c contender) onlyOnce() contender {
	c.once = true
	return c
}

// out returns a path in the folder that is emptied before every measurement.
func (b *bench) out(name ...string) string {
	return filepath.Join(b.scratch, "out", filepath.Join(name...))
}

// kept returns a path in the folder for collections that a section makes in
// order to work on them. Unlike the inputs they are made anew each time, since
// the program may have changed.
func (b *bench) kept(name ...string) string {
	return filepath.Join(b.scratch, "kept", filepath.Join(name...))
}

// race runs the contenders in turn, round after round, so that a change in the
// machine's load touches all alike. It returns their medians by name.
func (b *bench) race(in inputs, contenders ...contender) (map[string]sample, error) {
	samples := map[string][]sample{}
	for round := range b.rounds {
		for _, c := range contenders {
			if c.once && round > 0 {
				continue
			}
			s, err := b.runAfresh(in, c)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			samples[c.name] = append(samples[c.name], s)
		}
	}
	medians := map[string]sample{}
	for name, all := range samples {
		medians[name] = sample{
			seconds: median(all, func(s sample) float64 { return s.seconds }),
			cpu:     median(all, func(s sample) float64 { return s.cpu }),
			peak:    median(all, func(s sample) float64 { return s.peak }),
			size:    median(all, func(s sample) float64 { return s.size }),
		}
	}
	return medians, nil
}

// runAfresh runs c with an empty output folder, and its inputs in the page cache.
func (b *bench) runAfresh(in inputs, c contender) (sample, error) {
	if err := emptyFolder(b.out()); err != nil {
		return sample{}, err
	}
	if c.prepare != nil {
		if err := c.prepare(); err != nil {
			return sample{}, err
		}
	}
	if err := in.read(); err != nil {
		return sample{}, err
	}
	unix.Sync() // or this contender's fsync would pay for the last one's writes
	return c.run()
}

// raceAndPrint also prints a table of the race, for a job on so many files.
func (b *bench) raceAndPrint(title string, files int, in inputs, contenders ...contender) (map[string]sample, error) {
	race, err := b.race(in, contenders...)
	if err == nil {
		printRace(title, files, namesOf(contenders), race)
	}
	return race, err
}

func median(samples []sample, of func(sample) float64) float64 {
	var values []float64
	for _, s := range samples {
		values = append(values, of(s))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
