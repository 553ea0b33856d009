package collect

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// Config describes a job. Most fields are the flags of the same names. Among
// the inputs, "-" stands for standard input.
type Config struct {
	job.Settings

	Replace, Thorough   bool
	StoreOther, Salvage bool
	AcceptShort         bool
	Finished            string
	PartSize            int64
	MinAge              time.Duration
	Shard               Shard
	SplitRows           int
	ExpectShape         schema.Shape // 0 stands for any
	Parse               parse.Options
	Attrs               []attr.Attr
	MissingOut          string
	Level               int

	// Options holds the flags that a collection records, and Given names those
	// that the user gave. For the others, the collection's values hold.
	Options schema.Options
	Given   func(flagname.Flag) bool
}

func (c *Config) validate() error {
	for _, err := range []error{c.Parse.Validate(), c.Inputs.Filter.Validate(), validateOptions(c.Options)} {
		if err != nil {
			return report.Usagef("%w", err)
		}
	}
	return nil
}

// ParseShape reads "ROWSxCOLS", where "*" gives 0.
func ParseShape(text string) (schema.Shape, error) {
	rows, cols, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x")
	var sides [2]int
	for i, side := range []string{rows, cols} {
		sides[i], _ = strconv.Atoi(side) // What is no number gives 0.
		if sides[i] < 1 && side != "*" {
			return schema.Shape{}, fmt.Errorf("want ROWSxCOLS, such as 1024x6 or '*x6'")
		}
	}
	return schema.Shape{Rows: sides[0], Cols: sides[1]}, nil
}
