package job

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// This file puts into the words of the command line what package store can only say in its own.

var remedies = map[store.Remedy]string{
	store.ReplaceTable:      "--replace stores this one instead; to keep both, rename this one or its folder, or give it another output",
	store.ReplaceOrKeepBoth: "--replace drops that for this one, and another output keeps both",
	store.ReplaceAlone:      "--replace drops that only for a command that names this one without the other, and another output keeps both",
	store.ReplaceDamaged:    "--replace mends that from its source",
	store.ReplaceAttr:       "--replace changes it",
	store.UseTree:           "use --layout tree, with a new output",
}

// withAdvice adds to an error of package store what the user can do about it.
func withAdvice(err error) error {
	if advice, known := remedies[store.RemedyFor(err)]; known {
		return fmt.Errorf("%w; %s", err, advice)
	}
	return err
}

// Explain returns the text of an error of package store, with what the user can do about it.
func Explain(err error) string { return withAdvice(err).Error() }

// Difference is a flag on which two sets of options disagree.
type Difference struct {
	Flag    string
	Was, Is string // such as "with --ndmin 2" and "without --ndmin"
}

// Differences lists where next would store tables otherwise than recorded. The
// parameter lists do not count, since a sweep may have several.
func Differences(recorded, next schema.Options) (list []Difference) {
	is := flagsOf(next)
	for i, was := range flagsOf(recorded) {
		if was != is[i] {
			list = append(list, Difference{was.name, was.String(), is[i].String()})
		}
	}
	return list
}

// Rounding names the flags by which options round the values, or returns "".
func Rounding(o schema.Options) string {
	var flags []string
	if o.Dtype == "float32" {
		flags = append(flags, "--dtype "+o.Dtype)
	}
	if o.Precision != "" {
		flags = append(flags, "--precision "+o.Precision)
	}
	return strings.Join(flags, " ")
}

type flag struct{ name, value string }

func flagsOf(o schema.Options) []flag {
	return []flag{
		{"flat", strconv.FormatBool(o.Flat)},
		{"pattern", o.Pattern},
		{"param-names", strings.Join(o.ParamNames, ",")},
		{"group-by", strings.Join(o.GroupBy, ",")},
		{"dtype", o.Dtype},
		{"ndmin", strconv.Itoa(o.Ndmin)},
		{"precision", o.Precision},
		{"rename", o.Renamed.String()},
	}
}

func (f flag) String() string {
	switch f.value {
	case "", "false", "0":
		return "without --" + f.name
	case "true":
		return "with --" + f.name
	}
	return "with --" + f.name + " " + f.value
}
