package split

import "bytes"

// byteClasses holds 1 for the bytes of plain numbers, 0 for blanks, and 2 for all others.
var byteClasses = func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case bytes.IndexByte([]byte("0123456789+-.eE"), byte(c)) >= 0:
			classes[c] = 1
		case !IsBlank(byte(c)):
			classes[c] = 2
		}
	}
	return classes
}()

// CountPlainFields returns how many fields stand between the blanks of line, or
// 0 if it has a byte that no plain number has. It is much faster than Split,
// but takes numbers that touch for one.
func CountPlainFields(line []byte) int {
	var before, all uint8
	fields := 0
	for _, c := range line {
		class := byteClasses[c]
		fields += int(class &^ before)
		before = class
		all |= class
	}
	if all > 1 {
		return 0
	}
	return fields
}
