package job

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// This file puts into the words of the command line what package store can only say in its own.

var remedies = map[store.Remedy]string{
	store.ReplaceTable:      flagname.Replace.String() + " stores this one instead; to keep both, rename this one or its folder, or give it another output",
	store.ReplaceOrKeepBoth: flagname.Replace.String() + " drops that for this one, and another output keeps both",
	store.ReplaceAlone:      flagname.Replace.String() + " drops that only for a command that names this one without the other, and another output keeps both",
	store.ReplaceDamaged:    flagname.Replace.String() + " mends that from its source",
	store.ReplaceAttr:       flagname.Replace.String() + " changes it",
	store.UseTree:           "use " + flagname.Layout.With(schema.Tree) + ", with a new output",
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
	Flag    flagname.Flag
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
		flags = append(flags, flagname.Dtype.With(o.Dtype))
	}
	if o.Precision != "" {
		flags = append(flags, flagname.Precision.With(o.Precision))
	}
	return strings.Join(flags, " ")
}

type flag struct {
	name  flagname.Flag
	value string
}

func flagsOf(o schema.Options) []flag {
	return []flag{
		{flagname.Flat, strconv.FormatBool(o.Flat)},
		{flagname.Pattern, o.Pattern},
		{flagname.ParamNames, strings.Join(o.ParamNames, ",")},
		{flagname.GroupBy, strings.Join(o.GroupBy, ",")},
		{flagname.Dtype, o.Dtype},
		{flagname.Ndmin, strconv.Itoa(o.Ndmin)},
		{flagname.Precision, o.Precision},
		{flagname.Rename, o.Renamed.String()},
	}
}

func (f flag) String() string {
	switch f.value {
	case "", "false", "0":
		return "without " + f.name.String()
	case "true":
		return "with " + f.name.String()
	}
	return "with " + f.name.With(f.value)
}
