package native

import (
	"errors"
	"io"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// file is what the superblock says. It never changes, so goroutines share it.
type file struct {
	source     io.ReaderAt
	end        uint64 // nothing may lie beyond this address
	root       uint64
	chunkTreeK int

	// damaged is set for a search, which makes do with what is left of a structure.
	damaged bool
	// cut is where a damaged file really ends. Zeros follow, up to end.
	cut uint64
}

func openFile(source io.ReaderAt, size int64) (*file, error) {
	f := &file{source: source, end: uint64(max(size, 0)), chunkTreeK: int(format.DefaultTreeK.Chunks)}
	start := make([]byte, min(f.end, format.SuperblockSize))
	if err := f.readAt(start, 0); err != nil {
		return nil, err
	}
	superblock, err := format.DecodeSuperblock(start)
	if err != nil {
		return nil, err
	}
	if superblock.EndOfFile > f.end {
		return nil, h5.Damagef("the file is truncated: it has %d of its %d bytes", f.end, superblock.EndOfFile)
	}
	f.end = superblock.EndOfFile
	f.root = superblock.Root

	s := newScanner(f)
	if superblock.Extension != format.Undefined {
		if err := f.readExtension(s, superblock.Extension); err != nil {
			return nil, err
		}
	}
	root, err := s.groupAt(f.root)
	if err == nil && root == nil {
		err = h5.Damagef("the root of the file is not a group")
	}
	return f, err
}

func (f *file) readExtension(s *scanner, address uint64) error {
	messages, err := s.readMessages(address)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if m.Type != format.TreeKMessage {
			return format.Unknown("a file with special settings")
		}
		sizes, err := format.DecodeTreeK(m.Body)
		if err != nil {
			return err
		}
		f.chunkTreeK = int(sizes.Chunks)
	}
	return nil
}

// checkBounds fails unless these bytes lie within the file. It comes before
// every allocation whose size the file dictates.
func (f *file) checkBounds(address, size uint64) error {
	if address > f.end || size > f.end-address {
		return h5.Damagef("%d bytes at address %d lie beyond the end of the file", size, address)
	}
	return nil
}

// readAt fills dst from the file.
func (f *file) readAt(dst []byte, address uint64) error {
	if err := f.checkBounds(address, uint64(len(dst))); err != nil || len(dst) == 0 {
		return err
	}
	n, err := f.source.ReadAt(dst, int64(address))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n < len(dst):
		return h5.Damagef("the file is truncated: it has fewer than its %d bytes", f.end)
	}
	return nil
}
