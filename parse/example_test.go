package parse_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/parse"
)

func ExampleParser_Parse() {
	var p parse.Parser
	table, err := p.Parse([]byte("time;energy\n0;1,5\n1;2,25\n"))
	if err != nil {
		log.Fatal(err)
	}
	m, _ := table.Dense()
	fmt.Println(table.Columns, mat.Sum(m.ColView(1)))

	_, err = p.Parse([]byte("1.0 ***** 3.0\n"))
	fmt.Println(err)
	// Output:
	// [time energy] 3.75
	// line 1: "*****" is a value that overflowed its Fortran field and is lost; --missing '*' makes it NaN
}

func ExampleParser_ParseAll() {
	var p parse.Parser
	blocks, err := p.ParseAll([]byte("Step E\n0 0.5\n9 0.25\nLoop time 1.5\n\nStep E T\n9 0.25 1\n18 0.5 2\nLoop time 2.5\n"))
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range blocks {
		fmt.Println("line", b.Line(0), b.Columns, b.Rows, b.Footer)
	}
	// Output:
	// line 2 [Step E] 2 Loop time 1.5
	// line 7 [Step E T] 2 Loop time 2.5
}
