package main

import (
	"context"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/view/table"
)

// An offer is a command of table or plot that was refused, with what it needs to pass.
type offer struct {
	purposes []string // of the changes
	args     []string
	query    table.Query // what args say
}

// A trial fails as the command would with another query, and writes nothing.
type trial func(context.Context, table.Query) error

// maxTrialTime keeps a refusal quick for a large collection. Offers that it leaves untried are made as they are.
const maxTrialTime = 5 * time.Second

// working returns the ways past a refusal. It tries each, and also takes it past the refusals that follow.
func (o offer) working(ctx context.Context, refusal error, try trial) (working []offer) {
	ctx, cancel := context.WithTimeout(ctx, maxTrialTime)
	defer cancel()
	_, oneIsEnough := errors.AsType[*table.MixError](refusal)
	offers := o.past(refusal)
	for _, next := range offers {
		if passing, passes := next.completed(ctx, try); passes {
			working = append(working, passing)
			if oneIsEnough {
				break
			}
		}
	}
	if len(working) == 0 { // The command has another mistake too, which this will show.
		return offers[:min(len(offers), 1)]
	}
	return working
}

// completed takes the first way that works past each further refusal.
func (o offer) completed(ctx context.Context, try trial) (_ offer, passes bool) {
	const maxChanges = 5
	err := try(ctx, o.query)
	if err == nil || ctx.Err() != nil {
		return o, true
	}
	if len(o.purposes) < maxChanges {
		for _, next := range o.past(err) {
			if passing, passes := next.completed(ctx, try); passes {
				return passing, true
			}
		}
	}
	return o, false
}

// past returns the changes that each end one refusal, the most cautious first.
func (o offer) past(refusal error) (offers []offer) {
	if blocks, is := errors.AsType[*table.BlocksError](refusal); is {
		offers = append(offers, o.withBlocks("to take the last table of each file", "-1"))
		if blocks.Alike {
			offers = append(offers, o.withBlocks("to take all tables", ":"))
		}
	}
	if pool, is := errors.AsType[*table.PoolError](refusal); is {
		if len(pool.By) > 0 {
			apart := o.withFlag("to group by "+english.WordSeries(pool.By, "and")+" too", "--by", flagList(pool.By))
			apart.query.By = slices.Concat(pool.By, o.query.By)
			offers = append(offers, apart)
		}
		over := o.withFlag("to average over "+english.WordSeries(pool.Over, "and")+" all the same", "--over", flagList(pool.Over))
		over.query.Over = slices.Concat(pool.Over, o.query.Over)
		offers = append(offers, over)
	}
	if steps, is := errors.AsType[*table.StepsError](refusal); is {
		offers = append(offers,
			o.withAlign("to match rows by "+steps.Column, steps.Align),
			o.withAlign("to match rows by number all the same", table.RowColumn))
	}
	if mix, is := errors.AsType[*table.MixError](refusal); is {
		for _, sort := range mix.Sorts {
			offers = append(offers, o.withPick("to take the "+counted(sort.Tables, "table")+" of "+sort.DescribeColumns(), sort.Pick))
		}
	}
	return offers
}

func (o offer) withBlocks(purpose, blocks string) offer {
	o = o.withFlag(purpose, "--blocks", blocks)
	o.query.Blocks, _ = parseBlocks(blocks) // It is one of ours.
	return o
}

func (o offer) withAlign(purpose, column string) offer {
	o = o.withFlag(purpose, "--align", column)
	o.query.Align = column
	return o
}

// withFlag adds a flag to the arguments. A list that they have for it grows at its
// start, since the last parameter of --by is the x axis of a plot.
func (o offer) withFlag(purpose, flag, value string) offer {
	o.purposes = append(slices.Clip(o.purposes), purpose)
	o.args = slices.Clone(o.args)
	end := endOfFlags(o.args)
	switch i := slices.IndexFunc(o.args[:end], func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") }); {
	case i < 0:
		o.args = slices.Insert(o.args, end, flag, value)
	case o.args[i] == flag:
		o.args[i+1] = value + "," + o.args[i+1]
	default:
		o.args[i] = flag + "=" + value + "," + strings.TrimPrefix(o.args[i], flag+"=")
	}
	return o
}

// withPick puts a pick in place of the names.
func (o offer) withPick(purpose string, pick table.Pick) offer {
	var args []string
	for i, arg := range o.args {
		followsFlag := i > 0 && strings.HasPrefix(o.args[i-1], "-")
		isValueToo := followsFlag && slices.Contains(slices.Concat(o.args[:i], o.args[i+1:]), arg)
		if i == 0 || isValueToo || !slices.Contains(o.query.Names, arg) {
			args = append(args, arg)
		}
	}
	args = append(args, pick.Names...)
	for _, condition := range pick.Conditions {
		args = slices.Insert(args, endOfFlags(args), "--where", condition)
	}
	o.purposes = append(slices.Clip(o.purposes), purpose)
	o.args = args
	o.query.Names = pick.Names
	o.query.Where = slices.Concat(o.query.Where, pick.Conditions)
	return o
}

func endOfFlags(args []string) int {
	if end := slices.Index(args, "--"); end >= 0 {
		return end
	}
	return len(args)
}

// flagList joins names as a flag that takes a list reads them.
func flagList(names []string) string {
	var list strings.Builder
	w := csv.NewWriter(&list)
	_ = w.WriteAll([][]string{names}) // A Builder cannot fail.
	return strings.TrimSuffix(list.String(), "\n")
}
