package native

import (
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

const (
	// pageSize is how much metadata is read in one call.
	pageSize = 16 << 10
	// cacheBudget is that of most of a scanner's caches.
	cacheBudget = 512 << 10
	// linksBudget is that of the two that lookups jump about in. It holds the
	// index and the links of a group of 100,000.
	linksBudget = 3 << 20
)

// A scanner reads the metadata of a file, for one goroutine at a time. The
// bytes that it returns never change, however long they are kept.
type scanner struct {
	file *file
	// verbatim makes every attribute but text an [attr.Opaque], which keeps its stored type.
	verbatim bool

	pages cache[uint64, []byte] // by number

	// These hold structures that have passed their checks.
	globalBlocks   cache[uint64, *format.GlobalBlock] // by address
	damagedBlocks  cache[uint64, damagedBlock]        // by address
	groups         cache[uint64, *group]              // by address
	treeNodes      cache[treeNodeKey, format.TreeNode]
	directBlocks   cache[heapBlockKey, []byte]
	indirectBlocks cache[heapBlockKey, []uint64]

	// The rest is memory that each object reuses.
	messages []format.Message
	object   object
	previous previous
	shape    format.Dataspace
	form     []byte

	// lacksMessages means that the latest object header had a further block that is lost.
	lacksMessages bool
}

func newScanner(f *file) *scanner {
	s := &scanner{file: f}
	s.pages.budget = cacheBudget
	s.globalBlocks.budget = cacheBudget
	s.damagedBlocks.budget = cacheBudget
	s.groups.budget = cacheBudget
	s.treeNodes.budget = linksBudget
	s.directBlocks.budget = linksBudget
	s.indirectBlocks.budget = cacheBudget
	return s
}

// putsUpWith reports whether to go on without a structure that gave this error, as only a search does.
func (s *scanner) putsUpWith(err error) bool { return s.file.damaged && isFault(err) }

// read returns bytes of the file.
func (s *scanner) read(address, size uint64) ([]byte, error) {
	if err := s.file.checkBounds(address, size); err != nil || size == 0 {
		return nil, err
	}
	if size > pageSize {
		b := make([]byte, size)
		return b, s.file.readAt(b, address)
	}
	page, err := s.page(address / pageSize)
	if err != nil {
		return nil, err
	}
	first := page[address%pageSize:]
	if size <= uint64(len(first)) {
		return first[:size:size], nil
	}
	second, err := s.page(address/pageSize + 1)
	if err != nil {
		return nil, err
	}
	joined := make([]byte, size)
	copy(joined, first)
	copy(joined[len(first):], second)
	return joined, nil
}

func (s *scanner) page(number uint64) ([]byte, error) {
	if page, found := s.pages.get(number); found {
		return page, nil
	}
	address := number * pageSize
	page := make([]byte, min(pageSize, s.file.end-address))
	if err := s.file.readAt(page, address); err != nil {
		return nil, err
	}
	s.pages.put(number, page, len(page))
	return page, nil
}
