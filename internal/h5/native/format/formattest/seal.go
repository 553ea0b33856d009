// Package formattest lets tests change a file and correct its checksums, so that the change reaches the code behind them.
package formattest

import (
	"encoding/binary"
	"regexp"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// A Seal is the checksum of one structure.
type Seal struct {
	Start, End int // of the bytes that it covers
	At         int
}

// These match the signatures of the structures that have a checksum, and of all.
var (
	SealedSignature = regexp.MustCompile(`HDF\r|OHDR|OCHK|FRHP|FHIB|FHDB|BTHD|BTIN|BTLF`)
	AnySignature    = regexp.MustCompile(SealedSignature.String() + "|TREE|GCOL")
)

// SealsOf finds the checksums of a sound file by trying, so it needs no reader.
func SealsOf(file []byte) []Seal { return SealsAt(file, SealedSignature.FindAllIndex(file, -1)) }

// SealsAt is SealsOf for the structures that have their signatures here.
func SealsAt(file []byte, signatures [][]int) (seals []Seal) {
	for _, match := range signatures {
		start := match[0]
		var candidates []Seal
		if string(file[start:match[1]]) == "FHDB" {
			for size := 512; size <= 8192; size *= 2 {
				candidates = append(candidates, Seal{start, start + size, start + 17}, Seal{start, start + size, start + 18})
			}
		} else {
			if start == 1 { // The signature of the file starts with a byte that is no text.
				start = 0
			}
			for end := start + 6; end < start+3000; end++ {
				candidates = append(candidates, Seal{start, end, end})
			}
		}
		i := slices.IndexFunc(candidates, func(s Seal) bool {
			return max(s.End, s.At+4) <= len(file) && s.sum(file) == binary.LittleEndian.Uint32(file[s.At:])
		})
		if i >= 0 {
			seals = append(seals, candidates[i])
		}
	}
	return seals
}

func (s Seal) sum(file []byte) uint32 {
	covered := file[s.Start:s.End]
	if s.At < s.End {
		covered = slices.Clone(covered)
		clear(covered[s.At-s.Start:][:4])
	}
	return format.Checksum(covered)
}

// Reseal corrects the checksum that covers a byte, as if a writer had made the fault.
func Reseal(file []byte, seals []Seal, offset int) {
	for _, s := range seals {
		if s.Start <= offset && offset < s.End {
			binary.LittleEndian.PutUint32(file[s.At:], s.sum(file))
		}
	}
}
