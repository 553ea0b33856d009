package edit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Config describes a job, whose Output is the collection. Most fields are the flags of the same names.
type Config struct {
	job.Settings
	Names, Where []string

	Set, Unset, Renames []string
	Pattern             string
	Params, ParamNames  []string
	Configs             params.ConfigGlobs
	Attrs               []attr.Attr // for the root group of each file
	Reread              bool
	Removes             bool
	Thorough            bool

	// Confirm, if set, is asked before anything is removed.
	Confirm func(question string) bool

	settles bool // see [Settle]
}

func (c *Config) selects() bool { return len(c.Names)+len(c.Where) > 0 }

// namesAnew reports whether parameters are to be read from the stored paths again.
func (c *Config) namesAnew() bool {
	return c.Pattern != "" || len(c.Params)+len(c.ParamNames)+len(c.Configs) > 0 || c.Reread || c.settles
}

// Validate fails unless the flags ask for one sort of change.
func (c *Config) Validate() error {
	changesRuns := c.namesAnew() || len(c.Set)+len(c.Unset)+len(c.Renames) > 0
	changes := changesRuns || len(c.Attrs) > 0
	switch {
	case !changes && !c.Removes:
		return fmt.Errorf("say what to change: %v, %v, %v, %v, %v, %v, %v, %v or %v",
			flagname.Set, flagname.Unset, flagname.Rename, flagname.Pattern, flagname.Params, flagname.Config, flagname.Reread, flagname.Attr, flagname.Remove)
	case changes && c.Removes:
		return fmt.Errorf("%v goes with no other change", flagname.Remove)
	case changes && !changesRuns && c.selects():
		return fmt.Errorf("%v is about the whole collection; %v gives some runs a parameter", flagname.Attr, flagname.Set)
	case c.Removes && !c.selects():
		return fmt.Errorf("%v needs a selection: the NAME of a run, or %v", flagname.Remove, flagname.Where)
	}
	if _, err := params.NewRules(c.Pattern, nil); err != nil {
		return err
	}
	_, err := c.orders(schema.Root{})
	return cmp.Or(err, c.Configs.Validate())
}

// describe returns the change as a command line would give it, for the history.
func (c *Config) describe() string {
	var words []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			if quoted := strconv.Quote(value); strings.ContainsAny(quoted, ` \<>*`) {
				value = quoted
			}
			if value != "" {
				words = append(words, flag+value)
			}
		}
	}
	add("", c.Names...)
	add(flagname.Where.With(""), c.Where...)
	add(flagname.Pattern.With(""), c.Pattern)
	add(flagname.Params.With(""), c.Params...)
	add(flagname.ParamNames.With(""), strings.Join(c.ParamNames, ","))
	add(flagname.Config.With(""), c.Configs...)
	add(flagname.Unset.With(""), c.Unset...)
	add(flagname.Rename.With(""), c.Renames...)
	add(flagname.Set.With(""), c.Set...)
	for _, a := range c.Attrs {
		add(flagname.Attr.With(""), a.Name+"="+attr.Format(a.Value))
	}
	if c.Reread || c.settles {
		words = append(words, flagname.Reread.String())
	}
	if c.Removes {
		words = append(words, flagname.Remove.String())
	}
	return strings.Join(words, " ")
}

// orders are --unset, --rename and --set, by the names that parameters have in a tree.
type orders struct {
	renaming params.Renaming
	set      []attr.Attr
}

// orders parses the flags for one file.
func (c *Config) orders(file schema.Root) (orders, error) {
	o := orders{renaming: params.Renaming{}}
	// With no name in two roles, carrying out the orders twice does what once does.
	used := map[string]bool{}
	var failure error
	use := func(flag flagname.Flag, typed string) string {
		name, err := params.ParseName(typed)
		name = file.TreeName(name)
		switch {
		case failure != nil:
		case err != nil:
			failure = fmt.Errorf("%v: %w", flag, err)
		case used[name]:
			failure = fmt.Errorf("%s stands in two changes; make them in two edits, and to swap names go by way of a third", name)
		}
		used[name] = true
		return name
	}

	for _, name := range c.Unset {
		o.renaming[use(flagname.Unset, name)] = ""
	}
	for _, pair := range c.Renames {
		old, next, isPair := strings.Cut(pair, "=")
		if !isPair {
			return o, fmt.Errorf("%v %q is not of the form OLD=NEW", flagname.Rename, pair)
		}
		old = use(flagname.Rename, old)
		o.renaming[old] = use(flagname.Rename, next)
	}
	for _, pair := range c.Set {
		name, value, _ := strings.Cut(pair, "=")
		if value == "" {
			return o, fmt.Errorf("%v %q is not of the form KEY=VALUE; %v removes a parameter", flagname.Set, pair, flagname.Unset)
		}
		o.set = append(o.set, attr.Attr{Name: use(flagname.Set, name), Value: params.Parse(value)})
	}
	return o, failure
}
