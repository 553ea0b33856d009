//go:build !amd64 || purego

package vector

// Available says whether this processor can run the kernels.
const Available = false

type state struct{}

// Reset starts on another table.
func (*Reader) Reset() {}

// Read takes no rows, for want of vector instructions.
func (*Reader) Read() error { return nil }

func toIntegers([]float64) int { return 0 }
