package parse_test

import (
	"bytes"
	"testing"

	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/parse"
)

func init() {
	parse.PrintBack = func(t testing.TB, table *parse.Table) []byte {
		t.Helper()
		var text bytes.Buffer
		rows := func(emit func([]byte) error) error { return emit(table.Data) }
		style, err := render.ParseStyle(table.Style)
		if err != nil {
			t.Fatal(err)
		}
		if err := new(render.Printer).Print(&text, table, rows, style); err != nil {
			t.Fatal(err)
		}
		return text.Bytes()
	}
}
