package intake

import (
	"errors"
	"fmt"

	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/parse"
)

// Item is a table or the reason why there is none, and in an input's last item its ending.
type Item struct {
	Input  int    // its place among the inputs
	Member string // of a bundle, as it is called there
	// Path is the clean path that gives the table its name, also if it was refused.
	Path string

	HasTable bool
	Table    encode.Table
	Census   census.Table
	Integral bool // the text has only integer literals

	// Piece is the table's place among those that were cut from one file. For the
	// last of them, NextPiece is the name that a further one would have.
	Piece     int
	NextPiece string

	Warnings []parse.Warning
	// FooterWarning, unless it is zero, is due if few other files of the kind have such a footer.
	FooterWarning parse.Warning
	Refusal       error
	// Inexact says why the table does not give its source back, so that that must stay.
	Inexact error
	// NoTable says why a file that was tried as a table is kept as bytes. A survey has it without HasTable.
	NoTable error
	// Misfit means that such a file reads well, but does not meet what the flags or the collection demand.
	Misfit bool
	// Blank means that such a file has nothing but comments, as the result of a run that got no further.
	Blank bool
	// Lines is the length of a text that is kept as bytes, if that is wanted and was cheap to find.
	Lines int
	// Retracts says which earlier items of the input are void. Such an item has nothing else.
	Retracts Extent
	// Progress is how many bytes of the input the item accounts for.
	Progress int64
	// TextSaving is about how many bytes --precision text would save, if Tried.
	TextSaving int64
	Tried      bool

	End *Ending

	ending Ending
	weight int64
	labels []int // the columns that hold such, in a survey
}

// Extent is how much of an input an [Item] retracts.
type Extent uint8

// The extents.
const (
	Nothing    Extent = iota
	LatestFile        // the pieces of the file that the last item was from
	WholeInput
)

// Ending says how the reading of an input came out.
type Ending struct {
	Stamp source.Stamp
	// Err spoils the input as a whole, so that its tables must be taken back.
	Err error
}

// These endings are no fault of the input, and neither is job.ErrStopped.
var (
	ErrYoung = errors.New("modified too recently")
	ErrOurs  = errors.New("one of this job's own files")
)

// fatal is a failure of the job, as opposed to a fault of one input.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func asFatal(err error) error {
	if err == nil {
		return nil
	}
	return fatal{err}
}

// IsFatal reports whether an input's ending must end the job.
func IsFatal(err error) bool {
	_, is := errors.AsType[fatal](err)
	return is
}

func refusal(format string, args ...any) *parse.Error {
	return &parse.Error{Reason: fmt.Sprintf(format, args...)}
}

func isRefusal(err error) bool {
	_, is := errors.AsType[*parse.Error](err)
	return is
}

var items parallel.Pool[Item]

func newItem(o origin) *Item {
	it := items.Get()
	it.Member = o.member()
	it.Path = o.path
	return it
}

// size is about how much memory the item holds.
func (it *Item) size() int64 { return it.Table.Weight() + int64(100*len(it.Warnings)) }

func (it *Item) free() {
	it.Table.Reset()
	*it = Item{Table: it.Table}
	items.Put(it)
}

// lane passes on the items of one input. It holds the latest back, so that an
// input of one table makes one item.
type lane struct {
	queue  *queue
	input  int
	latest *Item
	added  int // items
}

func (l *lane) add(it *Item) {
	if l.latest != nil {
		l.queue.put(l.input, l.latest)
	}
	l.latest = it
	l.added++
}

func (l *lane) retract(e Extent) {
	it := newItem(origin{})
	it.Retracts = e
	l.add(it)
}

func (l *lane) refuse(o origin, err error) {
	it := newItem(o)
	it.Refusal = err
	l.add(it)
}

func (l *lane) finish(e Ending) {
	last := l.latest
	if last == nil {
		last = newItem(origin{})
	}
	last.ending = e
	last.End = &last.ending
	l.queue.put(l.input, last)
}
