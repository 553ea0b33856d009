package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// newManualCommand returns the hidden command with which `make install` writes
// the man page. cobra/doc would make a page per command, and read the help
// texts, which are full of * and _, as Markdown.
func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man-page",
		Short:  "Print the man page",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manual(cmd.Root()))
			return err
		},
	}
}

// manual returns the help of root and of all its commands as one page of roff.
func manual(root *cobra.Command) string {
	commands := []*cobra.Command{root}
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			commands = append(commands, cmd)
		}
	}

	var page roff
	page.request(fmt.Sprintf(`.TH %s 1 "" "%s %s" "User Commands"`, strings.ToUpper(root.Name()), root.Name(), root.Version))
	page.request(".nh\n.ad l\n.SH NAME")
	page.text(root.Name() + " - " + root.Short)
	page.request(".SH SYNOPSIS\n.nf")
	for _, cmd := range commands {
		page.text(cmd.UseLine())
	}
	page.request(".fi")

	for _, cmd := range commands {
		if cmd == root {
			page.request(".SH DESCRIPTION")
		} else {
			page.request(".SH " + strings.ToUpper(cmd.Name()))
		}
		if cmd.Long == "" {
			page.prose(cmd.Short)
		}
		page.prose(cmd.Long)
		page.prose(cmd.Example)
		for _, group := range flagGroups(cmd.LocalFlags()) {
			page.request(".SS " + group.Heading)
			for _, f := range group.flags {
				page.flag(f)
			}
		}
		page.prose(cmd.Annotations["after"])
	}
	return page.String()
}

type roff struct{ strings.Builder }

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)

func (r *roff) request(line string) { r.WriteString(line + "\n") }

// text writes lines that roff must not take for requests.
func (r *roff) text(lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		r.request(`\&` + roffEscapes.Replace(line))
	}
}

// prose writes paragraphs. Those with an indented line are examples or tables, and keep their layout.
func (r *roff) prose(text string) {
	for paragraph := range strings.SplitSeq(strings.Trim(text, "\n"), "\n\n") {
		switch {
		case strings.Contains("\n"+paragraph, "\n "):
			r.request(".PP\n.nf")
			r.text(paragraph)
			r.request(".fi")
		case paragraph != "":
			r.request(".PP")
			r.text(paragraph)
		}
	}
}

func (r *roff) flag(f *pflag.Flag) {
	if f.Name == "help" {
		return
	}
	names, argument, usage := describeFlag(f)
	r.request(fmt.Sprintf(".TP\n\\fB%s\\fR \\fI%s\\fR", roffEscapes.Replace(names), roffEscapes.Replace(argument)))
	r.text(usage)
}
