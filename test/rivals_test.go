package test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/collecth5/collect-h5/test/harness"
)

func TestFourCollectorsAtOnce(t *testing.T) {
	t.Parallel()
	for name, glob := range map[string]func(int) string{
		"their own inputs": func(i int) string { return fmt.Sprintf("output_%d??.dat", i+1) },
		"the same inputs":  func(int) string { return "output_*.dat" },
	} {
		t.Run(name, func(t *testing.T) {
			dir := WriteFiles(t, t.TempDir(), TableSet(100, 500))
			var rivals []*Process
			for i := range 4 {
				rivals = append(rivals, NewProcess(dir, Binary(t), glob(i)))
				Check(t, rivals[i].Start())
			}
			for _, p := range rivals {
				p.Finish(t).Expect(t, 0)
			}
			ExpectStored(t, dir, TableSet(100, 500))
			ExpectFiles(t, dir, "collect.h5")
		})
	}
}

func TestALockFromAnotherHost(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 1), map[string]string{
		".collect.h5.lock": `{"host":"far","pid":4194305,"token":"T"}`, ".collect.h5.AAAAAAAAAAAA.tmp": "",
	}))
	p := NewProcess(dir, Binary(t), "*.dat").With("COLLECT_H5_LOCK_TIMEOUT=2s")
	Check(t, p.Start())
	for range 150 {
		Check(t, os.Chtimes(filepath.Join(dir, ".collect.h5.lock"), time.Now(), time.Now()))
		time.Sleep(20 * time.Millisecond)
	}
	ExpectFiles(t, dir, ".collect.h5.lock", ".collect.h5.AAAAAAAAAAAA.tmp", "output_0.dat")
	p.Finish(t).Expect(t, 0, "process 4194305 on far")
	ExpectFiles(t, dir, "collect.h5")
}
