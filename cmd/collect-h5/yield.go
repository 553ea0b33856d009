package main

import "github.com/spf13/cobra"

// yieldsToInput annotates a command whose name scripts may already use for an input.
const yieldsToInput = "yields-to-input"

// yieldToInput takes such a command away from root if args are meant for collecting:
// an input has the command's name, no collection follows it, and all flags are those
// for collecting.
func (a *app) yieldToInput(root *cobra.Command, args []string) {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Annotations[yieldsToInput] == "" {
		return
	}
	if _, err := a.fs.Stat(cmd.Name()); err != nil {
		return
	}
	collect := a.newCollectCommand()
	if collect.ParseFlags(args) != nil {
		return
	}
	if inputs := collect.Flags().Args(); len(inputs) < 2 || !a.looksLikeCollection(inputs[1]) {
		root.RemoveCommand(cmd)
	}
}
