package codec

import (
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/zlib"
)

// eachWorkload gives run enough different tables that the CPU cannot learn
// their branches.
func eachWorkload(b *testing.B, run func(b *testing.B, tables [][]byte)) {
	tablesOf := func(table func(seed uint64) []byte) func(*testing.B) {
		return func(b *testing.B) {
			var tables [][]byte
			for seed := range uint64(32) {
				tables = append(tables, table(seed))
			}
			b.SetBytes(int64(len(tables[0])))
			run(b, tables)
		}
	}
	for _, style := range timedStyles {
		b.Run(style, tablesOf(func(seed uint64) []byte { return workloadValues(b, style, seed) }))
	}
	b.Run("8x6", tablesOf(func(seed uint64) []byte { return workloadValues(b, "fixed", seed)[:8*6*8] }))
	b.Run("30x6", tablesOf(func(seed uint64) []byte { return workloadValues(b, "fixed", seed)[:30*6*8] }))
	b.Run("100x6", tablesOf(func(seed uint64) []byte { return workloadValues(b, "fixed", seed)[:100*6*8] }))
}

func BenchmarkEncode(b *testing.B) {
	eachWorkload(b, func(b *testing.B, tables [][]byte) {
		e := Encoder{Level: DefaultLevel}
		var chunk []byte
		total := 0
		for i := 0; b.Loop(); i++ {
			chunk = e.Encode(chunk[:0], tables[i%len(tables)], 8)
			total += len(chunk)
		}
		b.ReportMetric(float64(total)/float64(b.N), "bytes/chunk")
	})
}

func BenchmarkDecode(b *testing.B) {
	eachWorkload(b, func(b *testing.B, tables [][]byte) {
		e := Encoder{Level: DefaultLevel}
		var d Decoder
		var chunks [][]byte
		for _, raw := range tables {
			chunks = append(chunks, e.Encode(nil, raw, 8))
		}
		for i := 0; b.Loop(); i++ {
			if err := d.Decode(tables[0], chunks[i%len(chunks)], 8); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkPeerEncode and BenchmarkPeerDecode give klauspost/compress the
// whole chunk, already shuffled, at h5py's default level.
func BenchmarkPeerEncode(b *testing.B) {
	eachWorkload(b, func(b *testing.B, tables [][]byte) {
		for i, raw := range tables {
			tables[i] = plainShuffle(raw, 8)
		}
		var chunk bytes.Buffer
		w, _ := zlib.NewWriterLevel(nil, 4)
		total := 0
		for i := 0; b.Loop(); i++ {
			chunk.Reset()
			w.Reset(&chunk)
			if _, err := w.Write(tables[i%len(tables)]); err != nil || w.Close() != nil {
				b.Fatal("cannot compress")
			}
			total += chunk.Len()
		}
		b.ReportMetric(float64(total)/float64(b.N), "bytes/chunk")
	})
}

func BenchmarkPeerDecode(b *testing.B) {
	eachWorkload(b, func(b *testing.B, tables [][]byte) {
		for i, raw := range tables {
			tables[i] = standardZlib(b, plainShuffle(raw, 8), 4)
		}
		r, err := zlib.NewReader(bytes.NewReader(tables[0]))
		for i := 0; err == nil && b.Loop(); i++ {
			err = r.(zlib.Resetter).Reset(bytes.NewReader(tables[i%len(tables)]), nil)
			if err == nil {
				_, err = io.Copy(io.Discard, r)
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkEncodeRepetitive takes the search for matches at DefaultLevel.
func BenchmarkEncodeRepetitive(b *testing.B) {
	for _, s := range compressible() {
		if s.name != "each row twice/1024" && s.name != "five constant columns/1024" && s.name != "counting/1024" {
			continue
		}
		b.Run(s.name, func(b *testing.B) {
			e := Encoder{Level: DefaultLevel}
			var chunk []byte
			b.SetBytes(int64(len(s.raw)))
			for b.Loop() {
				chunk = e.Encode(chunk[:0], s.raw, s.elemSize)
			}
			b.ReportMetric(float64(len(chunk)), "bytes/chunk")
		})
	}
}

// BenchmarkPadded takes the chunks of a cube's headers when one of them is very long.
func BenchmarkPadded(b *testing.B) {
	for _, s := range []sample{paddedTexts(1, 1<<20), paddedTexts(2, 100_000), paddedTexts(25, 10_000)} {
		e := Encoder{Level: DefaultLevel}
		chunk := e.Encode(nil, s.raw, s.elemSize)
		b.Run("encode "+s.name, func(b *testing.B) {
			b.SetBytes(int64(len(s.raw)))
			for b.Loop() {
				chunk = e.Encode(chunk[:0], s.raw, s.elemSize)
			}
		})
		b.Run("decode "+s.name, func(b *testing.B) {
			var d Decoder
			b.SetBytes(int64(len(s.raw)))
			for b.Loop() {
				if err := d.Decode(s.raw, chunk, s.elemSize); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
