package parse

import (
	"errors"
	"strings"
	"testing"
)

func TestADamagedTableIsToldFromNoTable(t *testing.T) {
	rows := "# t x y\n" + strings.Repeat("1 2.25 3.25\n", 3)
	whole := frame(0, "1 0.5", "2 0.7", "3 0.9")
	log := logTop + "Step E\n0 0.5\n9 0.7\n" + logBelow + "Step E T\n9 1 2\n10 1 2\n"
	for text, damaged := range map[string]bool{
		rows + "2 2.2":                                    true,
		rows + "2 2.25\n":                                 false,
		rows + "2 2.25 3.2":                               true,
		rows + "2 2.25 -":                                 true,
		rows + "2 2.25 3.1e":                              true,
		"t,x,y\n1,2.5,3.5\n2,2.5,3\n3,2":                  true,
		"a,1.5,2\nb,2.5,3\nc,3.5,4\nd,4":                  true,
		rows + "2 2.Segmentation fault\n":                 true,
		rows + "2 2.25\nKilled\n":                         true,
		rows + "slurmstepd: error: oom\n" + rows:          true,
		rows + "\x00\x00\x00\x00":                         true,
		whole + strings.TrimSuffix(whole, "3 0.9\n"):      true,
		whole + strings.TrimSuffix(whole, " 0.9\n"):       true,
		whole + whole + whole[:45]:                        true,
		log + "11 1":                                      true,
		strings.Repeat("1 2 3\n4\n", 3) + "1 2":           true,
		"":                                                false,
		"#!/bin/sh\nsrun -n 4 ./sim\n":                    false,
		"It ran for 3 days.\nThen it stopped.\n":          false,
		"10 20\n0.1 0.2\n1000\n":                          false,
		"1,5 2,5\n3,5 4,5\n":                              false,
		"\x7fELF\x02\x01\x00\x00":                         false,
		"cell\n1.0 0 0\n0 1 0\n0 0 1\n2\nDirect\n0 0 0\n": false,
		"atoms\n1.5 0 0\n2.5 1 0\n3.5 0 1\nmesh\n4 4 4\n": false,
	} {
		_, err := blocksAllWays(t, []byte(text), Options{})
		if refusal, refused := errors.AsType[*Error](err); !refused || refusal.Damaged != damaged {
			t.Errorf("%q: got %#v, want Damaged to be %v", text, err, damaged)
		}
	}
}
