package export

import (
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/parse"
)

const (
	// The library holds a row group in memory, and a page for each column.
	valuesPerRowGroup = 4 << 20
	bytesInPages      = 16 << 20
	maxParquetColumns = 10_000

	valuesPerBatch = 8 << 10
)

// A parquetWriter writes typed columns.
type parquetWriter struct {
	columns []table.Column
	out     *parquet.GenericWriter[any]
	keys    []parquet.Value // how the current lines start
	values  []parquet.Value // of the lines that are not written yet
	rows    []parquet.Row
}

func newParquetWriter(w io.Writer, columns []table.Column) (*parquetWriter, error) {
	if len(columns) > maxParquetColumns {
		return nil, fmt.Errorf("the table has %d columns, and the limit for Parquet is %d; write it as CSV", len(columns), maxParquetColumns)
	}
	options := []parquet.WriterOption{
		parquet.NewSchema("table", newOrderedGroup(columns)),
		parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(int64(valuesPerRowGroup / len(columns))),
		parquet.PageBufferSize(min(bytesInPages/len(columns), parquet.DefaultPageBufferSize)),
	}
	for _, c := range columns {
		if mayBeNaN(c) {
			options = append(options, parquet.SkipPageBounds(validText(c.Name)), parquet.SkipPageStatistics(validText(c.Name)))
		}
	}
	out := parquet.NewGenericWriter[any](w, options...)
	return &parquetWriter{columns: columns, out: out}, nil
}

// An orderedGroup keeps the order of its columns, which a parquet.Group would sort by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func newOrderedGroup(columns []table.Column) orderedGroup {
	g := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		name := validText(c.Name)
		node := nodeFor(c)
		g.Group[name] = node
		g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
	}
	return g
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func nodeFor(c table.Column) parquet.Node {
	var node parquet.Node
	switch c.Kind {
	case parse.Text:
		node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case parse.Int64:
		node = parquet.Int(64)
	case parse.Uint64:
		node = parquet.Uint(64)
	default:
		node = parquet.Leaf(parquet.DoubleType)
	}
	if mayBeNaN(c) {
		node = parquet.Leaf(unboundedDouble{parquet.DoubleType})
	}
	if c.Role == table.Parameter {
		node = parquet.Encoded(node, &parquet.RLEDictionary)
	}
	if c.MayBeEmpty() {
		return parquet.Optional(node)
	}
	return node
}

// mayBeNaN reports whether a column must go without a least and a greatest value. For a page of only
// NaN the library would give NaN as both, which the format forbids, and readers that trust it skip rows.
func mayBeNaN(c table.Column) bool { return c.Kind == parse.Float64 && c.Role != table.Parameter }

// An unboundedDouble says in the index of its pages that each may hold any value. The
// library writes that index even without bounds, and would put zeros there.
type unboundedDouble struct{ parquet.Type }

func (t unboundedDouble) NewColumnIndexer(sizeLimit int) parquet.ColumnIndexer {
	return unboundedIndexer{t.Type.NewColumnIndexer(sizeLimit)}
}

type unboundedIndexer struct{ parquet.ColumnIndexer }

func (i unboundedIndexer) IndexPage(values, nulls int64, _, _ parquet.Value) {
	i.ColumnIndexer.IndexPage(values, nulls, parquet.DoubleValue(math.Inf(-1)), parquet.DoubleValue(math.Inf(1)))
}

func (p *parquetWriter) Start(keys []view.Cell) (err error) {
	p.keys, err = p.appendValues(p.keys[:0], keys, 0)
	return err
}

func (p *parquetWriter) Line(values []view.Cell) (err error) {
	p.values = append(p.values, p.keys...)
	p.values, err = p.appendValues(p.values, values, len(p.keys))
	if err != nil || len(p.values) < valuesPerBatch {
		return err
	}
	return p.flush()
}

func (p *parquetWriter) Close() error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.out.Close()
}

func (p *parquetWriter) flush() error {
	p.rows = slices.AppendSeq(p.rows[:0], slices.Chunk(parquet.Row(p.values), len(p.columns)))
	_, err := p.out.WriteRows(p.rows)
	p.values = p.values[:0]
	return err
}

// appendValues appends cells, of which the first belongs to the column first.
func (p *parquetWriter) appendValues(values []parquet.Value, cells []view.Cell, first int) ([]parquet.Value, error) {
	for i, cell := range cells {
		column := &p.columns[first+i]
		value, exact := convert(cell, column.Kind)
		if !exact {
			return nil, fmt.Errorf("the column %s holds %s, which its type %v would change; write the table as CSV",
				column.Name, cell.AppendNumber(nil), column.Kind)
		}
		definitionLevel := 0
		if cell.Present && column.MayBeEmpty() {
			definitionLevel = 1
		}
		values = append(values, value.Level(0, definitionLevel, first+i))
	}
	return values, nil
}

// convert gives a cell the type of its column, and reports whether it is still the same value.
func convert(cell view.Cell, kind parse.Kind) (value parquet.Value, exact bool) {
	switch {
	case !cell.Present:
		return parquet.NullValue(), true
	case kind == parse.Text && cell.Kind == parse.Text:
		return parquet.ByteArrayValue([]byte(validText(cell.Text))), true
	case kind == parse.Text:
		return parquet.ByteArrayValue(cell.AppendNumber(nil)), true
	case kind == parse.Float64:
		return parquet.DoubleValue(cell.Float()), fitsFloat(cell)
	}
	// Both kinds of integer have the same bits, unless a signed one is negative.
	return parquet.Int64Value(int64(cell.Bits)), cell.Kind == kind || cell.Bits <= math.MaxInt64
}

func fitsFloat(cell view.Cell) bool {
	x := cell.Float()
	switch cell.Kind {
	case parse.Int64:
		return x < 1<<63 && int64(x) == int64(cell.Bits)
	case parse.Uint64:
		return x < 1<<64 && uint64(x) == cell.Bits
	}
	return true
}

// validText escapes a text that is not UTF-8, for which readers would refuse the whole file.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return safetext.Line(text)
}
