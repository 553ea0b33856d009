package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// findInputs lists the inputs, less the files that belong to the collection.
func findInputs(j *job.Job, cfg *Config, collection *store.Collection, stdin spool) (source.Found, error) {
	found, err := j.Search()
	if cfg.Shard.Of > 0 && cfg.Inputs.All {
		if err := checkShardOutput(j, found.Inputs); err != nil {
			return found, err
		}
	}
	found.Inputs = slices.DeleteFunc(found.Inputs, func(in source.Input) bool {
		base := filepath.Base(in.Path)
		isSpool := stdin.path != "" && base == filepath.Base(stdin.path)
		isOutput := !in.IsFolder() && collection.Owns(base) && inSameFolder(j.FS, in.Path, j.Output)
		return isSpool || isOutput
	})
	for _, miss := range found.Unmatched { // Other shards may have taken all.
		miss.IsDone = cfg.Shard.Of > 0
	}
	return found, err
}

// checkShardOutput keeps shards from collecting each other's outputs.
func checkShardOutput(j *job.Job, inputs []source.Input) error {
	prefix := "." + filepath.Base(j.Output) + "."
	for _, in := range inputs {
		// The output's lock shows whether the search has passed through its folder.
		if strings.HasPrefix(filepath.Base(in.Path), prefix) && inSameFolder(j.FS, in.Path, j.Output) {
			return report.Usagef("with %v the shards would collect each other's outputs; put those outside the folders", flagname.All)
		}
	}
	return nil
}

func inSameFolder(files fsys.FS, a, b string) bool {
	first, errA := files.Stat(fsys.Dir(a))
	second, errB := files.Stat(fsys.Dir(b))
	return errA == nil && errB == nil && first.ID == second.ID
}

// ownFiles returns the files that are never inputs, by whatever name they are found.
func ownFiles(j *job.Job, cfg *Config, lists []string) (map[fsys.ID]bool, error) {
	own := map[fsys.ID]bool{}
	for _, path := range append([]string{j.Output, j.Inputs.FilesFrom, cfg.MissingOut}, lists...) {
		if path == "" || path == "-" {
			continue
		}
		info, err := j.FS.Stat(path)
		if err == nil {
			own[info.ID] = true
		} else if slices.Contains(lists, path) && !isOutOfReach(err) {
			return nil, fmt.Errorf("cannot read the parameter list %s: %w", path, fsys.Cause(err))
		}
	}
	if cfg.Inputs.All {
		addOwnSurroundings(j, own, append([]string{j.Output, j.Inputs.FilesFrom, cfg.MissingOut}, lists...))
	}
	return own, nil
}

// addOwnSurroundings adds what only a job that takes everything could take: the
// working directory, the job's log, and the symbolic links on the way to its own files.
func addOwnSurroundings(j *job.Job, own map[fsys.ID]bool, paths []string) {
	if info, err := j.FS.Lstat("."); err == nil {
		own[info.ID] = true
	}
	for _, id := range fsys.StandardStreams() {
		own[id] = true
	}
	for _, path := range paths {
		addLinksOnTheWay(j.FS, own, path)
	}
}

func addLinksOnTheWay(files fsys.FS, own map[fsys.ID]bool, path string) {
	for end := 1; end <= len(path); end++ {
		if end < len(path) && path[end] != '/' {
			continue
		}
		step := path[:end]
		info, err := files.Lstat(step)
		if err != nil || !info.IsLink() || own[info.ID] {
			continue
		}
		own[info.ID] = true
		target, _ := files.Readlink(step) // Without it the output cannot be written either.
		if !filepath.IsAbs(target) {
			target = fsys.Beside(step, target)
		}
		addLinksOnTheWay(files, own, target)
	}
}

// isOutOfReach reports whether an error says that a path leads this user to no file. That of a stored list need not.
func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}

// earlier is what earlier jobs have stored.
type earlier struct {
	*store.Stored
	// sources holds the names of their sources by hash, since there may be
	// millions. It decides only whether an absent file is worth a complaint.
	sources  map[uint64]struct{}
	integers integers
}

// scanEarlier reads what the collection says about its entries, and shows each to visit. more is about how many will be added.
func scanEarlier(j *job.Job, collection *store.Collection, more int, visit func(*schema.Entry, store.Ticket)) (*earlier, error) {
	found := &earlier{sources: map[uint64]struct{}{}}
	var err error
	found.Stored, err = collection.Scan(j.Stop, more, func(e *schema.Entry, ticket store.Ticket) {
		visit(e, ticket)
		if !e.HasSource() {
			return
		}
		found.sources[xxh3.HashString(cmp.Or(e.Bundle, source.Clean(e.Filename)))] = struct{}{}
		if e.Kind == schema.Numbers {
			found.integers.add(e.Type.Class == element.Int || e.Type.Class == element.Uint)
		}
	})
	return found, err
}

// hasSource reports whether something is stored from a source of this name.
func (e *earlier) hasSource(name string) bool {
	_, has := e.sources[xxh3.HashString(name)]
	return has
}
