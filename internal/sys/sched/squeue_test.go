package sched

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// standInSqueue makes a shell script the only squeue on PATH.
func standInSqueue(t *testing.T, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "squeue"), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestOtherSlurmJobs(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(folder, link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_JOB_ID", "12")
	t.Setenv("SLURM_TIME_FORMAT", "relative")
	t.Setenv("SQUEUE_NAMES", "collect")
	standInSqueue(t, `[ "$SLURM_TIME_FORMAT" = %s ] && [ -z "$SQUEUE_NAMES" ] || exit 1
echo 'CLUSTER: main'
echo '10 10_[3-9%2] PENDING N/A /gone'
echo '11 10_1 RUNNING 1700000000 /gone/my runs/'
echo '12 10_2 RUNNING 1700000001 /gone'
echo '13 13 COMPLETING 1700000002 `+link+`'
echo '14 14 SUSPENDED Unknown /gone'`)

	got, answered := OtherSlurmJobs(t.Context())
	want := []SlurmJob{
		{"10_1", time.Unix(1700000000, 0), "/gone/my runs"},
		{"13", time.Unix(1700000002, 0), folder},
		{"14", time.Unix(0, 0), "/gone"},
	}
	if diff := cmp.Diff(want, got); diff != "" || !answered {
		t.Errorf("answered: %v\n%s", answered, diff)
	}
}

func TestOnlyAWholeListingIsAnAnswer(t *testing.T) {
	for script, want := range map[string]bool{
		"true":                              true,
		"exit 1":                            false,
		"echo '1 1 RUNNING 5 /'; exit 1":    false,
		"echo 'Please use sq in its place'": false,
		"echo '1 1 RUNNING'":                false,
	} {
		standInSqueue(t, script)
		if jobs, answered := OtherSlurmJobs(t.Context()); answered != want || len(jobs) > 0 {
			t.Errorf("%s: %v, answered: %v", script, jobs, answered)
		}
	}

	t.Setenv("PATH", t.TempDir())
	if _, answered := OtherSlurmJobs(t.Context()); answered {
		t.Error("there is an answer without squeue")
	}

	standInSqueue(t, "exec /bin/sleep 60")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, answered := OtherSlurmJobs(ctx); answered {
		t.Error("there is an answer from a squeue that hangs")
	}
}
