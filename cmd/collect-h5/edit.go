package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/edit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/ui/display"
)

func (a *app) newEditCommand() *cobra.Command {
	var cfg edit.Config
	var yes bool
	job := a.newJobFlags(&cfg.Settings)
	cmd := &cobra.Command{
		Use:   "edit [flags] FILE.h5 [NAME...]",
		Short: "Change the parameters of runs, or remove runs",
		Example: `  collect-h5 edit collect.h5 --rename p1=L --rename p2=seed      name the parameters, also for later runs
  collect-h5 edit collect.h5 --pattern 'output_{L}_{seed}.dat'   the same, from the file names
  collect-h5 edit collect.h5 --where L=8 --set T=0.5 --dry-run   see what that would change
  collect-h5 edit collect.h5 output_8_17.dat --remove            take a bad run out FOR GOOD`,
		Annotations: map[string]string{"after": selectionHelp},
		Args:        needsCollection,
	}
	set := cmd.Flags()
	set.SortFlags = false
	addWhereFlag(set, &cfg.Where)
	set.StringArrayVar(&cfg.Set, "set", nil, "give the runs the parameter `KEY=VALUE`; may be repeated")
	set.StringArrayVar(&cfg.Unset, "unset", nil, "take the parameter `KEY` from them; may be repeated")
	set.StringArrayVar(&cfg.Renames, "rename", nil, "rename a parameter, `OLD=NEW`; may be repeated")
	set.StringVar(&cfg.Pattern, "pattern", "", "take their parameters from their paths anew, by a `TEMPLATE` such as 'output_{L:int}_{seed}.dat'")
	set.StringArrayVar(&cfg.Params, "params", nil, "take their parameters from the list in `FILE` anew; may be repeated, or a quoted glob")
	set.StringSliceVar(&cfg.ParamNames, "param-names", nil, "call that list's columns `A,B`")
	set.StringArrayVar((*[]string)(&cfg.Configs), string(flagname.Config), nil, "give them the keys of the configuration files that match `GLOB`, and of the usual ones; may be repeated")
	set.BoolVar(&cfg.Reread, string(flagname.Reread), false, "read their names, headers and configurations anew, as collecting would today")
	addAttrFlag(set, &cfg.Attrs)
	set.BoolVar(&cfg.Removes, "remove", false, "remove the selected runs for good, and give their space back")
	set.BoolVarP(&yes, "yes", "y", false, "remove them without asking")
	set.BoolVarP(&cfg.DryRun, "dry-run", "n", false, "show the change; write nothing")
	addThoroughFlag(set, &cfg.Thorough)
	job.addRest(set)
	set.Lookup("in-flight").Hidden = true // An edit has no inputs.

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		collections, names := a.splitArgs(args)
		if len(collections) > 1 {
			return report.Usagef("edit takes one collection, and finds its parts by itself")
		}
		cfg.Output = collections[0]
		cfg.Names = names
		if err := cfg.Validate(); err != nil {
			return report.Usagef("%w", err)
		}
		if cfg.Removes && !yes && !cfg.DryRun {
			if !a.hasTerminal() {
				return report.Usagef("--remove cannot be undone, and there is no terminal to ask on; see what would go with --dry-run, and then add --yes")
			}
			cfg.Confirm = a.confirm
		}
		return withRemedy(a.runJob(job, display.Wording{Verb: "edited", Thing: "table"}, func(rep *report.Report) error {
			return edit.Run(a.ctx, cfg, rep)
		}))
	}
	return cmd
}

func (a *app) hasTerminal() bool {
	in, isFile := a.stdin.(*os.File)
	return isFile && term.IsTerminal(int(in.Fd()))
}

// confirm asks a question on the terminal. Anything but yes, and any signal, is a no.
func (a *app) confirm(question string) bool {
	_, _ = fmt.Fprint(a.stderr, safetext.Line(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // At the end of the input, the answer is empty.
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-a.stop.Done():
		return false
	}
}
