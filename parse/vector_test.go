//go:build unix

package parse

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// The other tests would pass as well if the vector path declined every row.
func TestCleanRowsTakeTheVectorPath(t *testing.T) {
	texts := map[string]string{}
	for _, row := range []string{
		"1.5,2.5,\n", "1.5, -2.5\r\n", "1,25;2,5\n", "1\t2\t\n", "  1.0D+00  2.5-101    \n", "1.5 NaN -inf\n",
	} {
		texts[row] = "title\n" + strings.Repeat(row, 1000)
	}
	for _, style := range workload.Styles {
		texts[style] = string(workload.Text(style, 1, 1000))
	}
	for name, spell := range usualSpellers {
		r := rand.New(rand.NewPCG(1, 9))
		texts[name] = printRows(1000, " ", "\n", func() float64 { return randomValue(r) }, spell, spell)
	}
	for name, text := range texts {
		for _, level := range vector.Levels() {
			if plain := plainRows(t, level, text, Options{}); plain > 30 {
				t.Errorf("%q at level %d: %d rows took the plain path", name, level, plain)
			}
		}
	}
}

// Any byte in any place of a row, amid rows that the kernels take.
func TestVectorPathChecksEveryByte(t *testing.T) {
	for _, row := range []string{"-1.5e+07 2\n", "1.234567890123456789e-101,-2\r\n"} {
		text := []byte(strings.Repeat(row, 12+100/len(row)))
		for i := range len(row) {
			for c := uint64(0); c < 256; c += 256 / trials(256) {
				changed := bytes.Clone(text)
				changed[9*len(row)+i] = byte(c)
				_, _ = blocksAllWays(t, changed, Options{}) // a refusal is fine, if all paths give it
			}
		}
	}
}

func TestManyShapes(t *testing.T) {
	var literals []string
	for whole := range 16 {
		for fraction := 1; fraction < 16; fraction++ {
			for _, format := range []string{"%s.%s", "-%s.%se5", "%s.%sE5", "+%s.%se-100"} {
				literals = append(literals, fmt.Sprintf(format, "987654321098765"[:whole], "123456789012345"[:fraction]))
			}
		}
	}
	checkAgainstStrconv(t, literals)
}

// The catalog fills up and starts afresh, in the middle of a table.
func TestMoreShapesThanTheCatalogHolds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 11))
	value := func() float64 { return r.NormFloat64() * math.Pow10(r.IntN(600)-300) }
	spell := func(x float64) string {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.*g", 1+r.IntN(15), x), 64)
		return fmt.Sprintf("%.15g", rounded)
	}
	if table := mustParse(t, printRows(int(trials(60_000)), " ", "\n", value, spell, spell, spell), Options{}); !table.Reprints {
		t.Errorf("the table is not shown to print back as %s", table.Format)
	}
}

func TestFieldsAndRowsOfAnySize(t *testing.T) {
	for width := 1; width < 80; width++ {
		for _, format := range []string{"%*.2f %*d\n", "%-*.2f %-*d\n", "%0*.2f %0*d\n"} {
			var text strings.Builder
			for i := range 12 {
				fmt.Fprintf(&text, format, width, float64(i*i)-9.5, width, 9*i)
			}
			mustParse(t, text.String(), Options{})
		}
	}
	for _, cols := range []int{2000, 15_000, 15_359, 15_360, 20_000} { // a block has at most 60 KiB
		mustParse(t, strings.Repeat(strings.Repeat("1.5 ", cols)+"\n", 3), Options{})
	}
}

// Each column has a gap of its own, and so needs a place of its own.
func TestMorePlacesThanTheCatalogHolds(t *testing.T) {
	var row strings.Builder
	for c := range 300 {
		row.WriteString(strings.NewReplacer("0", " ", "1", "\t").Replace(fmt.Sprintf(" 1%09b1", c)) + "2")
	}
	if table := mustParse(t, strings.Repeat(row.String()+"\n", 10), Options{Delimiter: "space"}); !table.Reprints {
		t.Errorf("the table is not shown to print back as %.200s", table.Format)
	}
}

// The text lies against pages that must not be touched, and is read-only.
func TestKernelsStayInsideTheText(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	defer func() { must(unix.Munmap(memory)) }()
	inside := memory[page : 2*page]
	must(unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE))
	copy(inside, strings.Repeat("1\n", page/2))
	must(unix.Mprotect(inside, unix.PROT_READ))
	for _, level := range vector.Levels() {
		p := parserAt(level)
		for size := 2; size < 400; size += 2 {
			for _, text := range [][]byte{inside[:size], inside[page-size:]} {
				if table, err := p.Parse(text); err != nil || table.Rows != size/2 {
					t.Fatalf("%d bytes: %v", size, err)
				}
			}
		}
	}
}
