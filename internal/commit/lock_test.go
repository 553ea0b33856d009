package commit

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

func TestABeatingLockOutlivesItsTimeout(t *testing.T) {
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "1500ms")
	target := filepath.Join(t.TempDir(), "c.h5")
	first, err := Acquire(t.Context(), fsys.OS{}, target, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Release()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	if _, err := Acquire(ctx, fsys.OS{}, target, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second Acquire gives %v", err)
	}
	if err := first.Check(); err != nil {
		t.Error(err)
	}
}

func TestOnlyOurOwnNamesAreSwept(t *testing.T) {
	for name, want := range map[string]bool{
		".c.h5.lock": true, ".c.h5.ABCDEFGH2345.tmp": true,
		".c.h5.my-own-notes.tmp": false, ".c.h5.old.ABCDEFGH2345.tmp": false, ".d.h5.ABCDEFGH2345.tmp": false, "c.h5": false,
	} {
		if Owns("dir/c.h5", name) != want {
			t.Errorf("Owns(%q) is not %v", name, want)
		}
	}
}
