package main

import (
	"github.com/spf13/cobra"

	"github.com/collecth5/collect-h5/internal/job/pack"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/ui/display"
)

const packNotes = `A bundle is never overwritten or added to. If it exists, the inputs that it holds are
deleted and the others are refused, so running again after a kill finishes the job.

`

func (a *app) newPackCommand() *cobra.Command {
	cfg := pack.Config{Level: pack.DefaultLevel}
	job := a.newJobFlags(&cfg.Settings)
	cmd := &cobra.Command{
		Use:   "pack [flags] -o NODE.tar.gz INPUT...",
		Short: "Bundle files into a tar.gz, verify it, then delete them",
		Example: `  collect-h5 pack -o ~/run/node01.tar.gz 'output_*.dat'       pack, verify, then DELETE the .dat files
  collect-h5 pack -o ~/run/node01.tar.gz -r --include '*' .   take the logs and other files too
  collect-h5 --from-tars node*.tar.gz                         later: collect the bundles`,
		Annotations: map[string]string{"after": packNotes + exitCodes},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&cfg.Output, "output", "o", "", "write to `FILE`: a .tar.gz or .tgz, or a .tar without compression")
	job.addMain(set)
	set.BoolVar(&cfg.Strict, "strict", false, "all or nothing: after any refusal or signal, publish and delete nothing")
	addInputFlags(set, &cfg.Inputs)
	set.Var(valueOf(&cfg.MinAge, parseAge), "min-age", "pass over files modified within the last `DURATION` (10m, 2h)")
	set.Var(between(&cfg.Level, 0, 9), "level", "gzip effort, `0..9`")
	job.addRest(set)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := job.takeArgs(args); err != nil {
			return err
		}
		job.trustIfTold(set)
		return a.runJob(job, display.Wording{Verb: "packed", Thing: "file"}, func(rep *report.Report) error {
			return pack.Run(a.ctx, cfg, rep)
		})
	}
	return cmd
}
