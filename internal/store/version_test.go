package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// A testSource is a file, and the way in which a job reads it.
type testSource struct {
	name, text string
	asBytes    bool
	params     []attr.Attr
	// spoil, if set, changes each table before it is packed.
	spoil func(*encode.Table)
}

// frames returns a text of one table for each value.
func frames(values ...int) (text string) {
	for i, v := range values {
		text += fmt.Sprintf("# k = %d\n1 5\n2 %d\n\n\n", i, v)
	}
	return strings.TrimSuffix(text, "\n\n")
}

// tablesOf packs a source as a job would. Blank lines part its tables.
func tablesOf(t *testing.T, w *Writer, s testSource) (tables []*encode.Table) {
	file := schema.Source{Size: int64(len(s.text)), Sum: xxh3.HashString(s.text), Modified: 1}
	pack := func(e schema.Entry, source schema.Source, values []byte) {
		table := &encode.Table{Entry: e}
		table.Filename = s.name
		table.Params = s.params
		table.SetSource(source)
		if s.spoil != nil {
			s.spoil(table)
		}
		p := encode.Packer{Packing: w.Packing()}
		p.Start(table)
		_, err := p.Write(values)
		check(t, errors.Join(err, p.Finish()))
		tables = append(tables, table)
	}
	if s.asBytes {
		pack(schema.Entry{Name: "_files/" + s.name, Kind: schema.Bytes, Type: element.Byte, Rows: len(s.text), Cols: 1}, file, []byte(s.text))
		return tables
	}
	texts := strings.SplitAfter(s.text, "\n\n\n")
	for i, text := range texts {
		parsed, err := new(parse.Parser).Parse([]byte(text))
		check(t, err)
		e := schema.Entry{Name: s.name, Type: schema.TypeOf(parsed), Rows: parsed.Rows, Cols: parsed.Cols, Header: parsed.Header, Footer: parsed.Footer, Notes: parsed.Notes}
		source := file
		source.Format = parsed.Format
		source.Exact = true
		if len(texts) > 1 {
			e.Name = fmt.Sprint(s.name, "/", i)
			source.Piece = true
			source.Block = schema.Block{Size: int64(len(text)), Sum: xxh3.HashString(text)}
		}
		if len(texts) > 1 && i == len(texts)-1 {
			source.Block.FileRows = 2 * len(texts)
		}
		pack(e, source, parsed.Data)
		tables[i].More = i < len(texts)-1
	}
	return tables
}

// addSource returns the outcomes of the source's tables, and the first ticket.
func addSource(t *testing.T, w *Writer, s testSource) (outcomes []Outcome, first Ticket, refusal error) {
	for i, table := range tablesOf(t, w, s) {
		ticket, outcome, err := w.Add(t.Context(), table)
		if h5.IsRefusal(err) {
			return nil, 0, err
		}
		check(t, err)
		if i == 0 {
			first = ticket
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, first, nil
}

func collectSources(t *testing.T, path, layout string, sources ...testSource) {
	w := openWriter(t, path, layout, false)
	for _, s := range sources {
		_, _, err := addSource(t, w, s)
		check(t, err)
	}
	publish(t, w)
}

// storedIn returns the names of a file's entries in their order, and all that they give back.
func storedIn(t *testing.T, path string) (names []string, text string) {
	r, err := read.Open(fsys.OS{}, path)
	check(t, err)
	defer func() { check(t, r.Close()) }()
	var back strings.Builder
	check(t, r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		check(t, err)
		names = append(names, e.Name)
		if e.Kind == schema.Bytes {
			return r.Read(e, func(rows []byte) error { _, err := back.Write(rows); return err })
		}
		_, err = read.Text{Entries: []*schema.Entry{e}, Partial: e.IsPiece()}.Write(&back, new(reprint.Restorer))
		return err
	}))
	return names, back.String()
}

