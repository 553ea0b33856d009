package display

import (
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
	things := plural(r.Edit.Tables, w.Thing)
	if r.Edit.Others > 0 {
		things += " and " + plural(r.Edit.Others, "other item")
	}
	done, would, what := "Changed", "changed", things+" in "+w.Output
	if r.Edit.Removes {
		done, would, what = "Removed", "removed", things+" from "+w.Output
	} else if r.Edit.Total() == 0 && r.Edit.RootAttrs {
		what = "the attributes of " + w.Output
	} else if r.Edit.Total() == 0 {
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
