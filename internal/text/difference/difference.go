// Package difference records how a source text differs from a printed one, and
// rebuilds the source from the printed text and that record. Both directions
// stream, in linear time and bounded memory.
//
// A difference is right for any two texts, and small when their lines and the
// fields in them correspond.
//
// # Format
//
// A difference is "" for equal texts. Any other is "edits1=" and then, in base64
// with padding, a zlib stream of edits. An edit is three unsigned varints and
// some bytes:
//
//	keep   copy so many bytes of the printed text
//	drop   skip so many of its bytes
//	add    insert so many bytes, which follow
//
// The edits use up the printed text exactly. Collections store this, so the
// meaning of "edits1=" must never change.
package difference

import (
	"errors"
	"fmt"
)

// Tag starts every difference but the empty one.
const Tag = "edits1="

// MaxSize is the limit for the length of a difference.
const MaxSize = 16 << 20

// ErrTooLarge says that a difference would be longer than MaxSize.
var ErrTooLarge = fmt.Errorf("the difference between the text and its table takes more than %d MiB", MaxSize>>20)

// ErrDamaged says that a difference is not well formed, or does not fit the printed text.
var ErrDamaged = errors.New("the stored difference from the source's text is damaged")
