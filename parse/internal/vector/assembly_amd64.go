//go:build !purego

package vector

import "golang.org/x/sys/cpu"

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vector

var assemblyLevels = func() []Level {
	x86 := &cpu.X86
	switch {
	case !x86.HasAVX2 || !x86.HasBMI1 || !x86.HasBMI2 || !x86.HasFMA || !x86.HasPOPCNT || !x86.HasAES:
		return nil
	case !x86.HasAVX512BW || !x86.HasAVX512VL || !x86.HasAVX512VAES || !x86.HasAVX512VBMI || !x86.HasAVX512VBMI2: // which the processors that AVX-512 slows down lack
		return []Level{AVX2}
	}
	return []Level{AVX2, AVX512}
}()

// assembly holds the kernels that _asm generates.
type assembly struct{ level Level }

func newAssembly(level Level) kernels { return assembly{level} }

func (a assembly) makePatterns(b *block, size int, classes *byteClasses) (fields int) {
	if a.level == AVX512 {
		return makePatternsWide(&b.text[0], size, &classes.gap[0], &b.patterns[0], &b.bounds[1], classes.hasMore)
	}
	return makePatternsNarrow(&b.text[0], size, &classes.gap[0], &b.patterns[0], &b.bounds[1], classes.hasMore)
}

func (a assembly) findShapes(b *block, c *catalog, tags []uint32, first int) (end, freeSlot int) {
	find := findShapesNarrow
	if a.level == AVX512 {
		find = findShapesWide
	}
	if a.level == AVX512 && first == 0 {
		guessSlots(&b.patterns[0], &b.starts[0], &b.ends[0], &tags[0], len(tags), &b.shapes[0])
	}
	found, freeSlot := find(&b.patterns[0], &b.starts[first], &b.ends[first], &tags[first], len(tags)-first, &c.slots[0], c.start(), &b.shapes[first])
	return first + found, freeSlot
}

func (assembly) beginSummaries() {}

func (assembly) summarize(b *block, c *catalog, rows int, summaries []summary) {
	summarize(c.start(), &b.shapes[0], rows, len(summaries)-1, (*uint64)(&summaries[0].union.traits))
}

func (assembly) convertShort(b *block, c *catalog, values []float64) {
	convertShort(&b.text[0], &b.ends[0], c.start(), &b.shapes[0], len(values), &values[0])
}

func (assembly) convertLong(b *block, c *catalog, values []float64, shortest bool) {
	convertLong(&b.text[0], &b.ends[0], c.start(), &b.shapes[0], len(values), &values[0], &b.scrutiny[0], &b.doubts[0], shortest)
}

// start returns the address from which the offsets of the shapes count.
func (c *catalog) start() *byte { return &c.shapes[0].pattern[0] }

// toIntegers does the work of ToIntegers on the start of values, and returns its length.
func toIntegers(values []float64) int {
	count := len(values) / groupSize * groupSize
	if count == 0 || len(assemblyLevels) == 0 {
		return 0
	}
	truncate(&values[0], count)
	return count
}
