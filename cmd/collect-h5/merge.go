package main

import (
	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/job/merge"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/ui/display"
)

func (a *app) newMergeCommand() *cobra.Command {
	var cfg merge.Config
	job := a.newJobFlags(&cfg.Settings)
	cmd := &cobra.Command{
		Use:   "merge [flags] -o ALL.h5 PART.h5...",
		Short: "Join collections into one, verify it, then delete them",
		Example: `  collect-h5 merge -o collect.h5 shard*.h5                   join, verify, then DELETE the shards
  collect-h5 merge -k --layout stack -o cube.h5 collect.h5   make a cube from a tree, and keep both
  collect-h5 merge --where L=8 -o L8.h5 collect.h5           copy some of the runs; deletes nothing`,
		Annotations: map[string]string{"after": exitCodes},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&cfg.Output, "output", "o", defaultOutput, "write to `FILE`, or add to it if it exists")
	job.addMain(set)
	set.StringArrayVar(&cfg.Where, "where", nil, "take only runs for which `EXPR` holds, as in ls, and keep the inputs; may be repeated")
	set.BoolVar(&cfg.Strict, "strict", false, "all or nothing: after any refusal or signal, publish and delete nothing")
	set.BoolVar(&cfg.Replace, "replace", false, "let a part's table take the place of one that the output has under the same name")
	set.StringVar(&cfg.Layout, "layout", "", "give a new output the `LAYOUT` tree or stack (default: that of the first part)")
	addThoroughFlag(set, &cfg.Thorough)
	job.addRest(set)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := job.takeArgs(args); err != nil {
			return err
		}
		wording := display.Wording{Verb: "merged", Thing: "table"}
		if len(cfg.Where) > 0 {
			if !set.Changed("output") {
				return report.Usagef("--where needs -o, the file for those runs")
			}
			wording.KeptBy = "--where"
		}
		return withRemedy(a.runJob(job, wording, func(rep *report.Report) error { return merge.Run(a.ctx, cfg, rep) }))
	}
	return cmd
}
