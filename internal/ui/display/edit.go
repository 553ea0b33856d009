package display

import (
	"fmt"
	"time"

	"github.com/collecth5/collect-h5/internal/job/report"
)

// edited is the summary of an edit.
func (d *Display) edited(r *report.Report, w Wording) {
	var before, after int64
	for _, f := range r.Files {
		before += f.Before
		after += f.Size
	}
	done, would := "Changed", "changed"
	what := fmt.Sprintf("%s in %s", plural(r.Edit.Changed, w.Thing), w.Output)
	if r.Edit.Removed > 0 {
		done, would = "Removed", "removed"
		what = fmt.Sprintf("%s from %s", plural(r.Edit.Removed, w.Thing), w.Output)
	} else if r.Edit.Changed == 0 {
		what = "only what " + w.Output + " records for later runs"
	}
	switch {
	case len(r.Files) == 0 && !r.Stopped:
		d.Note("Nothing to change in %s.", w.Output)
	case len(r.Files) == 0:
	case w.DryRun:
		d.Note("Would have %s %s. Nothing was written (--dry-run).", would, what)
	default:
		d.Note("%s %s: %s → %s, verified, in %s.", done, what, size(before), size(after), duration(time.Since(d.started)))
	}
	if r.Stopped {
		d.Alert("Stopped by a signal. Run the same command again to finish.")
	}
}
