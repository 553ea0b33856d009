package suite

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const files, rows = 500, 1024

// timeOutput times write, which must create the file at path, and reports its cost per table.
func timeOutput(b *testing.B, write func(path string) error) {
	path := filepath.Join(b.TempDir(), "collect.h5")
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		check(b, os.RemoveAll(path))
		b.StartTimer()
		check(b, write(path))
	}
	info, err := os.Stat(path)
	check(b, err)
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*files), "µs/table")
	b.ReportMetric(float64(info.Size())/files, "B/table")
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkPipeline is a whole run with --keep, on as many workers as -cpu says.
func BenchmarkPipeline(b *testing.B) {
	for _, layout := range []string{schema.Tree, schema.Stack} {
		for _, style := range workload.Styles {
			b.Run(layout+"/"+style, func(b *testing.B) {
				b.Chdir(b.TempDir())
				names, err := workload.Write(".", style, files, 1, rows)
				check(b, err)
				timeOutput(b, func(path string) error {
					done := report.Report{Watcher: report.Silent{}}
					err := collect.Run(b.Context(), collect.Config{
						Settings: job.Settings{
							FS: fsys.OS{}, Inputs: source.Query{Args: names, InFlight: source.DefaultInFlight}, Output: path,
							Keep: true, Jobs: runtime.GOMAXPROCS(0),
						},
						Level:   codec.DefaultLevel,
						Options: schema.Options{Layout: layout},
						Given:   func(flag flagname.Flag) bool { return flag == flagname.Layout },
					}, &done)
					if err == nil && done.Collected != files {
						b.Fatalf("collected %d of %d files: %v", done.Collected, files, done.Refused)
					}
					return err
				})
			})
		}
	}
}
