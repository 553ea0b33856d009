//go:build !amd64 || purego

package codec

import "bytes"

func shuffleVectors(_, _ []byte, _ int) int { return 0 }

func unshuffleVectors(_, _ []byte, _ int) int { return 0 }

func adler(data []byte) uint32 { return adlerWords(data) }

func contains(haystack, needle []byte) bool { return bytes.Contains(haystack, needle) }
