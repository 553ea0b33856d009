package difference

import (
	"bytes"
	"io"

	"github.com/zeebo/xxh3"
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
	window  bytes.Reader
	failed  bool
}

func (c *selfCheck) reset() {
	for _, hash := range [...]*xxh3.Hasher{&c.source, &c.printed, &c.used, &c.patched, &c.edits} {
		hash.Reset()
	}
	c.patcher = Patcher{w: &c.patched, edits: &c.window, out: c.patcher.out[:0]}
	c.failed = false
}

func (c *selfCheck) sawSource(text []byte)  { addTo(&c.source, text) }
func (c *selfCheck) sawPrinted(text []byte) { addTo(&c.printed, text) }

// apply patches a stretch of the printed text with the edits that cover it.
func (c *selfCheck) apply(edits, printed []byte) {
	addTo(&c.edits, edits)
	addTo(&c.used, printed)
	c.window.Reset(edits)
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
	edits, err := decode(difference)
	if err != nil {
		return false
	}
	found := c.edits.Sum128()
	c.edits.Reset()
	_, err = io.Copy(&c.edits, edits)
	return err == nil && c.edits.Sum128() == found
}

func addTo(hash *xxh3.Hasher, data []byte) {
	_, _ = hash.Write(data) // It cannot fail.
}
