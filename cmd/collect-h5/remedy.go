package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot"
)

// withRemedy adds to an error about the selected runs what the user can do about it.
func withRemedy(err error) error {
	if _, is := errors.AsType[*view.UnknownParameterError](err); is {
		return fmt.Errorf("%w; ls --summary shows those there are", err)
	}
	if unknown, is := errors.AsType[*view.UnknownNameError](err); is && strings.HasSuffix(unknown.Name, ".h5") {
		return fmt.Errorf("%s was taken for the name of a dataset: give one collection at a time, or join them with merge", unknown.Name)
	}
	if errors.Is(err, plot.ErrParameterOnAxis) {
		return fmt.Errorf("%w; --per-run gives each run one point", err)
	}
	if mix, is := errors.AsType[*view.MixError](err); is {
		return fmt.Errorf("%w; pick one kind by naming it after the collection:%s", err, describeMix(mix))
	}
	return err
}

// describeMix returns a line for each sort of table, with the arguments that pick it.
func describeMix(mix *view.MixError) string {
	var text strings.Builder
	shown := mix.Sorts[:min(len(mix.Sorts), shownNames)]
	for _, sort := range shown {
		pick := mix.Pick(sort)
		arguments := shellQuote(pick.Name)
		if pick.Condition != "" {
			arguments += " --where " + pick.Condition
		}
		line := fmt.Sprintf("%s: %s of %s", arguments, counted(sort.Tables, "table"), sort.DescribeColumns())
		text.WriteString("\n  " + safetext.Line(line))
	}
	if len(mix.Sorts) > len(shown) {
		text.WriteString("\n  and others")
	}
	if !mix.ColumnsDiffer {
		text.WriteString("\nor take them all together with '*'")
	}
	return text.String()
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
