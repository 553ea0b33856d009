package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// damage is what a command has met of it.
type damage struct {
	files []string
	// lacksValues means that some runs were shown without a parameter or the names of their columns.
	lacksValues bool
	// isRescuing means that the command is itself one of the two remedies.
	isRescuing bool
}

func (d *damage) noteFile(path string) {
	if !slices.Contains(d.files, path) {
		d.files = append(d.files, path)
	}
}

// noteDamage notes the file that an error says is damaged, if it does.
func (a *app) noteDamage(err error) {
	damaged, is := errors.AsType[*read.DamageError](err)
	if !is {
		return
	}
	// A draft that has failed its verification is gone, and needs no remedy.
	if _, err := a.fs.Stat(damaged.Path); err == nil {
		a.damage.noteFile(damaged.Path)
	}
}

// warnOfLoss is for an attribute that some runs of a file are read without.
func (a *app) warnOfLoss(path, attribute string) {
	a.say("warning: %s is damaged: some runs have lost their %s", path, attribute)
	a.damage.noteFile(path)
	a.damage.lacksValues = a.damage.lacksValues || !schema.IsOwnText(attribute)
}

// sayRemedy names the two commands that get the most out of a damaged file.
func (a *app) sayRemedy() {
	if len(a.damage.files) == 0 || a.damage.isRescuing {
		return
	}
	path := safetext.ShellWord(a.damage.files[0])
	others := ""
	if n := len(a.damage.files) - 1; n > 0 {
		others = fmt.Sprintf("; likewise for the %s", counted(n, "other"))
	}
	a.complain(fmt.Sprintf("`collect-h5 extract %s` gives back all that is whole, and `collect-h5 merge -o new.h5 %[1]s` makes a sound collection of it%s", path, others))
}
