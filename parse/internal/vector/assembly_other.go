//go:build !amd64 || purego

package vector

var assemblyLevels []Level

func newAssembly(Level) kernels { return new(portable) }

func toIntegers([]float64) int { return 0 }
