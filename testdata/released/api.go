// Package released uses all of the first release's Go API, with the types that it had.
// It compiles for as long as no program that was written against that release is broken.
package released

import (
	"context"
	"io"
	"io/fs"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/h5read"
	"github.com/collecth5/collect-h5/h5write"
	"github.com/collecth5/collect-h5/parse"
	"github.com/collecth5/collect-h5/tarball"
)

// is compiles only if its argument can be used as a T.
func is[T any](T) {}

// A literal of holds compiles only if its keys differ, so only if the one beside false is true.
type holds map[bool]struct{}

func _() { // package h5read
	var _ map[h5read.File]bool
	is[func(*h5read.File) error]((*h5read.File).Close)
	is[func(*h5read.File, string) (*mat.Dense, error)]((*h5read.File).Dense)
	is[func(*h5read.File) ([]h5read.Run, error)]((*h5read.File).Runs)
	is[func(string) (*h5read.File, error)](h5read.Open)
	var _ h5read.Run
	is[*string](&new(h5read.Run).Name)
	is[*int](&new(h5read.Run).Rows)
	is[*int](&new(h5read.Run).Cols)
	is[*string](&new(h5read.Run).Type)
	is[*string](&new(h5read.Run).Filename)
	is[*string](&new(h5read.Run).Header)
	is[*string](&new(h5read.Run).Footer)
	is[*[]string](&new(h5read.Run).Columns)
	is[*map[string]any](&new(h5read.Run).Params)
}

func _() { // package h5write
	is[*error](&h5write.ErrRefused)
	var _ h5write.Info
	is[*string](&new(h5write.Info).Header)
	is[*[]string](&new(h5write.Info).Columns)
	is[*map[string]any](&new(h5write.Info).Params)
	is[func(context.Context, string, h5write.Options) (*h5write.Writer, error)](h5write.Open)
	var _ map[h5write.Options]bool
	is[*bool](&new(h5write.Options).Stack)
	is[*bool](&new(h5write.Options).Replace)
	var _ h5write.Writer
	is[func(*h5write.Writer, string, mat.Matrix, h5write.Info) error]((*h5write.Writer).Add)
	is[func(*h5write.Writer)]((*h5write.Writer).Close)
	is[func(*h5write.Writer, context.Context) error]((*h5write.Writer).Commit)
}

func _() { // package parse
	var _ map[parse.Error]bool
	is[*int](&new(parse.Error).Line)
	is[*string](&new(parse.Error).Reason)
	is[func(*parse.Error) string]((*parse.Error).Error)
	var _ map[parse.Field]bool
	is[*string](&new(parse.Field).Name)
	is[*parse.Kind](&new(parse.Field).Kind)
	is[*int](&new(parse.Field).Size)
	is[parse.Kind](parse.Float64)
	_ = holds{false: {}, parse.Float64 == 0: {}}
	is[parse.Kind](parse.Int64)
	_ = holds{false: {}, parse.Int64 == 1: {}}
	var _ map[parse.Kind]bool
	_ = (*uint8)(new(parse.Kind))
	is[func(parse.Kind) string](parse.Kind.String)
	var _ map[parse.Note]bool
	is[*int](&new(parse.Note).Row)
	is[*bool](&new(parse.Note).Trailing)
	is[*string](&new(parse.Note).Text)
	var _ parse.Options
	is[*string](&new(parse.Options).Delimiter)
	is[*rune](&new(parse.Options).Decimal)
	is[*[]string](&new(parse.Options).Comments)
	is[*int](&new(parse.Options).SkipRows)
	is[*[]int](&new(parse.Options).Widths)
	is[*[]string](&new(parse.Options).Missing)
	is[*bool](&new(parse.Options).Float)
	is[*bool](&new(parse.Options).AcceptShort)
	is[func(parse.Options) error](parse.Options.Validate)
	var _ parse.Parser
	is[*parse.Options](&new(parse.Parser).Options)
	is[func(parse.Parser) error](parse.Parser.Validate)
	is[func(*parse.Parser, []byte) (*parse.Table, error)]((*parse.Parser).Parse)
	is[parse.Kind](parse.Records)
	_ = holds{false: {}, parse.Records == 4: {}}
	var _ parse.Table
	is[*int](&new(parse.Table).Rows)
	is[*int](&new(parse.Table).Cols)
	is[*parse.Kind](&new(parse.Table).Kind)
	is[*[]parse.Field](&new(parse.Table).Fields)
	is[*bool](&new(parse.Table).Integral)
	is[*[]byte](&new(parse.Table).Data)
	is[*string](&new(parse.Table).Header)
	is[*string](&new(parse.Table).Footer)
	is[*[]string](&new(parse.Table).Columns)
	is[*[]parse.Note](&new(parse.Table).Notes)
	is[*[]parse.Warning](&new(parse.Table).Warnings)
	is[*string](&new(parse.Table).Format)
	is[func(*parse.Table) (*mat.Dense, bool)]((*parse.Table).Dense)
	is[func(*parse.Table) int]((*parse.Table).RowSize)
	is[parse.Kind](parse.Text)
	_ = holds{false: {}, parse.Text == 3: {}}
	is[parse.Kind](parse.Uint64)
	_ = holds{false: {}, parse.Uint64 == 2: {}}
	var _ map[parse.Warning]bool
	is[*int](&new(parse.Warning).Line)
	is[*string](&new(parse.Warning).Reason)
}

func _() { // package tarball
	is[tarball.Kind](tarball.Dir)
	_ = holds{false: {}, tarball.Dir == 1: {}}
	is[*error](&tarball.ErrCorrupt)
	is[*error](&tarball.ErrTruncated)
	is[tarball.Kind](tarball.File)
	_ = holds{false: {}, tarball.File == 0: {}}
	is[tarball.Kind](tarball.HardLink)
	_ = holds{false: {}, tarball.HardLink == 2: {}}
	var _ map[tarball.Kind]bool
	_ = (*int)(new(tarball.Kind))
	is[func(tarball.Kind) string](tarball.Kind.String)
	var _ map[tarball.Member]bool
	is[*string](&new(tarball.Member).Name)
	is[*tarball.Kind](&new(tarball.Member).Kind)
	is[*string](&new(tarball.Member).Link)
	is[*int64](&new(tarball.Member).Size)
	is[*time.Time](&new(tarball.Member).ModTime)
	is[*fs.FileMode](&new(tarball.Member).Mode)
	is[*int](&new(tarball.Member).UID)
	is[*int](&new(tarball.Member).GID)
	is[func(io.Writer, int, int) (*tarball.Writer, error)](tarball.NewGzipWriter)
	is[func(io.Reader) (*tarball.Reader, error)](tarball.NewReader)
	is[func(io.Writer) *tarball.Writer](tarball.NewWriter)
	is[tarball.Kind](tarball.Other)
	_ = holds{false: {}, tarball.Other == 4: {}}
	var _ map[tarball.Reader]bool
	is[func(*tarball.Reader) error]((*tarball.Reader).Close)
	is[func(*tarball.Reader) (*tarball.Member, error)]((*tarball.Reader).Next)
	is[func(*tarball.Reader, []byte) (int, error)]((*tarball.Reader).Read)
	is[func([]byte) bool](tarball.Sniff)
	is[tarball.Kind](tarball.Symlink)
	_ = holds{false: {}, tarball.Symlink == 3: {}}
	var _ tarball.Writer
	is[func(*tarball.Writer, *tarball.Member, io.Reader) error]((*tarball.Writer).Add)
	is[func(*tarball.Writer) error]((*tarball.Writer).Close)
}