func TestASourceHasOneVersion(t *testing.T) {
	t.Parallel()
	tables := func(values ...int) testSource { return testSource{name: "a", text: frames(values...)} }
	raw := func(values ...int) testSource { return testSource{name: "a", text: frames(values...), asBytes: true} }
	withB := func(b any) testSource {
		return testSource{name: "a", text: frames(1), params: []attr.Attr{{Name: "B", Value: b}}}
	}
	const refused = ""
	cases := map[string]struct {
		old, next testSource
		// These are the names that are stored afterwards.
		unasked, replacing string
	}{
		"bytes become a table":          {raw(1), tables(2), refused, "a"},
		"a table becomes bytes":         {tables(1), raw(2), refused, "_files/a"},
		"pieces become bytes":           {tables(1, 2), raw(2), refused, "_files/a"},
		"the same bytes as table":       {raw(1), tables(1), "_files/a", "a"},
		"the same bytes as pieces":      {raw(1, 2), tables(1, 2), "_files/a", "a/0 a/1"},
		"the same table as bytes":       {tables(1, 2), raw(1, 2), "a/0 a/1", "_files/a"},
		"another parameter":             {withB(int64(0)), withB(0.1), "a", "a"},
		"a second table":                {tables(1), tables(1, 2), "a/0 a/1", "a/0 a/1"},
		"further frames":                {tables(1, 2), tables(1, 2, 3, 4), "a/0 a/1 a/2 a/3", "a/0 a/1 a/2 a/3"},
		"further frames, and one other": {tables(1, 2), tables(1, 7, 3), refused, "a/0 a/1 a/2"},
		"fewer frames":                  {tables(1, 2, 3), tables(1, 2), refused, "a/0 a/1"},
		"one table of several":          {tables(1, 2), tables(1), refused, "a"},
	}
	for name, c := range cases {
		for _, layout := range []string{schema.Tree, schema.Stack} {
			for replace, want := range map[bool]string{false: c.unasked, true: c.replacing} {
				t.Run(fmt.Sprint(name, "/", layout, "/", replace), func(t *testing.T) {
					t.Parallel()
					path := filepath.Join(t.TempDir(), "c.h5")
					collectSources(t, path, layout, c.old)
					wantNames, wantText := storedIn(t, path)

					// What is taken back changes nothing, and neither does a refusal.
					w := openWriter(t, path, layout, replace)
					if _, ticket, err := addSource(t, w, c.next); err == nil {
						check(t, w.TakeBack(ticket))
					}
					_, _, err := addSource(t, w, c.next)
					if (err != nil) != (want == refused) {
						t.Fatalf("adding gives %v", err)
					}
					publish(t, w)
					if want != refused {
						wantNames, wantText = strings.Fields(want), c.next.text
					}
					if names, text := storedIn(t, path); !slices.Equal(names, wantNames) || text != wantText {
						t.Errorf("the file holds %q with %q, want %q with %q", names, text, wantNames, wantText)
					}
				})
			}
		}
	}
}

func TestTwoInputsGiveOneVersion(t *testing.T) {
	t.Parallel()
	w := openWriter(t, filepath.Join(t.TempDir(), "c.h5"), schema.Tree, true)
	_, first, err := addSource(t, w, testSource{name: "a", text: frames(1, 2), asBytes: true})
	check(t, err)
	outcomes, ticket, err := addSource(t, w, testSource{name: "a", text: frames(1, 2)})
	if err != nil || ticket != first || !slices.Equal(outcomes, []Outcome{Repeated, Repeated}) {
		t.Errorf("the same bytes give %v, %v", outcomes, err)
	}
	if _, _, err := addSource(t, w, testSource{name: "a", text: frames(3)}); err == nil || !w.Status(first).Contested {
		t.Errorf("other bytes give %v", err)
	}
}

// wrongYes makes a table claim to print back in a format that is not its source's.
func wrongYes(table *encode.Table) {
	table.Source.Format = strings.ReplaceAll(table.Source.Format, "%d", "%3d")
}

