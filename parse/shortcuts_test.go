package parse

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLinesThatATableCanHoldDoNotSplitIt(t *testing.T) {
	rows := strings.Repeat("1.5 2.5 3.5\n", 9)
	cells := strings.ReplaceAll(rows, " ", ",")
	pairs := strings.Repeat("1 2 H (1,2)\n", 9)
	for name, text := range map[string]string{
		"joined files with byte order marks": strings.Repeat("\ufeff# run\nx y z\n"+rows, 2),
		"a restart repeats a second line":    "T 1.5\ndt 0.5\nx y z\n" + rows + "dt 0.5\nx y z\n" + rows,
		"an empty row above repeated names":  "x,y,z\n" + cells + ",,\nx,y,z\n" + cells,
		"a header with another separator":    "a, 1\n" + pairs + "frame 1\na, 1\n" + pairs,
		"a heading that is a missing value":  strings.Repeat("n/a\n"+strings.Repeat("1.5,2,Fe\n", 9), 2),
	} {
		t.Run(name, func(t *testing.T) { mustParse(t, text, Options{}) })
	}
}

// Beyond its eighth row a stretch gets only a glance, which must not take a word for a number.
func TestAGlanceTakesNoWordForANumber(t *testing.T) {
	rows := strings.Repeat("1.5\n2.5\n3.5\n", 4)
	blocks, err := blocksAllWays(t, []byte("E1\n"+rows+"E2\n"+rows), Options{})
	if err != nil || len(blocks) != 2 {
		t.Errorf("two headed blocks give %s, %v", outlineOf(blocks), err)
	}
	_, _ = blocksAllWays(t, []byte("END\n"+rows+"9\n"), Options{TextColumns: []int{0}})
}

func TestNULBytesInACommentAreDamageOnAllPaths(t *testing.T) {
	for rows := 1; rows < 40; rows++ {
		text := strings.Repeat("1.5 2.5 # fine\n", rows) + "1.5 2.5 # fi\x00\x00\n"
		_, err := blocksAllWays(t, []byte(text), Options{})
		if refusal, refused := err.(*Error); !refused || !refusal.Damaged || refusal.Line != rows+1 {
			t.Errorf("after %d rows: %#v", rows, err)
		}
	}
}

// Written out, these lines would start with the comment mark and have no field.
func TestARespelledLineBecomesNoComment(t *testing.T) {
	for mark, line := range map[string]string{"e": "*^-7 x", "n": "2*nan"} {
		text := "0.5 1.5\n" + line + "\n2.5 3.5\n"
		if _, err := blocksAllWays(t, []byte(text), Options{Comments: []string{mark}}); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestANoBreakSpaceIsNoCommentMark(t *testing.T) {
	if err := (Options{Comments: []string{"\u00a0"}}).Validate(); err == nil {
		t.Error("the mark is taken")
	}
}

func TestRowsBelowAClosingBracketAreRefusedOnAllPaths(t *testing.T) {
	text := "A = [\n1 2\n3 4\n];\nB = [\n1 2\n3 4];\n5 6\n"
	if _, err := blocksAllWays(t, []byte(text), Options{}); err == nil {
		t.Errorf("%q is taken", text)
	}
}

// The tables have long blocks, between lines that a plain table could hold or not.
func TestRandomBlocksAreReadAlikeOnAllPaths(t *testing.T) {
	lines := []string{"", "# c", "\ufeff# c", "9", "0.5", "x y", "t x y z", "x,y", "T 1.5", "dt 0.5", "n/a", "NA", `"a"`, ",,", "frame 1", "&"}
	for seed := range trials(1500) {
		r := rand.New(rand.NewPCG(seed, 16))
		row := strings.Join([]string{"1.5", "2", pick(r, "3.5", "Fe")}, pick(r, " ", " ", ",", ";")) + "\n"
		heading := pick(r, lines...) + "\n"
		var text strings.Builder
		for range 2 + r.IntN(2) {
			for range r.IntN(3) {
				text.WriteString(pick(r, lines...) + "\n")
			}
			text.WriteString(heading + strings.Repeat(row, 9))
		}
		_, _ = blocksAllWays(t, []byte(text.String()), Options{}) // a refusal is fine, if all paths give it
	}
}
