// Generate writes the result files of a made-up sweep, and its params.list.
//
//	go run ./bench/generate -style fortran -files 1000 DIR
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/collecth5/collect-h5/bench/workload"
)

func main() {
	style := flag.String("style", "savetxt", "how the table is printed: "+strings.Join(workload.All(), ", "))
	files := flag.Int("files", 1000, "number of files")
	rows := flag.Int("rows", 1024, "rows per file")
	seed := flag.Uint64("seed", 1, "seed of the random numbers")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: generate [flags] DIR")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if _, err := workload.Write(flag.Arg(0), *style, *files, *seed, *rows); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}
