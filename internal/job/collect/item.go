package collect

import (
	"errors"
	"fmt"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/parse"
)

// item is what a reader hands to the writer: a table or the reason why there is
// none, and in an input's last item its ending.
type item struct {
	input  int
	weight int64

	member   string // of a bundle
	table    store.Table
	hasTable bool
	integral bool   // the table has only integer literals
	piece    int    // its place among the tables of a split file
	beyond   string // for the last piece of a split file, the name that a further one would have
	warnings []parse.Warning
	refusal  error
	progress int64 // bytes of the input that it accounts for

	end    *ending
	ending ending
}

// ending says how the reading of an input came out.
type ending struct {
	stamp source.Stamp
	// err spoils the input as a whole, so its tables are taken back.
	err error
}

// The endings that are no refusal.
var (
	errYoung   = errors.New("modified too recently")
	errOurs    = errors.New("one of this run's own files")
	errStopped = errors.New("stopped")
)

// fatal is a failure of the run, as opposed to a fault of one input.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

var items parallel.Pool[item]

func newItem(member string) *item {
	it := items.Get()
	it.member = member
	return it
}

func (it *item) size() int64 { return it.table.Weight() + int64(100*len(it.warnings)) }

func (it *item) free() {
	it.table.Reset()
	*it = item{table: it.table}
	items.Put(it)
}

// lane passes on the items of one input. It holds the latest back, so that an
// input of one table makes one item.
type lane struct {
	put    func(*item)
	latest *item
}

func (l *lane) add(it *item) {
	if l.latest != nil {
		l.put(l.latest)
	}
	l.latest = it
}

func (l *lane) refuse(member string, err error) {
	it := newItem(member)
	it.refusal = err
	l.add(it)
}

func (l *lane) finish(e ending) {
	if l.latest == nil {
		l.latest = newItem("")
	}
	l.latest.ending, l.latest.end = e, &l.latest.ending
	l.put(l.latest)
}

func refusal(line int, format string, args ...any) error {
	return &parse.Error{Line: line, Reason: fmt.Sprintf(format, args...)}
}

func isRefusal(err error) bool {
	_, is := errors.AsType[*parse.Error](err)
	return is
}

func message(path, member string, err error) report.Message {
	if e, ok := errors.AsType[*parse.Error](err); ok {
		return report.Message{Path: path, Member: member, Line: e.Line, Reason: e.Reason}
	}
	return report.Message{Path: path, Member: member, Reason: fsys.Cause(err).Error()}
}
