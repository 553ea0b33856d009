package params

import "testing"

func TestKind(t *testing.T) {
	for want, paths := range map[string][]string{
		"output_#_#.dat": {"output_6_10064217.dat", "a1/output_-0.5_1e-3.dat.gz", "output_+1.0D+03_.5.dat", "output_5._5..dat"},
		"T#_h#.dat":      {"T0.5_h-1.dat", "T1_h1.dat", "T0p5_h-01.dat"},
		"#-#-#.log":      {"2024-01-02.log", "1--2-3.log"},
		"fort.#":         {"fort.10"},
		"ising_#d#_#eV":  {"ising_2d3_5eV"},
		"sim-L#-T#":      {"sim-L16-T0.5"},
		"energy.dat":     {"T1/energy.dat"},
		"":               {""},
	} {
		for _, path := range paths {
			if got := Kind(path); got != want {
				t.Errorf("the kind of %q is %q, want %q", path, got, want)
			}
		}
	}
}

func BenchmarkKind(b *testing.B) {
	for b.Loop() {
		Kind("sweep/output_6_10064217.dat")
	}
}
