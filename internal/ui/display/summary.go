package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// Wording is what differs between the summaries of commands.
type Wording struct {
	Output string
	Verb   string // what was done to the things: "collected"
	Thing  string // "table"
	KeptBy string // the flag that keeps the sources, unless that is --keep
	// Workflow is the tool for whose sake they are kept without any flag, or "".
	Workflow string
	DryRun   bool
}

// Summary stops the display, and says what was stored, what was deleted, and what was left.
func (d *Display) Summary(r *report.Report, w Wording, failed bool) {
	d.Stop()
	if failed && len(r.Files) == 0 && r.Deleted == 0 {
		d.missing(r)
		return
	}
	if r.Edit != nil {
		d.edited(r, w)
		return
	}
	d.stored(r, w)
	d.unclear(r, w)
	d.precision(r)
	d.deleted(r, w)
	d.left(r)
	d.missing(r)
	if r.Stopped && r.Unread > 0 {
		d.Alert("Stopped by a signal with %s to go. Run the same command again to finish.", plural(r.Unread, "input"))
	} else if r.Stopped {
		d.Alert("Stopped by a signal.")
	}
}

// stored says what has gone into the output.
func (d *Display) stored(r *report.Report, w Wording) {
	var total, added int64
	for _, f := range r.Files {
		total += f.Size
		added += max(f.Size-f.Before, 0)
	}
	where := outputsText(r.Files, w.Output)
	switch {
	case r.Collected == 0 && len(r.Files) > 0 && !w.DryRun && r.Folders > 0:
		d.Note("No new file for %s; only folders or attributes were added.", where)
	case r.Collected == 0 && len(r.Files) > 0 && !w.DryRun:
		d.Note("No new table for %s; only attributes were added.", where)
	case r.Collected == 0:
		d.Note("Nothing new for %s.", w.Output)
	case w.DryRun:
		d.Note("Would have %s %s into %s: %s → about %s. That needs about %s of free space.",
			w.Verb, thingsText(r, w), where, size(r.Bytes), size(added), size(r.SpaceNeeded()))
	default:
		verb := strings.ToUpper(w.Verb[:1]) + w.Verb[1:]
		line := fmt.Sprintf("%s %s into %s: %s → %s", verb, thingsText(r, w), where, size(r.Bytes), size(added))
		if total > added {
			line += fmt.Sprintf(" (%s in all)", size(total))
		}
		d.Note("%s, verified, in %s.", line, duration(time.Since(d.started)))
	}
	for _, line := range kindLines(r.Kinds, d.level == Verbose) {
		d.Note("  %s", line)
	}
	if r.AlreadyPresent > 0 {
		d.Note("Found %s stored already, and compared.", tablesAndOthers(r.AlreadyPresent-r.OthersPresent, r.OthersPresent, w))
	}
}

func outputsText(files []report.File, output string) string {
	switch n := len(files); n {
	case 0:
		return output
	case 1:
		return files[0].Path
	default:
		return fmt.Sprintf("%d parts, %s to %s", n, files[0].Path, files[n-1].Path)
	}
}

func thingsText(r *report.Report, w Wording) string {
	things := tablesAndOthers(r.Collected-r.OthersCollected, r.OthersCollected, w)
	if r.Replaced > 0 {
		things += fmt.Sprintf(" (%s replacing others)", count(r.Replaced))
	}
	return things
}

func tablesAndOthers(tables, others int, w Wording) string {
	if others == 0 {
		return plural(tables, w.Thing)
	}
	return plural(tables, w.Thing) + " and " + plural(others, "other file")
}

