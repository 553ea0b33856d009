// Package intake turns inputs into packed tables, many at once, and hands them
// over in input order. Its goroutines are given values only, so none of them can
// reach the writer.
package intake

import (
	"context"
	"path"
	"runtime"
	"time"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/sys/sched"
	"github.com/collecth5/collect-h5/parse"
)

// Config says how inputs become tables. Many fields are the flags of the same names.
type Config struct {
	FS   fsys.FS
	Jobs int
	// Query says whether the inputs are bundles, which of their members are tables, and how many may be open.
	Query source.Query
	// Own holds the files that are never inputs.
	Own map[fsys.ID]bool
	// Spool is the path of the input that holds standard input, or "".
	Spool string

	MinAge              time.Duration
	StoreOther, Salvage bool
	// IgnoresWriters lets a survey look into files that are open for writing.
	IgnoresWriters bool
	SplitRows      int
	Finished       string
	Parse          parse.Options

	Options schema.Options
	Rules   *params.Rules
	// Configs has the clean paths of the inputs that are configurations. ConfigFinder is for the members of bundles.
	Configs      map[string]bool
	ConfigFinder params.ConfigFinder
	// ExpectShape is the user's demand and Layer the cube's. A side of 0 allows any.
	ExpectShape, Layer schema.Shape
	Target             convert.Target

	Packing encode.Packing
	// Scratch opens a nameless file, for a large member of a bundle.
	Scratch func() (fsys.File, error)
}

// PlainName is the name of the dataset for a clean path, before --group-by and --split-rows.
func (c *Config) PlainName(clean string) string {
	if c.Options.Flat {
		return path.Base(clean)
	}
	return clean
}

// Read passes the items of all inputs to consume, in order, on the caller's
// goroutine. An item is valid until consume returns. If that fails, or once ctx
// ends, no further input is started.
func Read(ctx context.Context, cfg Config, inputs []source.Input, consume func(*Item) error) error {
	in := &intake{Config: cfg, inputs: inputs}
	return in.run(ctx, in.limits(sched.MemoryLimit()), consume)
}

// Survey is Read for tables that are only to be looked at: they are described
// and named, but have no values. If few, little is read that may not be needed.
func Survey(ctx context.Context, cfg Config, inputs []source.Input, few bool, consume func(*Item) error) error {
	in := &intake{Config: cfg, inputs: inputs, surveying: true}
	l := in.limits(sched.MemoryLimit())
	if few && cfg.Query.Bundles {
		l.window, l.weight = 1, 0
	} else if few {
		l.window = 2
	}
	return in.run(ctx, l, consume)
}

// intake is what the goroutines of one Read or Survey share. Only labels changes.
type intake struct {
	Config
	inputs    []source.Input
	surveying bool
	labels    labelFinder
}

const (
	// workerMemory is about the most that a worker holds: a text of maxWhole, its values and their chunks.
	workerMemory = 40 << 20
	// smallFile is the largest file that is read while waiting for a worker.
	smallFile = 256 << 10
)

// limits returns how far reading may run ahead of writing. Under a limit on
// memory, workers get a quarter, and the queue and the small files a sixteenth each.
func (in *intake) limits(memory int64, isLimited bool) limits {
	cpus := min(max(in.Jobs, 1), runtime.GOMAXPROCS(0))
	inFlight := max(in.Query.InFlight, 1)
	l := limits{readers: inFlight, workers: cpus, weight: int64(min(16+8*cpus, 96)) << 20}
	if in.Query.Bundles || in.SplitRows > 0 { // Long streams need CPUs, and not round trips.
		l.readers = min(max(in.Jobs, 1), inFlight, 16)
	}
	if isLimited {
		l.workers = min(l.workers, max(1, int(memory/4/workerMemory)-1)) // The first input may have one more.
		l.readers = min(l.readers, max(1, int(memory/16/smallFile)))
		l.weight = min(l.weight, memory/16)
	}
	l.window = max(l.readers, 48) + 16
	return l
}

func (in *intake) run(ctx context.Context, l limits, consume func(*Item) error) error {
	q := newQueue(len(in.inputs), l)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &crew{spare: min(l.readers, len(in.inputs))}
	c.life = func() { in.readInputs(ctx, q, c) }
	c.grow(l.workers + 1)
	err := q.drain(consume, cancel)
	c.readers.Wait()
	return err
}

// readInputs is the life of one reader.
func (in *intake) readInputs(ctx context.Context, q *queue, c *crew) {
	parallel.OneOfMany()
	q.join()
	r := reader{intake: in, ctx: ctx, queue: q, crew: c}
	for {
		input, ok := q.claim()
		if !ok {
			return
		}
		r.lane = lane{queue: q, input: input}
		r.fetchStart = time.Now()
		stamp, err := r.readInput(in.inputs[input])
		r.endFetch()
		r.releaseWorker()
		if err != nil && ctx.Err() != nil {
			err = job.ErrStopped
		}
		r.lane.finish(Ending{Stamp: stamp, Err: err})
	}
}
