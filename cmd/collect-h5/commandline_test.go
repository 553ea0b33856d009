package main

import (
	"slices"
	"strings"
	"testing"
)

func TestBriefCommandLine(t *testing.T) {
	for want, args := range map[string][]string{
		`collect-h5 --attr 'note=a b\nc' '*.dat'`:        {"--attr", "note=a b\nc", "*.dat"},
		"collect-h5 -o o.h5 a [5 more] g h i --level 9":  strings.Fields("-o o.h5 a b c d e f g h i --level 9"),
		"collect-h5" + strings.Repeat(" -q", 663) + " …": slices.Repeat([]string{"-q"}, 9999),
	} {
		if got := briefCommandLine(args); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
