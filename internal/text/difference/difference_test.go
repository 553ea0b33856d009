package difference

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

// All tests share it, so that state left over from one text would show.
var recorder Recorder

func record(source io.Reader, printed string, pieceSize int) (string, error) {
	recorder.Reset(source)
	for piece := range slices.Chunk([]byte(printed), pieceSize) {
		if _, err := recorder.Write(piece); err != nil {
			return "", err
		}
	}
	return recorder.Finish()
}

func patch(difference, printed string, pieceSize int) (string, error) {
	var out strings.Builder
	patcher, err := NewPatcher(&out, difference)
	if err != nil {
		return "", err
	}
	for piece := range slices.Chunk([]byte(printed), pieceSize) {
		if _, err := patcher.Write(piece); err != nil {
			return "", err
		}
	}
	err = patcher.Close()
	return out.String(), err
}

func roundTrip(t *testing.T, source, printed string) (difference string) {
	t.Helper()
	difference, err := record(strings.NewReader(source), printed, 1<<20)
	if err != nil {
		t.Fatalf("%.100q and %.100q: %v", source, printed, err)
	}
	if (difference == "") != (source == printed) {
		t.Errorf("%.100q and %.100q have the difference %.100q", source, printed, difference)
	}
	if again, err := record(iotest.HalfReader(strings.NewReader(source)), printed, 777); err != nil || again != difference {
		t.Errorf("the difference depends on the pieces: %v", err)
	}
	for _, pieceSize := range []int{3, 1 << 20} {
		if got, err := patch(difference, printed, pieceSize); err != nil || got != source {
			t.Fatalf("%.100q comes back as %.100q: %v", source, got, err)
		}
	}
	return difference
}

func TestAnyTwoTexts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func() string {
		alphabet := []string{"1", "12 \n", "0123456789 ,\r\n\x00\xff", " "}[r.IntN(4)]
		text := make([]byte, []int{0, 1, 9, 200, 200, windowSize - lookAhead, windowSize, 150000}[r.IntN(8)])
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 60 {
		a, b := random(), random()
		roundTrip(t, a, b)
		roundTrip(t, a, a)
		roundTrip(t, a+b, a)
		roundTrip(t, b, a+b)
	}
}

func asUTF16(text string) string {
	encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
	return string(encoded)
}

func TestSmallWhenLinesCorrespond(t *testing.T) {
	const lines = 10000
	text := func(format, end string) string {
		r := rand.New(rand.NewPCG(3, 4))
		var b strings.Builder
		for i := range lines {
			fmt.Fprintf(&b, format+end, i, r.Float64(), r.Float64())
		}
		return b.String()
	}
	const plain = "%d %.9f %.9f"
	for name, c := range map[string]struct{ source, printed string }{
		"line ends":          {text(plain, "\r\n"), text(plain, "\n")},
		"blanks":             {text(" %d\t%.9f  %.9f ", "\n"), text(plain, "\n")},
		"blank lines":        {text(plain, "\n\n"), text(plain, "\n")},
		"spelling":           {text("%06d %+.9f %.9f00", "\n"), text(plain, "\n")},
		"quotes":             {text(`"%d","%.9f",%.9f`, "\n"), text("%d,%.9f,%.9f", "\n")},
		"more words":         {text(plain+" x y", "\n"), text(plain, "\n")},
		"fewer words":        {text(plain, "\n"), text(plain+" x y", "\n")},
		"wrapped rows":       {text("%d %.9f\n%.9f", "\n"), text(plain, "\n")},
		"only CR":            {text("%d  %.9f0 %.9f x", "\r"), text(plain, "\r")},
		"one very long line": {text("%d  %.9f0 %.9f", " "), text(plain, " ")},
		"UTF-16":             {asUTF16(text("%d  %.9f0 %+.9f", "\r\n")), asUTF16(text(plain, "\n"))},
	} {
		if size := len(roundTrip(t, c.source, c.printed)); size > lines/2 {
			t.Errorf("%s: %d lines take %d bytes", name, lines, size)
		}
	}
}

