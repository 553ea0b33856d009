package figure

import (
	"fmt"
	"image/color"
	"math"
	"strings"
)

// Each Braille character is a block of dots, so a grid of them is a small bitmap.
const dotsAcross, dotsDown = 2, 4

// brailleBits holds the bit for each dot of a character, by row and column.
var brailleBits = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// A grid is a panel in characters. Places in it run from 0 to 1, from the lower left.
type grid struct {
	columns, lines int
	cells          []gridCell  // line by line, from the top
	color          color.NRGBA // of what is drawn next
}

type gridCell struct {
	dots   rune
	marker rune // hides the dots
	color  color.NRGBA
}

func newGrid(columns, lines int) *grid {
	return &grid{columns: columns, lines: lines, cells: make([]gridCell, columns*lines)}
}

// across and down return the dot for a place.
func (g *grid) across(x float64) int { return dotIndex(x, g.columns*dotsAcross) }
func (g *grid) down(y float64) int   { return dotIndex(1-y, g.lines*dotsDown) }

func dotIndex(fraction float64, dots int) int {
	return min(max(int(fraction*float64(dots)), 0), dots-1)
}

func (g *grid) cellAt(across, down int) *gridCell {
	return &g.cells[down/dotsDown*g.columns+across/dotsAcross]
}

func (g *grid) setDot(across, down int) {
	cell := g.cellAt(across, down)
	cell.dots |= brailleBits[down%dotsDown][across%dotsAcross]
	if cell.marker == 0 {
		cell.color = g.color
	}
}

func (g *grid) setMarker(x, y float64, marker rune) {
	cell := g.cellAt(g.across(x), g.down(y))
	cell.marker = marker
	cell.color = g.color
}

// line draws a straight line, but only in every nth column of dots.
func (g *grid) line(x0, y0, x1, y1 float64, every int) {
	left, top := g.across(x0), g.down(y0)
	width, height := float64(g.across(x1)-left), float64(g.down(y1)-top)
	steps := max(math.Abs(width), math.Abs(height), 1)
	for step := 0.0; step <= steps; step++ {
		across := left + int(math.Round(width*step/steps))
		if across%every == 0 {
			g.setDot(across, top+int(math.Round(height*step/steps)))
		}
	}
}

// text returns one line of the grid, without blanks at its end.
func (g *grid) text(line int, colored bool) string {
	var b strings.Builder
	for _, cell := range g.cells[line*g.columns:][:g.columns] {
		switch {
		case cell.marker != 0:
			b.WriteString(paint(string(cell.marker), cell.color, colored))
		case cell.dots != 0:
			b.WriteString(paint(string('\u2800'+cell.dots), cell.color, colored))
		default:
			b.WriteByte(' ')
		}
	}
	return strings.TrimRight(b.String(), " ")
}

// paint gives text the nearest of a terminal's 216 colours. Black would vanish on
// many screens, so it becomes the terminal's own.
func paint(text string, c color.NRGBA, colored bool) string {
	if !colored || c.R == 0 && c.G == 0 && c.B == 0 {
		return text
	}
	level := func(v uint8) int { return max(int(v)-35, 0) / 40 } // The levels are 0, 95, 135, … 255.
	return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", 16+36*level(c.R)+6*level(c.G)+level(c.B), text)
}
