//go:build linux

package main

import (
	"flag"
	"fmt"
	"os"
)

// A section is one thing that can be asked for with -only.
type section struct {
	name, about string
	group       string
	run         func(*bench) error // nil for the parts of the one race in workloads
}

// The groups of sections, which -only takes too. The first two are the default.
const (
	speed  = "speed"
	growth = "growth"
	extra  = "extra"
	heavy  = "heavy"
)

var sections = []section{
	{"one-core", "the headline: against the recipe, on one core", speed, nil},
	{"two-cores", "against the recipe, on two cores", speed, nil},
	{"stack", "--layout stack against the recipe, on one core", speed, nil},
	{"cpp", "against the C++ peer, on one core", speed, nil},
	{"floor", "against only reading, writing, syncing and rereading", speed, nil},
	{"variants", "the same table saved in other ways, and a build without assembly", speed, (*bench).otherWaysToSave},
	{"tools", "against Polars, DuckDB and tar | zstd, on one core", speed, (*bench).otherTools},
	{"corpus", "many copies of each real file in -corpus", speed, (*bench).realFiles},
	{"serial", "the share of the CPU time that only one goroutine can do", speed, (*bench).serialShare},
	{"bundle", "one bundle on one core, against tar xzf and the recipe", speed, (*bench).oneBundle},
	{"folders", "--all on 1,000 run folders, against tar czf and rm -r", speed, (*bench).runFolders},
	{"small", "30,000 files of 8 rows, and verify and ls --where on them", speed, (*bench).smallFiles},
	{"extract", "extract against tar xzf, on one core", speed, (*bench).extract},
	{"table", "table --per-run --by against h5py and numpy", speed, (*bench).meansOverRuns},
	{"add", "adding one table to 900 MB, against cp, sync and cmp", speed, (*bench).addOne},
	{"add-many", "adding 30,000 small tables to one, against a new collection", speed, (*bench).addMany},
	{"size", "the size beside tar.gz, also with --precision text", speed, (*bench).sizes},

	{"big-files", "memory for a hundred files of 4 MB", growth, (*bench).bigFiles},
	{"cut-bundle", "dead space after three tries with a cut bundle", growth, (*bench).cutBundle},
	{"cube-adds", "the size of a cube that was added to 150 times", growth, (*bench).cubeAdds},
	{"parts", "CPU time for 1,819 parts against 182", growth, (*bench).manyParts},
	{"depth", "CPU time for folders 400 deep against 40", growth, (*bench).deepFolders},
	{"interleaved", "CPU time to collect the files of two interleaved cube parts again", growth, (*bench).interleavedCubes},
	{"long-header", "CPU time for one header of 1 MB among 2,000 layers", growth, (*bench).longHeader},

	{"tar", "against the time of tar czf, on one core", extra, nil},
	{"parse", "the parser alone against std::from_chars", extra, (*bench).parseAlone},
	{"bundles", "eight bundles on two cores, against tar xzf and the recipe", extra, (*bench).eightBundles},
	{"slow", "with deletion, and 5 ms added to every open, stat and unlink", extra, (*bench).slowCalls},
	{"ls", "ls --where on 100,000 datasets, against h5py", extra, (*bench).query},

	{"many-files", "time and memory for up to 1,000,000 small files (6 GB of disk)", heavy, (*bench).manyFiles},
	{"many-bundles", "memory for 1,000 bundles, with 128 open files allowed", heavy, (*bench).manyBundles},
	{"large", "memory for a table of 2 GB", heavy, (*bench).largeTable},
}

func (s section) answersTo(name string) bool {
	isDefault := s.group == speed || s.group == growth
	return name == s.name || name == s.group || name == "all" || name == "default" && isDefault
}

// choose returns the names of the sections that -only asks for.
func choose(names []string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		known := false
		for _, s := range sections {
			if s.answersTo(name) {
				wanted[s.name] = true
				known = true
			}
		}
		if !known {
			return nil, fmt.Errorf("there is no section %q; ONLY=help lists them", name)
		}
	}
	return wanted, nil
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: make compare [ONLY=SECTION,GROUP,...] [COMPAREFLAGS='FLAG...']")
	fmt.Fprintf(os.Stderr, "\nThe default is the groups %s and %s.\n", speed, growth)
	for i, s := range sections {
		if i == 0 || s.group != sections[i-1].group {
			fmt.Fprintf(os.Stderr, "\n%s:\n", s.group)
		}
		fmt.Fprintf(os.Stderr, "  %-15s %s\n", s.name, s.about)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}
