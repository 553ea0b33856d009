package figure

import (
	"image/color"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/text/safetext"
)

// A Screen is where a figure in characters goes.
type Screen struct {
	Columns, Lines int
	Color          bool
}

// The size of a figure in characters is held within these bounds.
const (
	minScreenColumns, maxScreenColumns = 40, 160
	minPanelLines, maxPanelLines       = 6, 36
)

// markers tell the entries of a legend apart without colour.
var markers = []rune("●▲■◆○△□◇")

// A sketch is a layout that is being drawn in characters.
type sketch struct {
	*layout
	screen      Screen
	margin      int // for the labels of the y axes
	gridColumns int
	lines       []string
}

// WriteText draws the figure in UTF-8, for a terminal.
func (f *Figure) WriteText(w io.Writer, screen Screen) error {
	l, err := f.layOut()
	if err != nil {
		return err
	}
	screen.Columns = min(max(screen.Columns, minScreenColumns), maxScreenColumns)
	s := &sketch{layout: l, screen: screen}
	legend := s.legendLines()

	headings := slices.DeleteFunc([]string{l.title, l.caption}, func(heading string) bool { return heading == "" })

	// The x axis takes three lines, and each panel one for its label.
	panelLines := (screen.Lines-3-len(headings)-len(legend))/len(l.panels) - 1
	panelLines = min(max(panelLines, minPanelLines), maxPanelLines)
	yTicks := max(panelLines/3, 3)
	for _, p := range l.panels {
		for _, tick := range p.y.ticks(yTicks) {
			s.margin = max(s.margin, width(tick.Label))
		}
	}
	s.gridColumns = screen.Columns - s.margin - 3

	for _, heading := range headings {
		s.addCentred(heading)
	}
	for _, p := range l.panels {
		s.addPanel(p, panelLines, yTicks)
	}
	s.addXAxis()
	s.lines = append(s.lines, legend...)
	_, err = io.WriteString(w, strings.Join(s.lines, "\n")+"\n")
	return err
}

func width(text string) int { return utf8.RuneCountInString(text) }

func blanks(n int) string { return strings.Repeat(" ", max(n, 0)) }

// shorten makes users' text printable, and cuts it to so many characters.
func shorten(text string, most int) string {
	runes := []rune(safetext.Line(text))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most-1]) + "…"
}

// addCentred puts text over the middle of the panels.
func (s *sketch) addCentred(text string) {
	text = shorten(text, s.screen.Columns-1)
	indent := s.margin + 2 + (s.gridColumns-width(text))/2
	s.lines = append(s.lines, blanks(min(indent, s.screen.Columns-1-width(text)))+text)
}

func (s *sketch) addPanel(p *panel, lines, ticks int) {
	g := newGrid(s.gridColumns, lines)
	for _, i := range p.drawingOrder() {
		g.color = p.colors[i]
		for points := range p.curves[i].segments() {
			sketchSegment(g, p.spots(points), p.style, s.markerFor(g.color))
		}
	}
	if p.style == Lines {
		s.markLines(g, p)
	}

	labels := make([]string, lines)
	for _, tick := range p.y.ticks(ticks) {
		if tick.Label != "" {
			labels[g.down(tick.Value)/dotsDown] = tick.Label
		}
	}
	s.lines = append(s.lines, shorten(p.label, s.screen.Columns-1))
	for line, label := range labels {
		frame := " ┤"
		if label == "" {
			frame = " │"
		}
		s.lines = append(s.lines, blanks(s.margin-width(label))+label+frame+g.text(line, s.screen.Color))
	}
}

func sketchSegment(g *grid, spots []spot, style Style, marker rune) {
	const solid, dotted = 1, 3
	for i, to := range spots {
		from := spots[max(i-1, 0)]
		switch style {
		case Lines:
			g.line(from.x, from.y, to.x, to.y, solid)
			if from.hasError() || to.hasError() {
				g.line(from.x, from.low, to.x, to.low, dotted)
				g.line(from.x, from.high, to.x, to.high, dotted)
			}
		case JoinedPoints:
			g.line(from.x, from.y, to.x, to.y, solid)
			g.line(to.x, to.low, to.x, to.high, solid)
			g.setMarker(to.x, to.y, marker)
		case Points:
			g.setMarker(to.x, to.y, marker)
		}
	}
}

// markLines puts a few markers on the first curve of each colour, each in other places.
func (s *sketch) markLines(g *grid, p *panel) {
	if len(s.legend) > len(markers) {
		return
	}
	const perCurve = 3
	for i, e := range s.legend {
		first := slices.Index(p.colors, e.color)
		if first < 0 {
			continue
		}
		g.color = e.color
		points := slices.DeleteFunc(slices.Clone(p.curves[first].points), Point.isGap)
		for n := 0; n < perCurve && len(points) > 0; n++ {
			along := (float64(n) + float64(i+1)/float64(len(s.legend)+1)) / perCurve
			point := points[int(along*float64(len(points)))]
			g.setMarker(p.x.position(point.X), p.y.position(point.Y), markers[i])
		}
	}
}

func (s *sketch) markerFor(c color.NRGBA) rune {
	i := slices.IndexFunc(s.legend, func(e entry) bool { return e.color == c })
	switch {
	case len(s.legend) == 0:
		return markers[0]
	case i < 0 || len(s.legend) > len(markers):
		return '•'
	}
	return markers[i]
}

func (s *sketch) addXAxis() {
	rule := slices.Repeat([]rune{'─'}, s.gridColumns)
	labels := ""
	for _, tick := range s.x.ticks(s.gridColumns / 9) {
		column := dotIndex(tick.Value, s.gridColumns)
		start := s.margin + 2 + column - width(tick.Label)/2
		start = min(start, s.screen.Columns-width(tick.Label))
		if tick.Label != "" && start > width(labels) {
			rule[column] = '┬'
			labels += blanks(start-width(labels)) + tick.Label
		}
	}
	s.lines = append(s.lines, blanks(s.margin+1)+"└"+string(rule), labels)
	s.addCentred(s.xLabel)
}

// legendLines puts as many entries on each line as fit.
func (s *sketch) legendLines() []string {
	const between = "   "
	var lines []string
	room := 0
	labels := shortenApart(s.legend, func(label string) string { return shorten(label, s.screen.Columns-len(between)-3) })
	for i, e := range s.legend {
		label := labels[i]
		needed := len(between) + 2 + width(label)
		if needed > room {
			lines = append(lines, "")
			room = s.screen.Columns - 1
		}
		lines[len(lines)-1] += between + paint(string(s.markerFor(e.color)), e.color, s.screen.Color) + " " + label
		room -= needed
	}
	return lines
}
