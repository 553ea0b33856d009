// Package workload generates the result files of a made-up parameter sweep,
// for benchmarks and tests.
//
// A file has six columns: time, two random walks, a damped oscillation with
// noise, white noise and a positive energy. The same arguments always give the
// same files.
package workload

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// Styles names the ways of printing a table with one format of printf. All but
// the last are timed by `make compare`; repr is there for correctness.
var Styles = []string{"savetxt", "fortran", "general", "fixed", "integer", "repr"}

// Variants names the other ways in which people save the same table:
//
//	shortest  the fewest digits that read back, as from Python, pandas and Julia
//	rounded   the same after round(x, 6)
//	records   CSV with a line of names and a column of text
//	complex   three columns of (re,im)
//	frames    16 frames, each under a count and a title
//	log       between lines of prose
//	uneven    with one to three blanks between the numbers
//	cr        with lines that end in CR
//	comments  with a comment at the end of each row
//	widths    in fields of FieldWidth bytes that may touch
var Variants = []string{"shortest", "rounded", "records", "complex", "frames", "log", "uneven", "cr", "comments", "widths"}

// All returns Styles and then Variants.
func All() []string { return slices.Concat(Styles, Variants) }

// Text returns the first file that [Write] makes from the same arguments. It
// panics if style is not one of [All].
func Text(style string, seed uint64, rows int) []byte {
	s, err := newSweep(style, seed, rows)
	if err != nil {
		panic(err)
	}
	a, _ := s.parameters(0)
	return s.appendTable(nil, a)
}

// Write creates files named output_<a>_<seed>.dat in dir, and a params.list
// with the line "<a> <seed>" for each. It returns their base names.
func Write(dir, style string, files int, seed uint64, rows int) ([]string, error) {
	s, err := newSweep(style, seed, rows)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	var names []string
	var list, text []byte
	for i := range files {
		a, runSeed := s.parameters(i)
		name := fmt.Sprintf("output_%d_%d.dat", a, runSeed)
		text = s.appendTable(text[:0], a)
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return nil, err
		}
		names = append(names, name)
		list = fmt.Appendf(list, "%d %d\n", a, runSeed)
	}
	return names, os.WriteFile(filepath.Join(dir, "params.list"), list, 0o666)
}

const timeStep = 0.01

// A sweep draws all its files from one SplitMix64 sequence.
type sweep struct {
	style
	state uint64
	rows  int
	waves map[int][]float64 // by parameter a
}

func newSweep(name string, seed uint64, rows int) (*sweep, error) {
	style, ok := styles[name]
	if !ok {
		return nil, fmt.Errorf("unknown style %q; the styles are %v", name, All())
	}
	if style.appendRow == nil {
		style.appendRow = (*sweep).appendPlainRow
	}
	if rows < 0 {
		return nil, fmt.Errorf("a table cannot have %d rows", rows)
	}
	return &sweep{style: style, state: seed, rows: rows, waves: map[int][]float64{}}, nil
}

func (s *sweep) next() uint64 {
	s.state += 0x9e3779b97f4a7c15
	z := s.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *sweep) uniform() float64 { return float64(s.next()>>11) * 0x1p-53 }

// normal has mean 0 and variance 1, and is roughly Gaussian.
func (s *sweep) normal() float64 {
	return (s.uniform() + s.uniform() + s.uniform() + s.uniform() - 2) * 1.7320508
}

// parameters draws the parameters of run i. No two runs share a seed.
func (s *sweep) parameters(i int) (a, seed int) {
	a = 6 + int(s.next()%5)
	return a, 10_000_000 + i*83 + int(s.next()%83)
}

// wave returns the damped oscillation of every run with parameter a.
func (s *sweep) wave(a int) []float64 {
	if s.waves[a] == nil {
		for r := range s.rows {
			t := float64(r) * timeStep
			s.waves[a] = append(s.waves[a], math.Exp(-t/float64(a))*math.Cos(float64(a)*t))
		}
	}
	return s.waves[a]
}

func (s *sweep) appendTable(text []byte, a int) []byte {
	var x, y float64
	for r, wave := range s.wave(a) {
		x += s.normal()
		y += s.normal()
		noise := s.normal()
		values := [...]float64{float64(r) * timeStep, x, y, wave + 0.01*s.normal(), noise, 100 + x*x/50 + noise*noise}
		text = s.appendRow(s, text, row{r, values})
	}
	return text
}
