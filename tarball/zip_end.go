package tarball

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

// zipSplitMarks stand before the first header of an archive that its writer was
// ready to split. If one piece was enough, it is an ordinary archive otherwise.
var zipSplitMarks = []string{"PK\x07\x08", "PK00"}

const errSplitZip = unsupported("it is a piece of a split zip archive; zip -s 0 joins those")

// zipStart returns where the first header should be, in an archive that starts with head.
func zipStart(head []byte) int {
	for _, mark := range zipSplitMarks {
		if bytes.HasPrefix(head, []byte(mark)) {
			return len(mark)
		}
	}
	return 0
}

// isLastZipPiece reports whether a file ends like a zip archive whose earlier pieces are other files.
func isLastZipPiece(file io.ReaderAt, size int64) bool {
	if size < zipEndSize {
		return false
	}
	end, err := readZipBytes(file, size-zipEndSize, zipEndSize)
	if err != nil || !bytes.HasPrefix(end, []byte(zipEndMagic)) {
		return false
	}
	piece := binary.LittleEndian.Uint16(end[len(zipEndMagic):])
	return piece != 0 && piece != math.MaxUint16 // The largest number refers to the 64-bit record.
}

// sizeWithoutZeros returns where the zeros at the end of a file begin. bsdtar pads what it writes to a pipe.
func sizeWithoutZeros(file io.ReaderAt, size int64) (int64, error) {
	const step = 16 << 10
	for size > 0 {
		start := max(size-step, 0)
		piece, err := readZipBytes(file, start, int(size-start))
		if err != nil {
			return 0, err
		}
		size = start + int64(len(bytes.TrimRight(piece, "\x00")))
		if size > start {
			break
		}
	}
	return size, nil
}

// checkZipEnd makes sure that only zeros follow the end record and its comment.
// The record itself may end in zeros, so it is looked for among the last bytes before dataEnd.
func checkZipEnd(file io.ReaderAt, dataEnd int64, comment string) error {
	start := max(dataEnd-zipEndSize-int64(len(comment)), 0)
	last, err := readZipBytes(file, start, int(dataEnd-start))
	if err == nil && !bytes.Contains(last, []byte(zipEndMagic)) {
		return errZipLayout
	}
	return err
}
