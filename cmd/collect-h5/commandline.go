package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// commandLine returns the command with these arguments, as a shell takes it, in one line.
func commandLine(args []string) string {
	words := []string{"collect-h5"}
	for _, arg := range args {
		words = append(words, safetext.ShellWord(arg))
	}
	return safetext.Line(strings.Join(words, " "))
}

// briefCommandLine is commandLine without the middle of a long list of inputs, such as a
// shell makes of a glob. All flags stay, unless even these are too long.
func briefCommandLine(args []string) string {
	const keptAtEachEnd, maxLength = 3, 2000
	line := "collect-h5"
	for len(args) > 0 {
		end := 1
		for end < len(args) && !strings.HasPrefix(args[end], "-") {
			end++
		}
		words := make([]string, end)
		for i := range words {
			words[i] = safetext.ShellWord(args[i])
		}
		if hidden := end - 2*keptAtEachEnd; hidden > 1 {
			words = slices.Replace(words, keptAtEachEnd, end-keptAtEachEnd, fmt.Sprintf("[%d more]", hidden))
		}
		line += " " + strings.Join(words, " ")
		args = args[end:]
		if len(line) > maxLength {
			return safetext.Line(strings.ToValidUTF8(line[:maxLength], "")) + "…"
		}
	}
	return safetext.Line(line)
}
