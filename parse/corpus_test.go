package parse

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// The corpus holds output of real programs. It is not part of the repository.
const corpus = "../../shared/corpus"

func TestCorpus(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "expected.tsv"))
	if err != nil {
		t.Skipf("there is no corpus in %s", corpus)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		want := strings.Split(line, "\t")
		name, expect, shape, kind, sum := want[0], want[1], want[2]+"×"+want[3], want[4], want[5]
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(corpus, "files", name))
			if err != nil {
				t.Fatal(err)
			}
			table, err := parseAllWays(t, text, Options{})
			var refusal *Error
			if refused := errors.As(err, &refusal); expect == "refuse" {
				if !refused || refusal.Line == 0 {
					t.Fatalf("got %v, want a refusal that names a line", err)
				}
				return
			} else if refused && expect == "table-or-refuse" {
				var o Options
				if _, err := fmt.Sscanf(refusal.Reason[strings.LastIndex(refusal.Reason, "--"):], "--skip-rows %d", &o.SkipRows); err != nil {
					t.Fatalf("the refusal names no flag: %v", refusal)
				}
				table, err = parseAllWays(t, text, o)
			}
			if err != nil {
				t.Fatal(err)
			}
			if expect == "records" {
				kind = "records"
			}
			if got := fmt.Sprint(table.Rows, "×", table.Cols); got != shape || table.Kind.String() != kind {
				t.Fatalf("got %s %v, want %s %s", got, table.Kind, shape, kind)
			}
			if expect != "records" && checksum(table) != sum {
				t.Error("the values differ")
			}
		})
	}
}

// TestCorpusOfLogs reads the logs, trajectories, wrapped rows and complex numbers.
func TestCorpusOfLogs(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "more.tsv"))
	if err != nil {
		t.Skipf("there is no corpus in %s", corpus)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		want := strings.Split(line, "\t")
		name, shapes, sum, columns := want[0], want[1], want[2], want[3]
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(corpus, "more", name))
			if err != nil {
				t.Fatal(err)
			}
			blocks, err := blocksAllWays(t, text, Options{})
			if shapes == "any" {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			var numbers []byte
			for _, b := range blocks {
				got = append(got, fmt.Sprint(b.Rows, "x", b.Cols))
				numbers = appendNumbers(numbers, b.Table)
				t.Log(b.Columns, b.Warnings)
			}
			if strings.Join(got, " ") != shapes || fmt.Sprintf("%x", sha256.Sum256(numbers)) != sum {
				t.Errorf("got tables of %v, want %s with other values", got, shapes)
			}
			names := cmp.Or(strings.Join(blocks[len(blocks)-1].Columns, "|"), "none")
			if columns != "-" && names != columns {
				t.Errorf("got the names %s, want %s", names, columns)
			}
		})
	}
}

// appendNumbers appends the numbers of t as float64, and leaves out its texts.
func appendNumbers(b []byte, t *Table) []byte {
	for data, c := t.Data, 0; len(data) > 0; c = (c + 1) % t.Cols {
		f := t.field(c)
		switch f.Kind {
		case Text:
		case Int64:
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(float64(int64(binary.LittleEndian.Uint64(data)))))
		default:
			b = append(b, data[:f.Size]...)
		}
		data = data[f.Size:]
	}
	return b
}

// blocksAllWays does the checking.
func TestCorpusPrintsBackWhereClaimed(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(corpus, "*", "*"))
	if len(paths) == 0 {
		t.Skipf("there is no corpus in %s", corpus)
	}
	tables, proven := 0, 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range []Options{{}, {Float: true, AcceptShort: true}} {
			blocks, _ := blocksAllWays(t, text, o) // a refusal gives none
			for _, block := range blocks {
				tables++
				if block.Reprints {
					proven++
				}
			}
		}
	}
	if 2*proven < tables {
		t.Errorf("only %d of %d tables are shown to print back", proven, tables)
	}
}

func checksum(t *Table) string {
	var data []byte
	for _, word := range view[uint64](t.Data) {
		if t.Kind == Float64 && math.IsNaN(math.Float64frombits(word)) {
			word = literal.NaNBits
		}
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
