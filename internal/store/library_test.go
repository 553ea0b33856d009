package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
)

const judgedTables = 200

func judgedFile(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "c.h5")
	w := openWriter(t, path, schema.Tree, false)
	for i := range judgedTables {
		_, _, err := w.Add(t.Context(), table(t, w, fmt.Sprintf("table %03d", i), 7))
		check(t, err)
	}
	publish(t, w)
	file, err := os.ReadFile(path)
	check(t, err)
	return file
}

// A mistake that our builder and reader share would look like this: libhdf5 sees another file than they do.
func TestTheJudgeObjectsToWhatOnlyLibhdf5Sees(t *testing.T) {
	ours := judgedFile(t)
	const sampled = 1 + (judgedTables-1)/verify.SampleEvery
	// After the shuffle, the low bytes of a table's six values lie together.
	lowBytes := bytes.Repeat([]byte{7}, 6)
	cases := map[string]struct {
		theirs          []byte
		usual, thorough int
	}{
		"the same":         {ours, 0, 0},
		"other values":     {bytes.ReplaceAll(ours, lowBytes, bytes.Repeat([]byte{8}, 6)), sampled, judgedTables},
		"other attributes": {bytes.ReplaceAll(ours, []byte(" text="), []byte("  text")), sampled, judgedTables},
	}
	for name, c := range cases {
		for thorough, want := range map[bool]int{false: c.usual, true: c.thorough} {
			r, err := read.NewReader(bytes.NewReader(ours), int64(len(ours)), "c.h5")
			check(t, err)
			r.File = bytes.NewReader(c.theirs)
			objections := 0
			check(t, verify.File(t.Context(), r, 2, thorough, func(v verify.Result) {
				if v.Err != nil {
					objections++
				}
			}))
			check(t, r.Close())
			if objections != want {
				t.Errorf("%s, thorough %v: there are %d objections, want %d", name, thorough, objections, want)
			}
		}
	}
}

func TestTheJudgeLooksUpEveryName(t *testing.T) {
	ours := judgedFile(t)
	r, err := read.NewReader(bytes.NewReader(ours), int64(len(ours)), "c.h5")
	check(t, err)
	defer func() { check(t, r.Close()) }()
	// No name can be found without the header of their index.
	r.File = bytes.NewReader(bytes.Replace(ours, []byte("BTHD\x00\x05"), []byte("none\x00\x05"), 1))
	missed := map[string]bool{}
	check(t, verify.ReadBack(t.Context(), r, verify.Pass{
		Jobs:  2,
		Skip:  func(*schema.Entry) bool { return false },
		Visit: func(*verify.Reading, error) error { return nil },
		Missed: func(name string, _ error) error {
			missed[name] = true
			return nil
		},
	}))
	if len(missed) != judgedTables {
		t.Errorf("libhdf5 was asked for %d of %d names", len(missed), judgedTables)
	}
}
