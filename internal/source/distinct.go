package source

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// distinct drops each of the sorted inputs that is another spelling of an
// earlier one, as when a link leads to its folder.
func distinct(ctx context.Context, files fsys.FS, inputs []Input, inFlight int) []Input {
	inputs = slices.CompactFunc(inputs, func(a, b Input) bool { return a.Path == b.Path })
	aliases := aliasedFolders(ctx, files, foldersOf(inputs), inFlight)
	if len(aliases) == 0 {
		return inputs
	}

	type entry struct {
		folder fsys.ID
		base   string
	}
	seen := map[entry]bool{}
	return slices.DeleteFunc(inputs, func(in Input) bool {
		folder, aliased := aliases[fsys.Dir(in.Path)]
		if !aliased {
			return false
		}
		_, base := filepath.Split(in.Path) // It is "" for a folder itself.
		e := entry{folder, base}
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
}

// foldersOf returns each spelling of an input's folder once.
func foldersOf(inputs []Input) []string {
	var folders []string
	seen := map[string]bool{}
	for _, in := range inputs {
		if folder := fsys.Dir(in.Path); !seen[folder] {
			seen[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}

// aliasedFolders returns the identity of each folder that is also given under another spelling.
func aliasedFolders(ctx context.Context, files fsys.FS, folders []string, inFlight int) map[string]fsys.ID {
	if len(folders) < 2 {
		return nil
	}
	var unknown fsys.ID
	ids := make([]fsys.ID, len(folders))
	_ = parallel.Each(len(folders), inFlight, func(i int) error {
		if info, err := files.Stat(folders[i]); err == nil {
			ids[i] = info.ID
		}
		return ctx.Err()
	})

	spellings := map[fsys.ID]int{}
	for _, id := range ids {
		spellings[id]++
	}
	aliases := map[string]fsys.ID{}
	for i, id := range ids {
		if id != unknown && spellings[id] > 1 {
			aliases[folders[i]] = id
		}
	}
	return aliases
}
