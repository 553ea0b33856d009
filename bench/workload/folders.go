package workload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
)

// WriteFolders creates a folder for each run in dir, such as T0.8_rho0.5/seed1.
// Each has tables of 1024×6 and 128×6, a log of 5 kB, an input deck, a job script,
// and a checkpoint of 2,048 doubles.
func WriteFolders(dir, style string, runs int) error {
	long, errLong := newSweep(style, 1, 1024)
	short, errShort := newSweep(style, 2, 128)
	if err := errors.Join(errLong, errShort); err != nil {
		return err
	}
	for i := range runs {
		temperature, density, seed := 1+float64(i/100)/4, float64(1+i/10%10)/10, 1+i%10
		folder := filepath.Join(dir, fmt.Sprintf("T%g_rho%g/seed%d", temperature, density, seed))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		a, _ := long.parameters(i)
		files := map[string][]byte{
			"thermo.dat": long.appendTable(nil, a),
			"rdf.dat":    short.appendTable(nil, a),
			"run.log":    short.log(),
			"state.chk":  short.checkpoint(),
			"deck.in":    fmt.Appendf(nil, "units lj\nlattice fcc %g\nvelocity all create %g %d\npair_style lj/cut\nrun\n", density, temperature, seed),
			"job.sh":     []byte("#!/bin/sh\n#SBATCH --time=10\nsimulate -in deck.in > run.log\n"),
		}
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(folder, name), content, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sweep) log() (text []byte) {
	for step := range 40 {
		text = fmt.Appendf(text, "Step %d is done after %.3f seconds.\n", 100*step, s.uniform())
		text = fmt.Appendf(text, "The neighbor lists were rebuilt %d times, and the energy has drifted by %.2e in all.\n", s.next()%20, s.normal())
	}
	return text
}

func (s *sweep) checkpoint() (data []byte) {
	for range 2048 {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(s.normal()))
	}
	return data
}
