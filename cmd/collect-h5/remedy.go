package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot"
	"github.com/collecth5/collect-h5/internal/view/table"
)

// withRemedy adds to an error about the selected runs what the user can do about it.
func withRemedy(err error) error {
	if _, is := errors.AsType[*view.UnknownParameterError](err); is {
		return fmt.Errorf("%w; ls --summary shows those there are", err)
	}
	if unknown, is := errors.AsType[*view.UnknownNameError](err); is && strings.HasSuffix(unknown.Name, ".h5") {
		return fmt.Errorf("%s was taken for the name of a dataset: give one collection at a time, or join them with merge", unknown.Name)
	}
	return err
}

// withQueryRemedy is withRemedy for table and plot, whose refusals end with commands that work.
func (a *app) withQueryRemedy(err error, q table.Query, try trial) error {
	advice := ""
	if pool, is := errors.AsType[*table.PoolError](err); is && slices.Contains(pool.Differ, table.NameColumn) {
		advice = "\nto keep them apart, name one folder or kind after the collection"
	}
	if mix, is := errors.AsType[*table.MixError](err); is {
		advice = "; pick one kind by naming only it after the collection:" + describeMix(mix)
	}
	for _, o := range (offer{args: a.args, query: q}).working(a.stop, err, try) {
		advice += "\n" + safetext.Line(english.WordSeries(o.purposes, "and")) + ":\n  " + commandLine(o.args)
	}
	if advice != "" {
		return fmt.Errorf("%w%s", err, advice)
	}
	if unknown, is := errors.AsType[*view.UnknownParameterError](err); is && len(q.Where) > 0 {
		return fmt.Errorf("%w, and --compute %s makes one of a column", withRemedy(err), firstOf(unknown.Name))
	}
	if column, is := errors.AsType[*table.ColumnError](err); is {
		return fmt.Errorf("%w; --compute %s makes one of it", err, firstOf(column.Name))
	}
	if notFound, is := errors.AsType[*table.NotFoundError](err); is && notFound.OnlyTables {
		return fmt.Errorf("%w; without any column in --compute, after also searches the logs", err)
	} else if is {
		return fmt.Errorf("%w; name the file that has them after the collection", err)
	}
	if errors.Is(err, plot.ErrParameterOnAxis) {
		return fmt.Errorf("%w; --per-run gives each run one point", err)
	}
	return withRemedy(err)
}

// firstOf returns the definition that makes one number for each run of a column.
func firstOf(column string) string { return shellQuote(fmt.Sprintf("%s=first(%[1]q)", column)) }

// describeMix returns a line for each sort of table, with the arguments that pick it.
func describeMix(mix *table.MixError) string {
	var text strings.Builder
	for _, sort := range mix.Sorts {
		var arguments []string
		for _, name := range sort.Pick.Names {
			arguments = append(arguments, shellQuote(name))
		}
		for _, condition := range sort.Pick.Conditions {
			arguments = append(arguments, "--where", safetext.ShellWord(condition))
		}
		line := fmt.Sprintf("%s: %s of %s", strings.Join(arguments, " "), counted(sort.Tables, "table"), sort.DescribeColumns())
		text.WriteString("\n  " + safetext.Line(line))
	}
	if mix.More {
		text.WriteString("\n  and others")
	}
	switch {
	case mix.ColumnsDiffer:
	case mix.Grouped:
		text.WriteString("\n  '*' --over name averages over them all")
	default:
		text.WriteString("\n  '*' takes them all together")
	}
	return text.String()
}

// shellQuote quotes a word even if it is plain, so that it stands out in a message.
func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
