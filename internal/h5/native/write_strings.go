package native

import (
	"iter"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// largestGlobalBlock is exceeded only for the sake of a single long string.
const largestGlobalBlock = 64 << 10

// stringWriter puts the strings of attributes into the global heap. They are
// queued, then written together, and their places are taken in the same order.
type stringWriter struct {
	queued []string
	places []format.HeapString
	taken  int
}

// stringsOf yields the strings in the values of attributes.
func stringsOf(attrs []attr.Attr) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, a := range attrs {
			switch v := a.Value.(type) {
			case string:
				if !yield(v) {
					return
				}
			case []string:
				for _, s := range v {
					if !yield(s) {
						return
					}
				}
			}
		}
	}
}

func (w *stringWriter) queue(attrs []attr.Attr) {
	for s := range stringsOf(attrs) {
		w.queued = append(w.queued, s)
	}
}

func (w *stringWriter) write(out *output) {
	w.places = w.places[:0]
	w.taken = 0
	for rest := w.queued; len(rest) > 0; {
		block := rest[:stringsForBlock(rest)]
		address := out.add(func(b []byte) []byte { return format.AppendGlobalBlock(b, block) })
		for i, s := range block {
			w.places = append(w.places, format.HeapString{Length: uint32(len(s)), Block: address, Index: uint32(i + 1)})
		}
		rest = rest[len(block):]
	}
	clear(w.queued)
	w.queued = w.queued[:0]
}

// stringsForBlock returns how many of the strings go into the next block. No
// block is closed while it would have to be padded, and none is left over that would.
func stringsForBlock(strings []string) int {
	size := format.GlobalPrefixSize
	for i, s := range strings {
		grown := size + format.GlobalObjectSize(len(s))
		if grown > largestGlobalBlock && size >= format.MinGlobalBlock && fillBlock(strings[i:]) {
			return i
		}
		size = grown
	}
	return len(strings)
}

// fillBlock reports whether the strings would fill a block of the smallest size.
func fillBlock(strings []string) bool {
	size := format.GlobalPrefixSize
	for i := 0; i < len(strings) && size < format.MinGlobalBlock; i++ {
		size += format.GlobalObjectSize(len(strings[i]))
	}
	return size >= format.MinGlobalBlock
}

// appendNext appends the value that stands for the next string.
func (w *stringWriter) appendNext(b []byte) []byte {
	w.taken++
	return w.places[w.taken-1].Append(b)
}
