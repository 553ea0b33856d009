package native_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
)

func TestLibhdf5MissesExactlyTheNamesThatLeadElsewhere(t *testing.T) {
	t.Parallel()
	var calls []call
	for i := range 3000 { // These make several batches.
		calls = append(calls, call{[]string{"", "a/", "a/b/"}[i%3] + fmt.Sprint(i), scalar(i)})
	}
	file := buildNative(t, calls)
	all, err := survey(openNative(t, file, nil), "", h5.Filter{})
	check(t, err)
	library, err := libhdf5.NewReader(bytes.NewReader(file), int64(len(file)))
	check(t, err)
	defer library.Close() //nolint:errcheck // It is only read.

	var want, got []string
	finder := library.NewFinder(func(name string, _ error) error {
		got = append(got, name)
		return nil
	})
	for i, d := range all {
		name, address := d.Name, d.Address
		switch i % 333 {
		case 0:
			address++
		case 1:
			name += "x"
		case 2:
			name = "nowhere/" + name
		}
		isWrong := i%333 <= 2
		if isWrong {
			want = append(want, name)
		}
		if err := library.Find(name, address); h5.IsDamage(err) != isWrong {
			t.Errorf("finding %s gives %v", name, err)
		}
		check(t, finder.Expect(name, address))
	}
	check(t, finder.Flush())
	slices.Sort(want)
	slices.Sort(got)
	expectSame(t, want, got)
}
