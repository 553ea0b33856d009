package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// usageTemplate puts the examples first.
const usageTemplate = `{{if .HasExample}}Examples:
{{.Example}}

{{end}}Usage:
  {{.UseLine}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND [flags] ...

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{range flagGroups .LocalFlags}}

{{.Heading}}:
{{.Usage}}{{end}}{{with index .Annotations "after"}}

{{.}}{{end}}
`

// headings gives the order of a long help, for all commands. A flag that is not named here comes last.
var headings = []struct{ text, flags string }{
	{"Everyday flags", "output keep dry-run recursive all from-tars where"},
	{"Changes", "set unset rename reread remove yes"},
	{"Choosing inputs", "include exclude files-from null shard"},
	{"Unfinished runs", "min-age finished expect-shape accept-short"},
	{"Names and parameters", "params param-names missing-out pattern config group-by flat attr"},
	{"Safety", "strict replace delete part-size thorough"},
	{"What is stored", "layout precision dtype level ndmin"},
	{"Bundles", "store-other salvage"},
	{"Reading the text", "delimiter decimal comments skip-rows widths wrap missing split-rows"},
	{"What is drawn", "x y color-by"},
	{"Observables and averages", "blocks rows compute per-run by over align"},
	{"Axes and labels", "logx logy title xlabel ylabel"},
	{"Resources and messages", "jobs in-flight quiet verbose json cpuprofile version help"},
}

// A flagGroup is the flags under one heading of the help.
type flagGroup struct {
	Heading string
	flags   []*pflag.Flag
}

// flagGroups returns a command's flags under their headings, or under one if they are few.
func flagGroups(set *pflag.FlagSet) []flagGroup {
	const few = 14
	var left []*pflag.Flag
	set.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			left = append(left, f)
		}
	})
	if len(left) <= few {
		return []flagGroup{{"Flags", left}}
	}

	var groups []flagGroup
	for _, heading := range headings {
		group := flagGroup{Heading: heading.text}
		for name := range strings.FieldsSeq(heading.flags) {
			if i := slices.Index(left, set.Lookup(name)); i >= 0 {
				group.flags = append(group.flags, left[i])
				left = slices.Delete(left, i, i+1)
			}
		}
		groups = append(groups, group)
	}
	groups = append(groups, flagGroup{"Other flags", left})
	return slices.DeleteFunc(groups, func(g flagGroup) bool { return len(g.flags) == 0 })
}

// Usage returns the group's lines of the help. Its columns line up with those of every other group.
func (g flagGroup) Usage() string {
	const indent, width = 32, 100
	var lines []string
	for _, f := range g.flags {
		names, argument, usage := describeFlag(f)
		if f.Shorthand == "" {
			names = "    " + names
		}
		line := fmt.Sprintf("  %-*s", indent-len("  ")-1, names+" "+argument)
		for word := range strings.FieldsSeq(usage) {
			if len(line)+1+len(word) > width {
				lines = append(lines, line)
				line = strings.Repeat(" ", indent-1)
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// describeFlag returns the three parts of a flag's entry, such as "-o, --output", "FILE" and what it does.
func describeFlag(f *pflag.Flag) (names, argument, usage string) {
	names = "--" + f.Name
	if f.Shorthand != "" {
		names = "-" + f.Shorthand + ", " + names
	}
	argument, usage = pflag.UnquoteUsage(f)
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		usage += " (default " + f.DefValue + ")"
	}
	return names, argument, usage
}
