package harness

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

// TableText returns a table of two columns that differs for each id.
func TableText(id, rows int) string {
	var text strings.Builder
	for row := range rows {
		fmt.Fprintf(&text, "%d.5 %d.25\n", row, id*1000+row*row)
	}
	return text.String()
}

// TableSet returns the files output_FROM.dat up to, but without, output_TO.dat.
func TableSet(from, to int) map[string]string {
	texts := map[string]string{}
	for id := from; id < to; id++ {
		texts[fmt.Sprintf("output_%d.dat", id)] = TableText(id, 4)
	}
	return texts
}

// Union returns the texts of all sets. A later set wins.
func Union(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// Under returns texts with their names moved into a folder.
func Under(folder string, texts map[string]string) map[string]string {
	moved := map[string]string{}
	for name, text := range texts {
		moved[folder+"/"+name] = text
	}
	return moved
}

// NamesOf returns the names of texts, sorted.
func NamesOf(texts map[string]string) []string { return slices.Sorted(maps.Keys(texts)) }

// Gzipped returns text compressed.
func Gzipped(t testing.TB, text string) string {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, err := z.Write([]byte(text))
	Check(t, err)
	Check(t, z.Close())
	return b.String()
}

// GnuBundle returns what GNU tar makes of texts, in the order of their names.
func GnuBundle(t *testing.T, texts map[string]string, flags ...string) string {
	t.Helper()
	return testenv.Run(t, WriteFiles(t, t.TempDir(), texts), "tar", append(flags, "--sort=name", "-cf", "-", ".")...)
}

// OddBundle takes names and texts in turn, for what GNU tar will not write.
func OddBundle(t *testing.T, members ...string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for ; len(members) > 0; members = members[2:] {
		Check(t, w.WriteHeader(&tar.Header{Name: members[0], Size: int64(len(members[1]))}))
		_, err := w.Write([]byte(members[1]))
		Check(t, err)
	}
	Check(t, w.Close())
	return b.String()
}

// NodeScratch returns a folder with n tables, and the tables by name.
func NodeScratch(t *testing.T, n int) (dir string, texts map[string]string) {
	texts = map[string]string{}
	for i := range n {
		texts[fmt.Sprintf("output_%d.dat", i)] = string(workload.Text("fixed", uint64(i), 8))
	}
	return WriteFiles(t, t.TempDir(), texts), texts
}

// Flipped returns text with some bits of one byte inverted.
func Flipped(text string, at int, bits byte) string {
	changed := []byte(text)
	changed[at] ^= bits
	return string(changed)
}

// Thinned returns the cases of a sweep: all of them, or every seventh under -short.
func Thinned[T any](cases []T) (kept []T) {
	for i, c := range cases {
		if i%7 == 0 || !testing.Short() {
			kept = append(kept, c)
		}
	}
	return kept
}
