//go:build linux

package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/collecth5/collect-h5/internal/sys/sched"
)

func TestChoose(t *testing.T) {
	wanted, err := choose([]string{"default", "large"})
	if err != nil || !wanted["one-core"] || !wanted["large"] || wanted["many-files"] {
		t.Errorf("got %v, %v", wanted, err)
	}
	wanted, err = choose([]string{"growth"})
	if err != nil || !wanted["depth"] || wanted["one-core"] {
		t.Errorf("a group gives %v, %v", wanted, err)
	}
	if _, err := choose([]string{"one-cor"}); err == nil {
		t.Error("an unknown section was accepted")
	}
}

func TestRaceTakesTurnsAndMedians(t *testing.T) {
	b := &bench{scratch: t.TempDir(), rounds: 3}
	var order []string
	enter := func(name string, once bool, seconds ...float64) contender {
		return contender{name: name, once: once, run: func() (s sample, err error) {
			order = append(order, name)
			s.seconds = seconds[0]
			seconds = seconds[1:]
			return s, os.Mkdir(b.out("litter"), 0o777) // fails unless the folder was emptied
		}}
	}
	race, err := b.race(inputs{}, enter("a", false, 9, 1, 2), enter("b", true, 8), enter("c", false, 4, 4, 1))
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "b", "c", "a", "c", "a", "c"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
	other := map[string]sample{"a": {seconds: 1}, "b": {seconds: 16}}
	if got := (results{race, other}).ratio("a", "b"); math.Abs(got-8) > 1e-9 {
		t.Errorf("the geometric mean of 4 and 16 is %v", got)
	}
}

func TestSerialSamplesAreCounted(t *testing.T) {
	recorded := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}},
		Sample: []*profile.Sample{
			{Value: []int64{1}, Label: map[string][]string{"stage": {"serial"}}},
			{Value: []int64{2}, Label: map[string][]string{"stage": {"parse"}}},
			{Value: []int64{5}},
		},
	}
	var data bytes.Buffer
	path := filepath.Join(t.TempDir(), "cpu.prof")
	if err := recorded.Write(&data); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	var count profileCount
	if err := count.addFile(path); err != nil || count.share() != 0.125 {
		t.Errorf("the share is %v, %v", count.share(), err)
	}
}

// Otherwise the rows for two cores would time one.
func TestProgramsDoNotThinkThemselvesOnALoginNode(t *testing.T) {
	for _, setting := range onComputeNode {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	if cpus, why := sched.CPUs(); strings.Contains(why, "login node") {
		t.Errorf("collect-h5 would use %d CPUs: %s", cpus, why)
	}
}
