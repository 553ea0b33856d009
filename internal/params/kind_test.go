package params

import (
	"strings"
	"testing"
)

func TestKind(t *testing.T) {
	for want, paths := range map[string][]string{
		"output_#_#.dat": {"output_6_10064217.dat", "a1/output_-0.5_1e-3.dat.gz", "output_+1.0D+03_.5.dat", "output_5._5..dat"},
		"T#_h#.dat":      {"T0.5_h-1.dat", "T1_h1.dat", "T0p5_h-01.dat", "T1_h0p5.dat"},
		"#-#-#.log":      {"2024-01-02.log", "1--2-3.log"},
		"fort.#":         {"fort.10"},
		"ising_#d#_#eV":  {"ising_2d3_5eV"},
		"sim-L#-T#":      {"sim-L16-T0.5"},
		"energy.dat":     {"T1/energy.dat"},
		"ck_#.h5":        {"ck_9f3cab.h5", "ck_1234e8.h5", "ck_7.h5"},
		"o_m=#_a#.dat":   {"o_m=xy_a10000.dat", "o_m=3d_a1.dat", "o_m=-1.5e-3_a1e-3.dat"},
		"":               {""},
	} {
		for _, path := range paths {
			if got := Kind(path); got != want {
				t.Errorf("the kind of %q is %q, want %q", path, got, want)
			}
		}
	}
}

func TestValuesOfNames(t *testing.T) {
	for want, paths := range map[string][]string{
		"8 0.5 ":     {"out_8_0.50.dat", "a1/ck_L08_T+.5.h5", "8_0.5"},
		"0 -10 ":     {"o_000_-10.0.dat.gz"},
		"xy 9f3cab ": {"o_m=xy_9f3cab.dat"},
		"":           {"T1/energy.h5"},
	} {
		for _, path := range paths {
			if got := strings.ReplaceAll(Values(path), "\x00", " "); got != want {
				t.Errorf("the values of %q are %q, want %q", path, got, want)
			}
		}
	}
}

func BenchmarkKind(b *testing.B) {
	for b.Loop() {
		Kind("sweep/output_6_10064217.dat")
	}
}