func TestTooLargeIsSeenEarly(t *testing.T) {
	if testing.Short() {
		t.Skip("compresses 12 MB")
	}
	noise := &io.LimitedReader{R: rand.NewChaCha8([32]byte{}), N: 100 * MaxSize}
	if _, err := record(noise, "1 2\n", 100); !errors.Is(err, ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
	if read := 100*MaxSize - noise.N; read > MaxSize {
		t.Errorf("it read %d bytes", read)
	}
}

func TestErrorOfTheSource(t *testing.T) {
	source := io.MultiReader(strings.NewReader("1 2\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := record(source, "1 2\n", 100); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestRecorderChecksItself(t *testing.T) {
	printed := strings.Repeat("1 2\n", windowSize/2)
	for name, fault := range map[string]func(r *Recorder){
		"a wrong byte of the source": func(r *Recorder) { r.source[1] ^= 1 },
		"a lost byte of the printed": func(r *Recorder) { r.printed = r.printed[1:] },
		"a wrong edit":               func(r *Recorder) { r.edits[bytes.IndexByte(r.edits, 'x')] = 'y' },
		"a change that is forgotten": func(r *Recorder) { r.changed = false },
	} {
		var r Recorder
		r.Reset(strings.NewReader("x" + printed))
		if _, err := io.WriteString(&r, printed); err != nil {
			t.Fatal(err)
		}
		fault(&r)
		if _, err := r.Finish(); !errors.Is(err, errSelfCheck) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Collections hold such strings, so this one must be understood for ever. It was
// made with Python's zlib and base64.
func TestGolden(t *testing.T) {
	got, err := patch("edits1=eJxjYGAyMGBjYORlYmTkZGRkAAAF0QCG", "11 0.5\n2 3\n", 100)
	if want := "0011 0.5\r\n2\t3"; err != nil || got != want {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}

func TestDamage(t *testing.T) {
	const source, printed = "0011  0.5\r\n011 0.25\n", "11 0.5\n11 0.25\n"
	difference := roundTrip(t, source, printed)
	for i := range difference {
		flipped := []byte(difference)
		flipped[i] ^= 2
		for _, damaged := range []string{string(flipped), difference[:max(i, 1)]} {
			// Some bits of base64 and of deflate are padding.
			if got, err := patch(damaged, printed, 100); !errors.Is(err, ErrDamaged) && got != source {
				t.Errorf("%q gives %q: %v", damaged, got, err)
			}
		}
	}
	for _, other := range []string{"", printed[1:], printed + "\n"} {
		if _, err := patch(difference, other, 100); !errors.Is(err, ErrDamaged) {
			t.Errorf("applied to %q: got %v", other, err)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("0011  0.5\r\n", "11 0.5\n")
	f.Fuzz(func(t *testing.T, source, printed string) {
		roundTrip(t, source, printed)

		// Any bytes may be taken for edits.
		patcher := Patcher{w: io.Discard, differs: true, more: strings.NewReader(source)}
		_, err := io.WriteString(&patcher, printed)
		if err = errors.Join(err, patcher.Close()); err != nil && !errors.Is(err, ErrDamaged) {
			t.Error(err)
		}
	})
}

func TestUnevenSpaces(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	for range 40 {
		var source, printed strings.Builder
		for range 1 + r.IntN(3000) {
			word := strings.Repeat("7", 1+r.IntN(1+r.IntN(70))) + []string{" ", " ", " ", " ", "\n", ",", " \x00"}[r.IntN(7)]
			source.WriteString(word + strings.Repeat(" ", r.IntN(1+r.IntN(10))))
			printed.WriteString(word + strings.Repeat(" ", r.IntN(1+r.IntN(3))))
		}
		roundTrip(t, source.String(), printed.String())
		fast := aligner{source: []byte(source.String()), printed: []byte(printed.String())}
		plain := fast
		plain.plainOnly = true
		fast.align(windowSize)
		plain.align(windowSize)
		if !bytes.Equal(fast.edits, plain.edits) {
			t.Fatalf("the shortcut finds other edits for %.200q", &source)
		}
	}
}
