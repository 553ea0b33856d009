package store

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// partPath turns collect.h5 into collect.0001.h5.
func partPath(path string, n int) string {
	ext := filepath.Ext(path)
	return fmt.Sprintf("%s.%04d%s", strings.TrimSuffix(path, ext), n, ext)
}

func (w *Writer) partPath(n int) string { return partPath(w.cfg.Path, n) }

// partNumber recognises the name of a part, and those of its lock and temporary files.
func (w *Writer) partNumber(name string) (n int, ok bool) {
	if !w.cfg.Parts && !w.cfg.WithParts {
		return 0, false
	}
	base := filepath.Base(w.cfg.Path)
	stem := strings.TrimSuffix(base, filepath.Ext(base)) + "."
	rest, ok := strings.CutPrefix(name, stem)
	if !ok {
		rest, ok = strings.CutPrefix(name, "."+stem)
	}
	digits, _, _ := strings.Cut(rest, ".")
	if !ok || digits == "" {
		return 0, false
	}
	n, _ = strconv.Atoi(digits)
	return n, n > 0 && (name == filepath.Base(w.partPath(n)) || commit.Owns(w.partPath(n), name))
}

// findParts returns the parts in order, and clears what killed runs left beside them.
func (w *Writer) findParts(ctx context.Context) (paths []string, err error) {
	parts, littered := map[int]bool{}, map[int]bool{}
	err = w.cfg.FS.List(fsys.Dir(w.cfg.Path), func(name string, _ fs.FileMode) {
		if n, ok := w.partNumber(name); ok && commit.Owns(w.partPath(n), name) {
			littered[n] = true
		} else if ok {
			parts[n] = true
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for the parts of %s: %w", w.cfg.Path, fsys.Cause(err))
	}
	for n := range littered {
		if w.cfg.DryRun {
			break
		}
		lock, err := w.acquire(ctx, w.partPath(n))
		if err != nil {
			return nil, err
		}
		lock.Release()
	}
	for _, n := range slices.Sorted(maps.Keys(parts)) {
		paths, w.lastPart = append(paths, w.partPath(n)), n
	}
	return paths, nil
}

// target returns the file for new tables.
func (w *Writer) target() *volume {
	if w.current == nil {
		w.lastPart++
		w.current = &volume{path: w.partPath(w.lastPart), id: int32(len(w.volumes))}
		w.volumes = append(w.volumes, w.current)
	}
	return w.current
}
