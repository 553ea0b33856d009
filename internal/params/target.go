package params

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
)

// CheckTarget fails if writing the missing rows to path would destroy something
// else than an earlier list of them: one of the given lists or inputs, a binary
// file, or what looks like a result. `--missing-out output_*.dat` is an easy slip.
// It must be called before Add.
func (t *Tally) CheckTarget(path string, lists, inputs []string) error {
	if path == "-" {
		return fmt.Errorf("%v needs the name of a file, such as /dev/stdout", flagname.MissingOut)
	}
	info, err := os.Stat(path)
	holdsData := err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasPrefix(path, "/dev/std")
	if !holdsData {
		return nil
	}

	refusal := fmt.Errorf("%v would overwrite %s, which is a collection, a result or a list that this job reads", flagname.MissingOut, path)
	if isOneOf(info, lists) {
		return refusal
	}
	allRows := t.MissingList()
	text, err := readStart(path, len(allRows)+4096)
	if err != nil {
		return err
	}
	isBinary := bytes.IndexByte(text, 0) >= 0
	if isBinary || isNamedLikeResult(path, inputs) && !hasOnlyLinesOf(text, allRows) {
		return refusal
	}
	return nil
}

func isOneOf(info os.FileInfo, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(info, other)
	})
}

func readStart(path string, size int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(f, int64(size)))
}

func isNamedLikeResult(path string, inputs []string) bool {
	hasSameExt := func(input string) bool { return strings.EqualFold(filepath.Ext(input), filepath.Ext(path)) }
	return hasSameExt(".dat") || slices.ContainsFunc(inputs, hasSameExt)
}

func hasOnlyLinesOf(text, list []byte) bool {
	listed := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		listed[line] = true
	}
	for line := range strings.Lines(string(text)) {
		if !listed[line] {
			return false
		}
	}
	return true
}
