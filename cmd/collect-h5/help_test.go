package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

func TestHelpShowsEachFlagOnceUnderAHeading(t *testing.T) {
	root := new(app).newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		help := runOn(fsys.OS{}, append(strings.Fields(cmd.CommandPath())[1:], "--help")...).Expect(t, 0).Stdout
		if _, flags, found := strings.Cut(help, "Other flags:"); found {
			t.Errorf("%s: help.go has no heading for:%s", cmd.Name(), flags)
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			start := "\n      --"
			if f.Shorthand != "" {
				start = "\n  -" + f.Shorthand + ", --"
			}
			if n := strings.Count(help, start+f.Name+" "); n != 1 && !f.Hidden {
				t.Errorf("%s: the help lists --%s %d times", cmd.Name(), f.Name, n)
			}
		})
	}
}
