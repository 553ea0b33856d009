package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/view/plot"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
)

type plotFlags struct {
	plot.Options
	output string
	where  []string
}

func (a *app) newPlotCommand() *cobra.Command {
	var f plotFlags
	cmd := &cobra.Command{
		Use:   "plot [flags] FILE.h5 [NAME...] -o FIGURE",
		Short: "Draw runs over each other, as PNG, SVG or PDF",
		Example: `  collect-h5 plot collect.h5 -o all.png                  column 2 against column 1, for every run
  collect-h5 plot collect.h5 --where L=8 -x time -y energy --logy -o L8.pdf`,
		Annotations: map[string]string{"after": "A COLUMN is a name from the header, or a number from 1; 0 is the row's number.\n" + selectionHelp},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return a.plot(&f, args[0], args[1:]) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.output, "output", "o", "", "write to `FIGURE`, whose name ends in .png, .svg or .pdf")
	set.StringVarP(&f.X, "x", "x", "", "the `COLUMN` along the x axis (default: the first)")
	set.StringSliceVarP(&f.Y, "y", "y", nil, "the `COLUMN` to draw, or several with commas (default: the second)")
	addWhereFlag(set, &f.where)
	set.BoolVar(&f.LogX, "logx", false, "make the x axis logarithmic")
	set.BoolVar(&f.LogY, "logy", false, "make the y axis logarithmic")
	set.StringVar(&f.ColorBy, "color-by", "", "colour runs by the parameter `NAME` (default, for many runs: the one with the fewest values)")
	set.StringVar(&f.Title, "title", "", "put `TEXT` above the figure (default: what the runs have in common)")
	set.StringVar(&f.XLabel, "xlabel", "", "label the x axis with `TEXT` (default: the column's name)")
	set.StringVar(&f.YLabel, "ylabel", "", "label the y axis with `TEXT` (default: the column's name)")
	return cmd
}

func (a *app) plot(f *plotFlags, path string, names []string) error {
	format, err := figure.Format(f.output)
	switch {
	case f.output == "":
		return report.Usagef("-o must name the figure, such as -o runs.png")
	case err != nil:
		return report.Usagef("%w", err)
	case len(f.Y) > figure.MaxColumns:
		return report.Usagef("-y takes at most %d columns", figure.MaxColumns)
	case len(f.Y) > 1 && f.YLabel != "":
		return report.Usagef("--ylabel goes with a single column for -y")
	}
	r, sel, err := a.openSelected([]string{path}, names, f.where)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	fig, notes, err := plot.Plot(a.stop, r, sel, f.Options)
	if err != nil {
		return withRemedy(err)
	}
	var image bytes.Buffer
	if err := fig.Write(&image, format); err != nil {
		return err
	}
	for _, note := range notes {
		a.say("warning: %s", note)
	}
	return a.save(f.output, image.Bytes(), nil)
}