func TestAWrongPromiseIsFoundBeforePublishing(t *testing.T) {
	t.Parallel()
	good := func(i int) testSource { return testSource{name: fmt.Sprint("t", i), text: frames(i)} }
	// Its format is the usual one, so only a sample or a thorough job finds it.
	misspelt := func(i int) testSource {
		return testSource{name: fmt.Sprint("t", i), text: frames(i), spoil: func(table *encode.Table) { table.Source.Sum++ }}
	}
	cases := map[string]struct {
		source   func(i int) testSource
		thorough bool
	}{
		"the first of its format": {source: func(i int) testSource {
			s := good(i)
			if i == 30 {
				s.spoil = wrongYes
			}
			return s
		}},
		"a block":               {source: func(int) testSource { return testSource{name: "t", text: frames(1, 2), spoil: wrongYes} }},
		"all but the first few": {source: func(i int) testSource { return []func(int) testSource{good, misspelt}[min(i/5, 1)](i) }},
		"a single one, if thorough": {thorough: true, source: func(i int) testSource {
			if i == 30 {
				return misspelt(i)
			}
			return good(i)
		}},
	}
	for name, c := range cases {
		path := filepath.Join(t.TempDir(), "c.h5")
		w := openWriter(t, path, schema.Tree, false)
		w.printsAll = c.thorough
		for i := range verify.SampleEvery + 10 {
			_, _, err := addSource(t, w, c.source(i))
			check(t, err)
		}
		if err := tryToPublish(t, w); !errors.Is(err, errMisprint) {
			t.Errorf("%s: publishing gives %v", name, err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s: the file was published", name)
		}
	}
}

func TestAWrongPromiseOfAnEarlierJobIsMended(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "c.h5")
	w := openWriter(t, path, schema.Tree, false)
	_, _, err := addSource(t, w, testSource{name: "a", text: frames(1), spoil: func(table *encode.Table) {
		wrongYes(table)
		table.Source.Rounded = true // So nothing prints it.
	}})
	check(t, err)
	publish(t, w)

	collectSources(t, path, schema.Tree, testSource{name: "a", text: frames(1)})
	if _, text := storedIn(t, path); text != frames(1) {
		t.Errorf("it comes back as %q", text)
	}
}

func TestMuchIsAddedToLittleAnew(t *testing.T) {
	t.Parallel()
	for addition, isAnew := range map[string]bool{
		"":                                    true,
		`f["a"].attrs["x"] = np.float32(0.1)`: true,
		`f["mean"] = [1, 2]`:                  false,
		`f["best"] = f["a"]`:                  false,
		`f.create_group("empty")`:             false,
	} {
		path := filepath.Join(t.TempDir(), "c.h5")
		collectSources(t, path, schema.Tree, testSource{name: "a", text: frames(1)}, testSource{name: "b", text: frames(2)})
		testenv.Python(t, "", "with h5py.File(sys.argv[1], 'a') as f: pass; "+addition, path)
		w := openWriter(t, path, schema.Tree, true)
		w.plan.Expected = 10
		for _, s := range []testSource{{name: "c", text: frames(3)}, {name: "b", text: frames(4, 5)}} {
			_, _, err := addSource(t, w, s)
			check(t, err)
		}
		if w.current.draft.isFresh != isAnew {
			t.Errorf("after %q, that the file is written anew is %v", addition, !isAnew)
		}
		publish(t, w)
		if _, text := storedIn(t, path); !strings.HasSuffix(text, frames(3)+frames(4, 5)) || !strings.HasPrefix(text, frames(1)) {
			t.Errorf("after %q, the file holds %q", addition, text)
		}
		if strings.Contains(addition, "float32") {
			testenv.Python(t, "", `assert h5py.File(sys.argv[1])["a"].attrs["x"].dtype == "f4"`, path)
		}
	}
}
