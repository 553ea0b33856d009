package rewrite_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copierOf returns a copier from a fixture into a collection of this layout.
func copierOf(t *testing.T, fixture, layout string) (*rewrite.Copier, *read.Reader) {
	r, err := read.Open(fsys.OS{}, filepath.Join("../../../testdata/v1/second", fixture))
	check(t, err)
	c := rewrite.NewCopier(r, &encode.Packer{Packing: encode.Packing{Options: schema.Options{Layout: layout}, Level: 1}})
	t.Cleanup(func() {
		c.Close()
		check(t, r.Close())
	})
	return c, r
}

func TestSourcesComeWithAllTheirPieces(t *testing.T) {
	for fixture, want := range map[string][]string{
		"blocks.h5":     {"dump.xyz/0 dump.xyz/1 dump.xyz/2", "iv_B0.1T.dat", "run.log/0 run.log/1"},
		"parts.0001.h5": {"dump.xyz/0 dump.xyz/1"},
		"parts.0003.h5": {"dump.xyz/2"},
	} {
		c, _ := copierOf(t, fixture, schema.Tree)
		var got []string
		_, err := c.Sources(rewrite.Choice{Takes: func(*schema.Entry) bool { return true }}, func(entries []*schema.Entry) error {
			var names []string
			for _, e := range entries {
				names = append(names, e.Name)
			}
			got = append(got, strings.Join(names, " "))
			if isWhole := fixture == "blocks.h5"; schema.AreWhole(entries) != isWhole {
				t.Errorf("%s: that %q are whole is %v", fixture, names, !isWhole)
			}
			return nil
		})
		check(t, err)
		if !slices.Equal(got, want) {
			t.Errorf("%s has the sources %q, want %q", fixture, got, want)
		}
	}
}

func TestARevisionChangesOnlyWhatItIsAbout(t *testing.T) {
	for fixture, layout := range map[string]string{"folders.h5": schema.Tree, "listed.h5": schema.Stack} {
		c, _ := copierOf(t, fixture, layout)
		// The entries are changed, omitted and kept in turn.
		actions := map[string]rewrite.Action{}
		revise := func(e *schema.Entry, err error) (rewrite.Action, error) {
			actions[e.Name] = []rewrite.Action{rewrite.Change, rewrite.Omit, rewrite.Keep}[len(actions)%3]
			e.Params = append(e.Params, attr.Attr{Name: "model", Value: "xy"})
			return actions[e.Name], err
		}
		copies := 0
		_, err := c.All(rewrite.Revision{Revise: revise}, func(table *encode.Table, old *schema.Entry) error {
			copies++
			isChanged := attr.Get(table.Params, "model") != nil
			isAsItWas := table.Digest() == schema.DigestOf(old.Dataset)
			if action := actions[old.Name]; action == rewrite.Omit || isChanged != (action == rewrite.Change) || isAsItWas == isChanged {
				t.Errorf("%s: %s has the parameters %v after action %d", fixture, old.Name, table.Params, action)
			}
			if table.Source.Values != old.Source.Values || table.Source.Text != old.Source.Text {
				t.Errorf("%s: %s has other checksums", fixture, old.Name)
			}
			return nil
		})
		check(t, err)
		if want := len(actions) - (len(actions)+1)/3; copies != want {
			t.Errorf("%s: %d entries were copied, want %d", fixture, copies, want)
		}
	}
}

func TestATableIsConvertedForACubeOnlyWithoutLoss(t *testing.T) {
	c, r := copierOf(t, "blocks.h5", schema.Stack)
	e, err := r.Lookup("iv_B0.1T.dat")
	check(t, err)

	table, err := c.Table(e, &schema.Cube{Type: element.Float32, Rows: 4, Cols: 2})
	check(t, err)
	if !table.IsLayer() || !table.Type.Equal(element.Float32) || table.Source.Values == e.Source.Values {
		t.Errorf("eighths become %v with the checksum %x", table.Type, table.Source.Values)
	}
	_, err = c.Table(e, &schema.Cube{Type: element.Int64, Rows: 4, Cols: 2})
	if _, isRefused := errors.AsType[encode.CubeRefusal](err); !isRefused {
		t.Errorf("fractions for a cube of integers give %v", err)
	}
}

func TestARefusalSaysThatTheFileCannotBeKept(t *testing.T) {
	c, _ := copierOf(t, "blocks.h5", schema.Stack) // A cube has no place for its records.
	_, err := c.All(rewrite.Revision{}, func(*encode.Table, *schema.Entry) error { return nil })
	if cause, is := errors.AsType[*rewrite.CannotKeepError](err); !is || !strings.Contains(cause.What, "dump.xyz/0") {
		t.Errorf("the error is %v", err)
	}
}
