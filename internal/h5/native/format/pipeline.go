package format

// Pipeline is the filter pipeline message, in version 2, for the pipelines
// that collections use: deflate, with or without shuffle before it.
type Pipeline struct {
	Shuffle uint32 // the size of an element, or 0 for no shuffle
	Level   uint32 // of deflate
}

const (
	pipelineVersion = 2
	deflateFilter   = 1
	shuffleFilter   = 2
	filterOptional  = 1 << 0

	// MaxDeflateLevel is the highest level that libhdf5 accepts, even for reading.
	MaxDeflateLevel = 9
)

// Append appends the encoding of p.
func (p Pipeline) Append(b []byte) []byte {
	if p.Shuffle == 0 {
		b = append(b, pipelineVersion, 1)
	} else {
		b = append(b, pipelineVersion, 2)
		b = appendFilter(b, shuffleFilter, p.Shuffle)
	}
	return appendFilter(b, deflateFilter, p.Level)
}

func appendFilter(b []byte, id uint16, parameter uint32) []byte {
	const parameters = 1
	b = append16(b, id)
	b = append16(b, filterOptional)
	b = append16(b, parameters)
	return append32(b, parameter)
}

// DecodePipeline reads the body of a message.
func DecodePipeline(b []byte) (p Pipeline, err error) {
	const other = Unknown("filters other than shuffle and deflate")
	c := cursor{rest: b}
	version := c.uint8()
	filters := c.uint8()
	if version != pipelineVersion || filters < 1 || filters > 2 {
		return p, other
	}
	var ok bool
	if filters == 2 {
		p.Shuffle, ok = decodeFilter(&c, shuffleFilter)
		if !ok || p.Shuffle == 0 {
			return p, other
		}
	}
	p.Level, ok = decodeFilter(&c, deflateFilter)
	if !ok || p.Level > MaxDeflateLevel {
		return p, other
	}
	return p, c.done("a filter pipeline")
}

func decodeFilter(c *cursor, expected uint16) (parameter uint32, ok bool) {
	id := c.uint16()
	c.skip(2) // the flags, which matter only for writing
	parameters := c.uint16()
	return c.uint32(), id == expected && parameters == 1
}
