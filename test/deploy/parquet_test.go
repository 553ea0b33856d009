//go:build deploy

package deploy

import (
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// DuckDB must find the same lines and the same types in Parquet as in CSV.
func TestParquetHoldsWhatCSVHolds(t *testing.T) {
	binary := inRepository("bin/collect-h5")
	s := generated(t, t.TempDir(), 20)
	s.run(binary, "--params", "params.list", "--param-names", "L,seed", "output_*.dat")
	for lines, flags := range map[string][]string{
		"20480": nil, "20": {"--per-run"}, "1024": {"--by", "L", "--where", "L=8"}, "5": {"--per-run", "--by", "L"},
	} {
		for _, name := range []string{"t.csv", "t.parquet"} {
			s.run(binary, append([]string{"table", "collect.h5", "-o", name}, flags...)...)
		}
		ExpectSame(t, s.query("SELECT count(*) FROM 't.parquet'"), lines)
		ExpectSame(t, s.columnsOf("t.parquet"), s.columnsOf("t.csv"))
		ExpectSame(t, s.query("FROM 't.parquet'"), s.query("FROM 't.csv'"))
	}
}

func TestParquetIsTyped(t *testing.T) {
	binary := inRepository("bin/collect-h5")
	s := &sweep{T: t, dir: WriteFiles(t, t.TempDir(), map[string]string{
		"a_T2_L8.dat": "# model id e\n=xy 18446744073709551615 nan\nxy 1 -inf\n",
		"a_T2.5.dat":  "# model id e\nising 2 0.1\nising 3 0.2\n",
	})}
	s.run(binary, "a_T2_L8.dat", "a_T2.5.dat")
	s.run(binary, "table", "collect.h5", "-o", "t.parquet")
	ExpectSame(t, s.columnsOf("t.parquet"),
		"name VARCHAR T DOUBLE L BIGINT row BIGINT model VARCHAR id UBIGINT e DOUBLE")
	ExpectSame(t, s.query("FROM 't.parquet' ORDER BY T, row"), `
a_T2_L8.dat|2.0|8|0|=xy|18446744073709551615|nan
a_T2_L8.dat|2.0|8|1|xy|1|-inf
a_T2.5.dat|2.5|NULL|0|ising|2|0.1
a_T2.5.dat|2.5|NULL|1|ising|3|0.2`)
}

func (s *sweep) columnsOf(file string) string {
	s.Helper()
	return s.query("SELECT string_agg(column_name || ' ' || column_type, ' ') FROM (DESCRIBE '" + file + "')")
}

// query returns DuckDB's answer, with a line for each row.
func (s *sweep) query(sql string) string {
	s.Helper()
	return s.run("duckdb", "-list", "-noheader", "-nullvalue", "NULL", "-c", sql)
}
