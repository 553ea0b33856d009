// Package reprint gives a source's text back, byte for byte, from its table.
//
// A [Recorder] finds out what that takes beyond the table's canonical printing,
// and returns it as one line of ASCII, the table's difference. A [Restorer] takes
// the table and that line.
//
// The line is "" if the canonical printing is the source's text. Any other has one
// or both of these items, in this order and separated by a space:
//
//	style=WORDS    print the table in this style of package render
//	edits1=BASE64  then apply these edits of package difference
package reprint

import (
	"fmt"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/difference"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/parse"
)

const styleTag = "style="

// Proven returns the difference of t without printing it, if the parser has shown what that is.
func Proven(t *parse.Table) (difference string, ok bool) {
	if t.Style != "" {
		return styleTag + t.Style, true
	}
	return "", t.Reprints
}

func joinLine(style render.Style, edits string) string {
	words := style.String()
	switch {
	case words == "":
		return edits
	case edits == "":
		return styleTag + words
	}
	return styleTag + words + " " + edits
}

func splitLine(line string) (style render.Style, edits string, err error) {
	rest, hasStyle := strings.CutPrefix(line, styleTag)
	if !hasStyle {
		return render.Style{}, line, nil
	}
	words, edits, _ := strings.Cut(rest, " ")
	style, err = render.ParseStyle(words)
	if err != nil {
		return render.Style{}, "", fmt.Errorf("%w: %w", difference.ErrDamaged, err)
	}
	return style, edits, nil
}
