package collect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// Shard is one of several parts of the inputs. The zero Shard is all of them.
type Shard struct{ Index, Of int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	index, of, _ := strings.Cut(text, "/")
	i, err1 := strconv.Atoi(index)
	n, err2 := strconv.Atoi(of)
	if err1 != nil || err2 != nil || i < 0 || i >= n {
		return Shard{}, fmt.Errorf("want I/N with I from 0 to N-1, such as 0/8")
	}
	return Shard{i, n}, nil
}

// has depends on the name alone, because other shards delete files meanwhile.
func (s Shard) has(name string) bool {
	return s.Of == 0 || xxh3.HashString(name)%uint64(s.Of) == uint64(s.Index)
}

// split returns the inputs of this shard, and those of the others. plainName gives the name of an input's dataset.
func (s Shard) split(inputs []source.Input, q source.Query, plainName func(string) string) (own, others []source.Input) {
	if s.Of == 0 {
		return inputs, nil
	}
	folders := map[string]bool{}
	for _, in := range inputs {
		if in.IsFolder() {
			folders[in.Name] = true
		}
	}
	for _, in := range inputs {
		lot := plainName(in.Name)
		if q.All && in.Form != source.Bundle {
			lot = lotOf(in, folders, q)
		}
		if s.has(lot) {
			own = append(own, in)
		} else {
			others = append(others, in)
		}
	}
	return own, others
}

// lotOf returns a name that all files of an input's run have in common, given the folders that the job takes.
func lotOf(in source.Input, folders map[string]bool, q source.Query) string {
	top := ""
	for name := in.Name; name != ""; name = sweep.FolderOf(name) {
		if folders[name] {
			top = name
		}
	}
	switch {
	case takesWorkingDir(q):
		return sweep.Lot(in.Name, in.IsFolder(), "")
	case top == "":
		return sweep.Neighbours(in.Name)
	case isDealtWhole(top, q):
		return top
	}
	return sweep.Lot(in.Name, in.IsFolder(), top)
}

// isDealtWhole reports whether a folder that the user has named may be one run:
// it is one of several inputs, or its name gives values.
func isDealtWhole(folder string, q source.Query) bool {
	return len(q.Args) != 1 || q.FilesFrom != "" || glob.HasWildcard(q.Args[0]) || sweep.HasValues(folder)
}

// groupRuns moves the files of each run next to the first of them, so that a part can end between runs.
func groupRuns(inputs []source.Input) []source.Input {
	var groups [][]source.Input
	places := map[string]int{}
	for _, in := range inputs {
		key := sweep.Neighbours(in.Name)
		place, isKnown := places[key]
		if !isKnown || in.Form != source.Plain || key == in.Name {
			place = len(groups)
			groups = append(groups, nil)
		}
		if in.Form == source.Plain {
			places[key] = place
		}
		groups[place] = append(groups[place], in)
	}
	return slices.Concat(groups...)
}
