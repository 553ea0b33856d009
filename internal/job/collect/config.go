// Package collect is the main job: it turns text tables into a collection, and
// then deletes them.
//
//	find → read → parse → encode → write → sync → verify → publish → delete
//	       ───── many at once ────  in order
package collect

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// Config describes a run. Most fields are the flags of the same names.
type Config struct {
	FS      fsys.FS
	Inputs  source.Query // the argument "-" is Inputs.Stdin
	Output  string
	Creator string
	// Stop ends the reading when it is done; what was read is still published.
	Stop context.Context

	Keep, DryRun, Strict, Replace bool
	StoreOther, Salvage           bool
	AcceptShort                   bool
	PartSize                      int64
	MinAge                        time.Duration
	Shard                         Shard
	SplitRows                     int
	ExpectShape                   store.Shape // 0 stands for any
	Parse                         parse.Options
	Attrs                         []attr.Attr
	MissingOut                    string
	Level, Jobs                   int

	// Options holds the flags that a collection records, and Given names those
	// that the user gave. For the others, the collection's values hold.
	Options store.Options
	Given   func(flag string) bool
}

func (c *Config) validate() error {
	switch _, isBundle := source.CutBundleExt(c.Output); {
	case isBundle:
		return report.Usagef("%s would be an HDF5 file with a bundle's name; collect-h5 pack makes bundles", c.Output)
	case c.Strict && c.PartSize > 0:
		return report.Usagef("--strict publishes all or nothing, and --part-size publishes as it goes; choose one")
	case c.Options.Layout == store.Stack && len(c.Options.GroupBy) > 0:
		return report.Usagef("--group-by makes groups in a tree, and --layout stack has none")
	case c.StoreOther && !c.Inputs.Bundles:
		return report.Usagef("--store-other is for bundles; add --from-tars")
	case c.Salvage && !c.Inputs.Bundles:
		return report.Usagef("--salvage is for bundles; add --from-tars")
	case c.MissingOut != "" && c.Shard.Of > 0:
		return report.Usagef("a shard cannot know which runs are missing; merge the shards, then use ls --params --missing-out")
	}
	for _, err := range []error{c.Parse.Validate(), c.Inputs.Filter.Validate(), validateOptions(c.Options)} {
		if err != nil {
			return report.Usagef("%w", err)
		}
	}
	return nil
}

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

// ParseShape reads "ROWSxCOLS", where "*" gives 0.
func ParseShape(text string) (store.Shape, error) {
	rows, cols, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x")
	var sides [2]int
	for i, side := range []string{rows, cols} {
		if sides[i], _ = strconv.Atoi(side); sides[i] < 1 && side != "*" {
			return store.Shape{}, fmt.Errorf("want ROWSxCOLS, such as 1024x6 or '*x6'")
		}
	}
	return store.Shape{Rows: sides[0], Cols: sides[1]}, nil
}

func fits(s, want store.Shape) bool {
	return (want.Rows == 0 || s.Rows == want.Rows) && (want.Cols == 0 || s.Cols == want.Cols)
}
