package params

import "testing"

func TestGuesses(t *testing.T) {
	for _, c := range []struct{ pattern, path, header, want string }{
		{path: "T0.8_rho0.5/seed1/thermo.dat", want: "seed=1 T=0.8f rho=0.5f"},
		{path: "T_0.8/rho_0.5/thermo.dat", want: "rho=0.5f T=0.8f"},
		{path: "T1/T2/o.dat", want: "T=2"},
		{path: "T1,L2.tar.gz/o.dat", want: "T=1 L=2"},
		{path: "6/run_7_8/o_42.dat", want: "p2=6 p3=7 p4=8"},
		{path: "a=1_n_steps=40_T0p5/o.dat", want: "n_steps=40 T=0.5f"},
		{path: "n_steps=40/L=8_T=1/o.dat"},
		{path: "beta_0.44_L_16.dat", want: "beta=0.44f L=16"},
		{path: "out_T_0p5_n_steps_40.dat", want: "T=0.5f n_steps=40"},
		{path: "md_T300K_h-0p5.dat", want: "T=300 h=-0.5f"},
		{path: "sim-L16-T0.5-dt1e-3.dat", want: "L=16 T=0.5f dt=0.001f"},
		{path: "sim-L=16-m=xy.dat", want: `L=16 m="xy"`},
		{path: "a=1_n_steps=40.dat", want: "n_steps=40"},
		{path: "header300K.dat", want: "param_header=300"},

		// These look alike, and give nothing.
		{path: "output_6.dat"},
		{path: "output_6_42.dat"},
		{path: "out_L8_T0.5.dat"},
		{path: "ising2d_N10k_3fa85f.dat"},
		{path: "run-1/2024-01-02/L-16-T-0.5.dat"},
		{path: "out_n_steps=40_m=xy_big_L=8.dat"},

		// They rank last.
		{path: "T0.8/o_T1.dat"},
		{path: "T0.8_L4/o.dat", header: "# T = 0.7", want: "L=4"},
		{pattern: "a{x}/*.dat", path: "T1/a2/T300K_h0p5.dat", want: "T=1"},
	} {
		r := rules(t, c.pattern, "")
		certain, warnings, err := r.For(c.path, c.header)
		if err != nil || warnings != nil {
			t.Fatal(c.path, warnings, err)
		}
		guesses := r.Guess(c.path, certain)
		if show(guesses) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.path, show(guesses), c.want)
		}
		if got := r.WithoutGuesses(c.path, c.header, append(certain, guesses...)); show(got) != show(certain) {
			t.Errorf("%s without guesses has %s, want %s", c.path, show(got), show(certain))
		}
	}
}

func TestFolderHasParams(t *testing.T) {
	for path, want := range map[string]bool{
		"runs/T0.8_rho0.5": true, "seed1/": true, "T_0.8": true, "model=xy": true, "0001": true,
		"runs": false, "T0.8/logs": false, "2024-01-02": false, "ising2d": false, ".": false, "": false,
	} {
		if FolderHasParams(path) != want {
			t.Errorf("%q gives parameters: %v", path, !want)
		}
	}
}
