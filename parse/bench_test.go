package parse

import (
	"bytes"
	"strconv"
	"testing"
	"unsafe"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// benchmark times parse on files of each workload. It takes many in turn,
// so that the branch predictor cannot learn one by heart.
func benchmark(b *testing.B, rows int, parse func(text []byte) error) {
	for _, style := range workload.All() {
		b.Run(style, func(b *testing.B) {
			var texts [16][]byte
			for i := range texts {
				texts[i] = workload.Text(style, uint64(i+1), rows)
			}
			b.SetBytes(int64(len(texts[0])))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if err := parse(texts[i%len(texts)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func benchmarkParser(b *testing.B, rows int, p *Parser) {
	benchmark(b, rows, func(text []byte) error {
		_, err := p.Parse(text)
		return err
	})
}

func BenchmarkParse(b *testing.B) { benchmarkParser(b, 1024, new(Parser)) }

// BenchmarkTiny is mostly what every file costs, whatever its length.
func BenchmarkTiny(b *testing.B) { benchmarkParser(b, 8, new(Parser)) }

// BenchmarkPortable is the path of processors without AVX2.
func BenchmarkPortable(b *testing.B) { benchmarkParser(b, 1024, parserAt(vector.Portable)) }

// BenchmarkPlain is the path of odd lines.
func BenchmarkPlain(b *testing.B) { benchmarkParser(b, 1024, &Parser{pass: pass{plainOnly: true}}) }

// BenchmarkStrconv is the peer: it only cuts fields and converts them.
func BenchmarkStrconv(b *testing.B) {
	var values []float64
	benchmark(b, 1024, func(text []byte) error {
		values = values[:0]
		for len(text) > 0 {
			end := bytes.IndexFunc(text, func(r rune) bool { return r <= ' ' || r == ',' })
			if end > 0 {
				v, err := strconv.ParseFloat(unsafe.String(&text[0], end), 64)
				if err != nil {
					return err
				}
				values = append(values, v)
			}
			text = text[end+1:]
		}
		return nil
	})
}
