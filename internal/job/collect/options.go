package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/element"
)

var dtypes = map[string]element.Type{"float64": element.Float64, "float32": element.Float32, "int64": element.Int64, "int32": element.Int32}

// textPrecision is the value of --precision that keeps the digits of the source.
const textPrecision = "text"

func validateOptions(o store.Options) error {
	_, knownType := dtypes[o.Dtype]
	digits, _ := strconv.Atoi(o.Precision)
	switch {
	case o.Layout != store.Tree && o.Layout != store.Stack:
		return fmt.Errorf("--layout is tree or stack, not %q", o.Layout)
	case o.Dtype != "" && !knownType:
		return fmt.Errorf("--dtype is auto, float64, float32, int64 or int32, not %q", o.Dtype)
	case o.Ndmin < 0 || o.Ndmin > 2:
		return fmt.Errorf("--ndmin is 0, 1 or 2, not %d", o.Ndmin)
	case o.Precision != "" && o.Precision != textPrecision && (digits < 1 || digits > 17):
		return fmt.Errorf("--precision is text or a number of digits from 1 to 17, not %q", o.Precision)
	}
	_, err := params.NewRules(o.Pattern, nil)
	return err
}

// settleOptions joins the flags with what the collection has recorded.
func (r *run) settleOptions() error {
	r.Options.Params = params.ExpandLists(r.Options.Params)
	r.options = r.Options
	r.options.Params = nil
	for _, path := range r.Options.Params {
		r.options.Params = append(r.options.Params, store.PathFrom(r.Output, path))
	}
	recorded, layout := r.w.Recorded(), store.Tree
	if recorded != nil {
		layout = recorded.Layout
	}
	if r.w.Exists() && r.Given("layout") && r.Options.Layout != layout {
		return report.Usagef("%s has the %s layout, so --layout %s cannot add to it; choose another output, or convert it with merge --layout",
			r.Output, layout, r.Options.Layout)
	}
	if recorded == nil {
		return nil
	}
	for _, d := range recorded.Differences(r.Options) {
		if r.Given(d.Flag) {
			return report.Usagef("%s was made %s, so it cannot be added to %s; leave the flag out, or choose another output", r.Output, d.Was, d.Is)
		}
	}
	lists := r.options.Params
	switch r.options = *recorded; {
	case len(lists) > 0 && len(recorded.Params) == 0 && recorded.Pattern == "":
		return report.Usagef("%s was made without --params, so its parameters would have two sets of names; "+
			"choose another output, or ask ls --params for the missing runs", r.Output)
	case len(lists) > 0:
		r.options.Params = lists
	}
	if err := validateOptions(r.options); err != nil {
		return fmt.Errorf("%s records options that this collect-h5 does not know: %w", r.Output, err)
	}
	return nil
}

// loadRules reads the parameter lists.
func (r *run) loadRules() error {
	paths, hint := r.Options.Params, ""
	if len(paths) == 0 {
		hint = fmt.Sprintf("; %s was made with it, so name the list with --params", r.Output)
		for _, path := range r.options.Params {
			paths = append(paths, store.PathBeside(r.Output, path))
		}
	}
	files, err := params.ReadLists(paths)
	if err != nil {
		return report.Usagef("%w%s", err, hint)
	}
	if len(files) == 0 && r.MissingOut != "" {
		return report.Usagef("--missing-out needs --params")
	} else if len(files) == 0 && len(r.options.ParamNames) > 0 {
		return report.Usagef("--param-names names the columns of --params; without a list, use --pattern")
	}
	list, err := params.LoadList(files, r.options.ParamNames)
	if err == nil {
		r.rules, err = params.NewRules(r.options.Pattern, list)
	}
	if err != nil {
		return report.Usagef("%w", err)
	}
	if stray := r.rules.StrayList(files, r.options.ParamNames, r.Inputs.Args); stray != "" && len(r.Options.Params) > 0 {
		return report.Usagef("%s looks like more of the parameter list, but stands among the inputs; "+
			"quote the glob, as in --params 'params.0*', or repeat --params. If it is a result, name it with --files-from", stray)
	}
	if r.lists = paths; list != nil && r.Shard.Of == 0 {
		r.tally = r.rules.NewTally()
	}
	if r.MissingOut != "" {
		err = r.tally.CheckTarget(r.MissingOut, append([]string{r.Inputs.FilesFrom}, paths...), slices.Concat(r.Inputs.Args, r.Inputs.Filter.Include))
	}
	if err != nil || r.MissingOut != "" && source.Clean(r.MissingOut) == source.Clean(r.Output) {
		return report.Usagef("%w", cmp.Or(err, errors.New("--missing-out and --output name the same file")))
	}
	return nil
}
