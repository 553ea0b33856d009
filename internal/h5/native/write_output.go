package native

import (
	"github.com/collecth5/collect-h5/internal/h5"
)

// outputBuffer is how much metadata gathers before it goes to the storage.
const outputBuffer = 256 << 10

// output appends to a file. After its first error it writes nothing, but goes
// on giving out addresses, so that its callers need to check only at the end.
type output struct {
	storage h5.Storage
	written uint64 // how many bytes the storage has
	buffer  []byte // what comes after those
	err     error
}

// end returns the address of the next byte.
func (o *output) end() uint64 { return o.written + uint64(len(o.buffer)) }

// add writes the structure that appendTo appends, and returns its address.
func (o *output) add(appendTo func([]byte) []byte) uint64 {
	address := o.end()
	o.buffer = appendTo(o.buffer)
	if len(o.buffer) >= outputBuffer {
		o.flush()
	}
	return address
}

// write is add for values, which it does not copy.
func (o *output) write(values []byte) extent {
	o.flush()
	place := extent{address: o.written, size: uint32(len(values))}
	o.store(values, o.written)
	o.written += uint64(len(values))
	return place
}

func (o *output) flush() {
	o.store(o.buffer, o.written)
	o.written += uint64(len(o.buffer))
	o.buffer = o.buffer[:0]
}

// overwrite changes bytes that were added before.
func (o *output) overwrite(address uint64, b []byte) {
	o.flush()
	o.store(b, address)
}

func (o *output) store(b []byte, address uint64) {
	if o.err == nil && len(b) > 0 {
		_, o.err = o.storage.WriteAt(b, int64(address))
	}
}

// truncate takes back everything from this address on.
func (o *output) truncate(address uint64) {
	o.flush()
	if o.err == nil && address < o.written {
		o.err = o.storage.Truncate(int64(address))
	}
	o.written = address
}

func (o *output) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}
