package main

import (
	"bytes"
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/view/plot"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/internal/view/table"
)

type plotFlags struct {
	queryFlags
	plot.Options
	output string
}

func (a *app) newPlotCommand() *cobra.Command {
	var f plotFlags
	cmd := &cobra.Command{
		Use:   "plot [flags] FILE.h5... [NAME...] -o FIGURE",
		Short: "Draw runs or their means, as PNG, SVG or PDF, or in the terminal",
		Example: `  collect-h5 plot collect.h5 -o all.png                  column 2 against column 1, for every run
  collect-h5 plot collect.h5 --where L=8 -x time -y energy --logy -o L8.pdf
  collect-h5 plot collect.h5 --by L -y energy -o -       mean and error band, in the terminal
  collect-h5 plot collect.h5 --rows 200: --per-run --by L,T -x T -y energy -o energy.png`,
		Annotations: map[string]string{"after": "A COLUMN is a name from the header, or a number from 1; 0 is the row's number.\n" +
			"With --per-run or --by it may be any column that the command table gives, such as a parameter.\n" + computeHelp + selectionHelp},
		Args: needsCollection,
		RunE: func(_ *cobra.Command, args []string) error { return a.plot(&f, args) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.output, "output", "o", "", "write to `FIGURE`, whose name ends in .png, .svg or .pdf, or with - to the terminal")
	set.StringVarP(&f.X, "x", "x", "", "the `COLUMN` along the x axis (default: the first; with --per-run, the last parameter of --by)")
	set.StringSliceVarP(&f.Y, "y", "y", nil, "the `COLUMN` to draw, or several with commas (default: the last of --compute, or the second)")
	f.add(set)
	set.BoolVar(&f.LogX, "logx", false, "make the x axis logarithmic")
	set.BoolVar(&f.LogY, "logy", false, "make the y axis logarithmic")
	set.StringVar(&f.ColorBy, "color-by", "", "colour runs by the parameter or computed number `NAME` (default, for many runs: the parameter with the fewest values)")
	set.Var(valueOf(&f.Title, func(text string) (*string, error) { return &text, nil }), "title",
		"put `TEXT` above the figure, or nothing if it is empty (default: what the runs have in common)")
	set.StringVar(&f.XLabel, "xlabel", "", "label the x axis with `TEXT` (default: the column's name)")
	set.StringVar(&f.YLabel, "ylabel", "", "label the y axis with `TEXT` (default: the column's name)")
	f.jobs = addJobsFlag(set)
	return cmd
}

// toTerminal is the value of -o that draws with characters.
const toTerminal = "-"

func (f *plotFlags) check() error {
	switch {
	case f.output == "":
		return report.Usagef("-o must name the figure, such as -o runs.png, or be - for the terminal")
	case len(f.Y) > figure.MaxColumns:
		return report.Usagef("-y takes at most %d columns", figure.MaxColumns)
	case len(f.Y) > 1 && f.YLabel != "":
		return report.Usagef("--ylabel goes with a single column for -y")
	case f.ColorBy != "" && len(f.query.By) > 0 && !slices.Contains(f.query.By, f.ColorBy):
		return report.Usagef("the runs are averaged over %s, so it cannot colour them; add it to --by", f.ColorBy)
	}
	return nil
}

func (a *app) plot(f *plotFlags, args []string) error {
	if err := f.check(); err != nil {
		return err
	}
	format, err := figure.Format(f.output)
	if err != nil && f.output != toTerminal {
		return report.Usagef("%w", err)
	}
	collection, query, err := a.openQuery(&f.queryFlags, args)
	if err != nil {
		return err
	}
	defer func() { _ = collection.Close() }()

	drawing, err := plot.Draw(a.stop, collection, query, f.Options)
	if err != nil {
		return a.withQueryRemedy(err, query, func(ctx context.Context, q table.Query) error {
			_, err := plot.Draw(ctx, collection, q, f.Options)
			return err
		})
	}
	a.sayRemarks(drawing.Table, query)
	a.warnOfOmissions(drawing, query.Averages())
	if f.output == toTerminal {
		return drawing.Figure.WriteText(a.stdout, a.screen())
	}
	var image bytes.Buffer
	if err := drawing.Figure.Write(&image, format); err != nil {
		return err
	}
	return a.save(f.output, image.Bytes(), nil)
}

func (a *app) warnOfOmissions(d *plot.Drawing, averaged bool) {
	if d.Drawn < d.Curves {
		a.say("warning: drew a random %d of the %d curves; --where selects fewer", d.Drawn, d.Curves)
	}
	notPositive, notFinite := d.Figure.LeftOut()
	if notPositive > 0 {
		a.say("warning: left out what is not positive on a logarithmic axis (points: %d)", notPositive)
	}
	// A gap in a run's own curve speaks for itself, but a mean that is missing may not.
	if notFinite > 0 && averaged {
		a.say("warning: left out what is NaN or infinite (points: %d)", notFinite)
	}
}

// screen describes where a figure in characters goes.
func (a *app) screen() figure.Screen {
	screen := figure.Screen{Columns: 80, Lines: 24}
	out, isFile := a.stdout.(*os.File)
	if !isFile {
		return screen
	}
	if columns, lines, err := term.GetSize(int(out.Fd())); err == nil && columns > 0 {
		screen.Columns = columns
		screen.Lines = lines - 1 // The prompt follows.
	}
	screen.Color = isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return screen
}
