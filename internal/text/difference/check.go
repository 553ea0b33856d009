package difference

import (
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/codec"
)

// A selfCheck follows a Recorder from the outside. It sees both texts as they
// arrive and the edits as they are found, and trusts none of the Recorder's counts.
type selfCheck struct {
	source  xxh3.Hasher // as it was read
	printed xxh3.Hasher // as it was written
	used    xxh3.Hasher // the printed text that the edits were applied to
	patched xxh3.Hasher // what that gave
	edits   xxh3.Hasher

	patcher Patcher
	decoder codec.Decoder
	decoded []byte
	size    int // of all edits
	failed  bool
}

func (c *selfCheck) reset() {
	for _, hash := range [...]*xxh3.Hasher{&c.source, &c.printed, &c.used, &c.patched, &c.edits} {
		hash.Reset()
	}
	c.patcher = Patcher{w: &c.patched, differs: true, out: c.patcher.out[:0]}
	c.size = 0
	c.failed = false
}

func (c *selfCheck) sawSource(text []byte)  { addTo(&c.source, text) }
func (c *selfCheck) sawPrinted(text []byte) { addTo(&c.printed, text) }

// apply patches a stretch of the printed text with the edits that cover it.
func (c *selfCheck) apply(edits, printed []byte) {
	addTo(&c.edits, edits)
	addTo(&c.used, printed)
	c.size += len(edits)
	c.patcher.edits = edits
	_, err := c.patcher.Write(printed)
	if err != nil || c.patcher.Close() != nil {
		c.failed = true
	}
}

// passes reports whether difference turns the printed text into the source.
func (c *selfCheck) passes(difference string) bool {
	if difference == "" {
		return c.printed.Sum128() == c.source.Sum128()
	}
	if c.failed || c.used.Sum128() != c.printed.Sum128() || c.patched.Sum128() != c.source.Sum128() {
		return false
	}
	found := c.edits.Sum128()
	c.edits.Reset()
	return c.decodeEdits(difference) == nil && c.edits.Sum128() == found
}

// decodeEdits hashes those of difference. It is quicker where they fit into memory.
func (c *selfCheck) decodeEdits(difference string) error {
	encoded, tagged := strings.CutPrefix(difference, Tag)
	if !tagged || c.size > windowSize {
		edits, err := decode(difference)
		if err == nil {
			_, err = io.Copy(&c.edits, edits)
		}
		return err
	}
	stream, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	c.decoded = slices.Grow(c.decoded[:0], c.size)[:c.size]
	err = c.decoder.Decode(c.decoded, stream, 1)
	addTo(&c.edits, c.decoded)
	return err
}

func addTo(hash *xxh3.Hasher, data []byte) {
	_, _ = hash.Write(data) // It cannot fail.
}
