package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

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
func (a *app) withQueryRemedy(err error) error {
	if blocks, is := errors.AsType[*table.BlocksError](err); is {
		all := ""
		if blocks.Alike {
			all = a.offer("to take all", "--blocks", ":")
		}
		return fmt.Errorf("%w%s%s", blocks, a.offer("to take the last table of each file", "--blocks", "-1"), all)
	}
	if pool, is := errors.AsType[*table.PoolError](err); is {
		apart := ""
		if len(pool.By) > 0 {
			apart = a.offer("to keep them apart", "--by", flagList(pool.By))
		} else if slices.Contains(pool.Differ, table.NameColumn) {
			apart = "\nto keep them apart, name one folder or kind after the collection"
		}
		return fmt.Errorf("%w%s%s", pool, apart, a.offer("to average over them all the same", "--over", flagList(pool.Over)))
	}
	if steps, is := errors.AsType[*table.StepsError](err); is {
		return fmt.Errorf("%w%s%s", steps,
			a.offer("to match rows by these values", "--align", steps.Align),
			a.offer("to match them by number all the same", "--align", table.RowColumn))
	}
	if mix, is := errors.AsType[*table.MixError](err); is {
		return fmt.Errorf("%w; pick one kind by naming only it after the collection:%s%s", err, describeMix(mix), a.offerPick(mix))
	}
	if column, is := errors.AsType[*table.ColumnError](err); is {
		return fmt.Errorf("%w; --compute %s makes one of it", err, shellQuote(fmt.Sprintf("%s=first(%[1]q)", column.Name)))
	}
	if _, is := errors.AsType[*table.NotFoundError](err); is {
		return fmt.Errorf("%w; name the file that has them after the collection", err)
	}
	if errors.Is(err, plot.ErrParameterOnAxis) {
		return fmt.Errorf("%w; --per-run gives each run one point", err)
	}
	return withRemedy(err)
}

// offer returns two lines: a purpose, and the command as it was typed with a further flag. A list
// that the command has for that flag grows.
func (a *app) offer(purpose, flag, value string) string {
	args := slices.Clone(a.args)
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	if i := slices.Index(args[:end], flag); i >= 0 && i+1 < end {
		args[i+1] += "," + value
	} else {
		args = slices.Insert(args, end, flag, value)
	}
	return "\n" + purpose + ":\n  " + commandLine(args)
}

// offerPick returns the command as it was typed, with the pick of the commonest kind in place of its names.
func (a *app) offerPick(mix *table.MixError) string {
	var args []string
	for i, arg := range a.args {
		followsFlag := i > 0 && strings.HasPrefix(a.args[i-1], "-")
		isValueToo := followsFlag && slices.Contains(slices.Concat(a.args[:i], a.args[i+1:]), arg)
		if i == 0 || isValueToo || !slices.Contains(mix.Names, arg) {
			args = append(args, arg)
		}
	}
	pick := mix.Sorts[0].Pick
	args = append(args, pick.Names...)
	for _, condition := range pick.Conditions {
		args = append(args, "--where", condition)
	}
	if mix.Sorts[0].NeedsBlocks {
		args = append(args, "--blocks", "-1")
	}
	return "\nfor the first, that is:\n  " + commandLine(args)
}

// flagList joins names as a flag that takes a list reads them.
func flagList(names []string) string {
	var list strings.Builder
	w := csv.NewWriter(&list)
	_ = w.WriteAll([][]string{names}) // A Builder cannot fail.
	return strings.TrimSuffix(list.String(), "\n")
}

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
