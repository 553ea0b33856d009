//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	roundTrip = 5 * time.Millisecond
	// The question marks are for the calls that some processors lack.
	slowedCalls = "?open,openat,openat2,?stat,?lstat,fstat,newfstatat,statx,?unlink,unlinkat"
)

// slowCalls stands in for a network file system. strace, on the second core,
// holds each thread at each such call, so the delays of concurrent calls
// overlap. A real client has a limit that this lacks: Linux lets only one unlink
// at a time into a folder.
func (b *bench) slowCalls() error {
	if len(b.cpus) < 2 {
		return errors.New("the section slow needs two cores")
	}
	rows := [][]string{{fmt.Sprintf("%d files with deletion, %v per call", b.files, roundTrip),
		"time", "calls per file", "their delays, end to end"}}
	var all []float64
	for _, style := range b.styles {
		in, err := b.tables(style, b.files, usualRows)
		if err != nil {
			return err
		}
		var calls int
		race, err := b.race(in, contender{name: oneCore, run: func() (s sample, err error) {
			s, calls, err = b.collectSlowly(in)
			return s, err
		}})
		if err != nil {
			return err
		}
		all = append(all, race[oneCore].seconds)
		rows = append(rows, []string{style, seconds.format(race[oneCore].seconds),
			fmt.Sprintf("%.1f", float64(calls)/float64(b.files)), seconds.format(float64(calls) * roundTrip.Seconds())})
	}
	printTable(rows)
	b.atMost(fmt.Sprintf("with deletion, one core, %v per open, stat and unlink", roundTrip), stat.GeometricMean(all, nil), 4, seconds)
	return nil
}

// collectSlowly collects and deletes a copy of the inputs, and counts the calls that were held.
func (b *bench) collectSlowly(in inputs) (s sample, calls int, err error) {
	dir := b.out("sweep")
	log := filepath.Join(b.scratch, "calls")
	if err := os.CopyFS(dir, os.DirFS(in.dir)); err != nil {
		return s, 0, err
	}
	if err := execute("", "sync"); err != nil {
		return s, 0, err
	}
	s, err = b.measure(dir, slices.Concat(
		taskset(b.cpus[1:2]), []string{"strace", "-f", "--seccomp-bpf", "-o", log, "-e", "raw=all", "-e", "trace=" + slowedCalls,
			"-e", fmt.Sprintf("inject=%s:delay_enter=%d", slowedCalls, roundTrip.Microseconds())},
		taskset(b.cpus[:1]), []string{b.binary, "-o", b.out("collect.h5")}, in.names))
	if err != nil {
		return s, 0, err
	}
	text, err := os.ReadFile(log)
	calls = bytes.Count(text, []byte("(DELAYED)"))
	if err == nil && calls < 2*len(in.names) {
		err = fmt.Errorf("only %d calls were held, fewer than an open and an unlink per file", calls)
	}
	return s, calls, err
}
