//go:build linux

package main

import (
	"fmt"
	"slices"
)

// otherTools times the quickest ways that people have to make one file of many tables.
func (b *bench) otherTools() error {
	const polars, duckDB, tarZstd = "Polars", "DuckDB", "tar and zstd -1"
	versions, err := output("", b.parquetPython, "-c", "import duckdb, polars; print('Polars', polars.__version__, 'DuckDB', duckdb.__version__)")
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\n", versions)
	for _, w := range []struct {
		style string
		goals map[string]float64
	}{
		{"fixed", map[string]float64{polars: 4, duckDB: 5, tarZstd: 2.5}},
		{"shortest", map[string]float64{polars: 3}},
	} {
		in, err := b.tables(w.style, b.files, usualRows)
		if err != nil {
			return err
		}
		peer := func(name string, argv ...string) contender {
			return b.program(name, 1, in.dir, slices.Concat(argv, in.names)...)
		}
		race, err := b.raceAndPrint(fmt.Sprintf("%s, %d files", w.style, b.files), b.files, in,
			peer(polars, b.parquetPython, b.peer("to_parquet.py"), "polars", b.out("all.parquet")),
			peer(duckDB, b.parquetPython, b.peer("to_parquet.py"), "duckdb", b.out("all.parquet")),
			peer(tarZstd, "bash", "-o", "pipefail", "-c", `tar cf - "$@" | zstd -1 -q -o "$0"`, b.out("all.tar.zst")),
			b.collector(oneCore, 1, in))
		if err != nil {
			return err
		}
		for _, name := range []string{polars, duckDB, tarZstd} {
			if goal, isSet := w.goals[name]; isSet {
				b.atLeast(w.style+", against "+name, race[name].seconds/race[oneCore].seconds, goal, times)
			}
		}
	}
	return nil
}
