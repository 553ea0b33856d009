package collect

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

func validateOptions(o schema.Options) error {
	_, knownType := convert.TypeNamed(o.Dtype)
	digits, _ := strconv.Atoi(o.Precision) // What is no number gives 0.
	switch {
	case !schema.IsLayout(o.Layout):
		return fmt.Errorf("%v is tree or stack, not %q", flagname.Layout, o.Layout)
	case o.Dtype != "" && !knownType:
		return fmt.Errorf("%v is auto, float64, float32, int64 or int32, not %q", flagname.Dtype, o.Dtype)
	case o.Ndmin < 0 || o.Ndmin > 2:
		return fmt.Errorf("%v is 0, 1 or 2, not %d", flagname.Ndmin, o.Ndmin)
	case o.Precision != "" && o.Precision != schema.TextPrecision && (digits < 1 || digits > 17):
		return fmt.Errorf("%v is text or a number of digits from 1 to 17, not %q", flagname.Precision, o.Precision)
	}
	_, err := params.NewRules(o.Pattern, nil)
	return cmp.Or(err, o.Config.Validate())
}

// joinOptions returns the options for this job: those that the collection has
// recorded, or for a new one the flags. A flag must not contradict the record.
func joinOptions(cfg *Config, collection *store.Collection) (schema.Options, error) {
	asked := cfg.Options
	asked.Params = nil
	for _, path := range params.ExpandLists(cfg.Options.Params) {
		asked.Params = append(asked.Params, schema.PathFrom(cfg.Output, path))
	}
	layout := collection.Layout()
	if collection.Exists() && cfg.Given(flagname.Layout) && asked.Layout != layout {
		return asked, report.Usagef("%s has the %s layout, so %v %s cannot add to it; choose another output, or convert it with merge %v",
			cfg.Output, layout, flagname.Layout, asked.Layout, flagname.Layout)
	}
	if collection.Recorded() == nil {
		return asked, nil
	}

	options := withRoundingOnRequest(*collection.Recorded(), asked)
	for _, d := range job.Differences(options, asked) {
		if cfg.Given(d.Flag) {
			return asked, report.Usagef("%s was made %s, so it cannot be added to %s; leave the flag out, or choose another output", cfg.Output, d.Was, d.Is)
		}
	}
	options.Config = options.Config.With(asked.Config)
	if len(asked.Params) > 0 {
		if len(options.Params) == 0 && options.Pattern == "" {
			return asked, report.Usagef("%s was made without %v, so its parameters would have two sets of names; "+
				"choose another output, or ask ls %v for the missing runs", cfg.Output, flagname.Params, flagname.Params)
		}
		options.Params = asked.Params
	}
	if err := validateOptions(options); err != nil {
		return asked, fmt.Errorf("%s records options that this collect-h5 does not know: %w", cfg.Output, err)
	}
	return options, nil
}

// withRoundingOnRequest lets one job round what it adds to another program's file, which records no rounding.
func withRoundingOnRequest(recorded, asked schema.Options) schema.Options {
	if !recorded.Adopted {
		return recorded
	}
	recorded.Precision = asked.Precision
	if recorded.Dtype == "" && asked.Dtype == "float32" {
		recorded.Dtype = asked.Dtype
	}
	return recorded
}
