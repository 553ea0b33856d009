package collect

import (
	"testing"

	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

func TestTheReachOfAnUnreadInput(t *testing.T) {
	t.Parallel()
	flat, grouped := schema.Options{Flat: true}, schema.Options{GroupBy: []string{"L"}}
	for _, c := range []struct {
		options     schema.Options
		bundles     bool
		input, name string
		want        bool
	}{
		{input: "b/out.dat", name: "a/out.dat"},
		{input: "b/out.dat", name: "b/out.dat/3", want: true},
		{input: "b/out.dat", name: "b/out.dat2"},
		{options: flat, input: "b/out.dat", name: "out.dat", want: true},
		{options: flat, input: "b/out.dat", name: "in.dat"},
		{options: grouped, input: "L=6/out_6.dat", name: "L=6/out_6.dat", want: true},
		{options: grouped, input: "out_6.dat", name: "L=6/out_6.dat", want: true},
		{bundles: true, input: "n.tar", name: "n/x/a.dat", want: true},
		{bundles: true, input: "n/x.tar", name: "n/x/a.dat", want: true},
		{bundles: true, input: "n.tar.gz", name: "_files/n/job.log", want: true},
		{bundles: true, input: "n.tar", name: "n2/a.dat"},
		{bundles: true, options: grouped, input: "n.tar", name: "L=6/n/a.dat", want: true},
		{bundles: true, options: flat, input: "n.tar", name: "a.dat", want: true},
	} {
		in := source.Input{Path: c.input, Name: c.input}
		if c.bundles {
			in.Form = source.Bundle
		}
		r := newRivals(true, &intake.Config{Options: c.options}, source.Found{Inputs: []source.Input{in}})
		if got := r.couldTake(c.name); got != c.want {
			t.Errorf("%+v: couldTake is %v", c, got)
		}
		r.resolve(in, nil)
		if r.couldTake(c.name) {
			t.Errorf("%+v: it is still a rival once it has been read", c)
		}
	}
}