// deleted says what has become of the sources that are stored.
func (d *Display) deleted(r *report.Report, w Wording) {
	switch {
	case w.DryRun:
		d.Note("Nothing was written or deleted (--dry-run).")
	case r.Kept > 0 && w.Workflow != "":
		d.Alert("Kept %s, because %s removes a rule's output when that fails or runs again. If %s is not the rule's output, pass --delete.",
			plural(r.Kept, "source"), w.Workflow, w.Output)
	case r.Kept > 0:
		d.Note("Kept %s (%s).", plural(r.Kept, "source"), cmp.Or(w.KeptBy, "--keep"))
	case r.FoldersRemoved > 0:
		d.Note("Deleted %s and %s.", plural(r.Deleted, "source"), plural(r.FoldersRemoved, "folder"))
	case r.Deleted > 0:
		d.Note("Deleted %s.", plural(r.Deleted, "source"))
	}
	if r.Gone > 0 {
		d.Note("Already done: %s, which an earlier run stored and deleted.", plural(r.Gone, "input"))
	}
}

// left says what is still in place.
func (d *Display) left(r *report.Report) {
	if r.Young > 0 {
		d.Note("Passed over %s, newer than --min-age.", plural(r.Young, "input"))
	}
	if r.Left > 0 {
		d.Alert("Left %s in place, for the reasons above.", plural(r.Left, "input"))
	}
	var folders, files []string
	for _, path := range r.HeldRuns {
		if strings.HasSuffix(path, "/") {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
	}
	d.heldRuns("the whole folder", folders)
	d.heldRuns("all files", files)
	if r.Shared > 0 {
		d.Note("Stored and left %s that other runs may need.", plural(r.Shared, "shared file"))
	}
}

// heldRuns names some runs that stay, and says what is left of each.
func (d *Display) heldRuns(what string, runs []string) {
	if len(runs) == 0 {
		return
	}
	shown := runs
	if len(shown) > shownOfCause && d.level < Verbose {
		shown = append(slices.Clip(shown[:shownOfCause]), "… (-v lists all)")
	}
	d.Note("Left %s of %s, for a restart: %s", what, plural(len(runs), "run"), strings.Join(shown, ", "))
}

// precision says if values are rounded, or if much could be gained by that.
func (d *Display) precision(r *report.Report) {
	const worthSaying = 1.0 / 3
	if r.Rounding != "" {
		d.Note("Values are rounded (%s).", r.Rounding)
	} else if r.TextSaving >= worthSaying && r.Collected > 0 {
		d.Note("--precision text would make the tables about %.0f%% smaller, and extract would still give the same files.", 100*r.TextSaving)
	}
}

// unclear offers a pattern for each way to read a name that has given no parameter.
func (d *Display) unclear(r *report.Report, w Wording) {
	if r.Unclear == nil {
		return
	}
	d.Note("%s can be read in two ways, so such names give no parameter there. Choose one:", r.Unclear.Name)
	command := "collect-h5 edit " + safetext.ShellWord(w.Output)
	if w.DryRun {
		command = "add"
	}
	for _, choice := range r.Unclear.Readings {
		d.Note("  for %s: %s %s", choice.Gives, command, flagname.Pattern.With(safetext.ShellWord(choice.Pattern)))
	}
}

// missing lists the rows of the parameter list that have no result.
func (d *Display) missing(r *report.Report) {
	if len(r.Missing) == 0 {
		return
	}
	d.Alert("warning: no result for %s of the parameter list:", plural(len(r.Missing), "row"))
	const shown = 10
	for i, row := range r.Missing {
		if i == shown && d.level < Verbose {
			d.Alert("  and %s more (-v lists all)", count(len(r.Missing)-shown))
			break
		}
		d.Alert("  %v", row)
	}
	ready := ", ready to resubmit"
	if r.Young > 0 {
		ready = ""
		d.Alert("Some may still be running: --min-age passed over %s.", plural(r.Young, "input"))
	} else if r.Busy > 0 {
		ready = ""
		d.Alert("Some may still be running, as said above.")
	}
	if r.Missing[0].Numbered {
		ready = ""
		d.Alert(params.KeepNumbers)
	}
	if r.MissingList == "" {
		d.Note("--missing-out FILE saves these lines%s.", ready)
	} else {
		d.Note("These lines are in %s%s.", r.MissingList, ready)
	}
}

func count(n int) string  { return humanize.Comma(int64(n)) }
func size(n int64) string { return humanize.Bytes(uint64(n)) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
