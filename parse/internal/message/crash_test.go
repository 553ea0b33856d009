package message

import "testing"

func TestIsCrash(t *testing.T) {
	for line, want := range map[string]bool{
		"Segmentation fault (core dumped)":        true,
		"ERROR: Lost atoms: original 4 current 3": true,
		"  ERROR on proc 0: out of range":         true,
		"run 7: ERROR: no space left":             true,
		"ValueError: could not convert":           true,
		"Error: 137":                              true,
		"L2 error: 0.5 Error: disk full":          true,
		"Error: 1.2e-05":                          false,
		"ERROR: 1.2E-05":                          false,
		"Relative error: 0.31%":                   false,
		"Max error: 0":                            false,
		"STEP  ERROR":                             false,
		"WARNING: hot":                            false,
		"":                                        false,
	} {
		if IsCrash([]byte(line)) != want {
			t.Errorf("%q: got %v", line, !want)
		}
	}
}
