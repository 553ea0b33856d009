package schema

import (
	"regexp"
	"strconv"
)

var addition = regexp.MustCompile(` (?:collected|merged) (\d+) into `)

// OnceHeld reports whether, by its history, some job has left the file with n entries.
func (r Root) OnceHeld(n int) bool {
	held := 0
	for _, line := range r.History {
		if match := addition.FindStringSubmatch(WithoutCommand(line)); match != nil {
			added, _ := strconv.Atoi(match[1]) // No job adds more than an int holds.
			held += added
			if held == n {
				return true
			}
		}
	}
	return false
}
