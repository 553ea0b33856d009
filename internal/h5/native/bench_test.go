package native_test

import (
	"math/rand/v2"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
)

const benchTables = 100_000

func reportEach(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*benchTables), "ns/table")
}

// benchCalls puts the same small table under many names.
func benchCalls() []call {
	calls := make([]call, benchTables)
	contents := table(0)
	for i := range calls {
		calls[i] = call{tableName(i), contents}
	}
	return calls
}

func BenchmarkBuild(b *testing.B) {
	calls := benchCalls()
	b.ReportAllocs()
	for b.Loop() {
		builder := native.NewBuilder(discard{}, level)
		for _, c := range calls {
			if err := builder.Put(c.name, c.contents); err != nil {
				b.Fatal(err)
			}
		}
		check(b, builder.Finish(nil))
	}
	reportEach(b)
}

func BenchmarkWalk(b *testing.B) {
	file := buildNative(b, tables(0, benchTables))
	for name, filter := range map[string]h5.Filter{
		"all":   {},
		"where": {Attrs: func(_ string, get func(string) any) bool { return get("seed") == int64(7) }},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				check(b, openNative(b, file, nil).Walk("", filter, func(_ *h5.Dataset, err error) error { return err }))
			}
			reportEach(b)
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	calls := benchCalls()
	r := openNative(b, buildNative(b, calls), nil)
	for name, next := range map[string]func(i int) int{
		"same":     func(int) int { return 0 },
		"in order": func(i int) int { return i % benchTables },
		"random":   func(int) int { return rand.IntN(benchTables) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := r.Lookup(calls[next(i)].name); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
