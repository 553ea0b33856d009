package parse

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A structured is a random file of blocks, a log, or a table of wrapped rows.
type structured struct {
	kind   string
	lines  []string
	isData []bool       // by line
	want   [][][]string // the cells of each table

	linesPerRow int
	countsRows  bool // so that the loss of a whole row shows
}

func (s *structured) text() string { return strings.Join(s.lines, "\n") + "\n" }

func (s *structured) addText(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		s.lines = append(s.lines, strings.TrimSuffix(line, "\n"))
		s.isData = append(s.isData, false)
	}
}

// addTable adds numbered rows, each of which takes lines of these widths.
func (s *structured) addTable(r *rand.Rand, rows int, widths []int, label string) {
	s.linesPerRow = len(widths)
	var table [][]string
	for row := range rows {
		var cells []string
		for _, width := range widths {
			fields := make([]string, width)
			for i := range fields {
				fields[i] = fmt.Sprintf("%.3f", 10*r.NormFloat64())
				if len(cells) == 0 {
					fields[i] = strconv.Itoa(row + 1)
				}
				x, _ := strconv.ParseFloat(fields[i], 64)
				cells = append(cells, fmt.Sprint(x+0))
				if len(cells) == 1 && label != "" {
					fields[i], cells[0] = label, strconv.Quote(label)
				}
			}
			s.lines = append(s.lines, strings.Join(fields, " "))
			s.isData = append(s.isData, true)
		}
		table = append(table, cells)
	}
	s.want = append(s.want, table)
}

func newStructured(r *rand.Rand) *structured {
	s := &structured{kind: pick(r, "frames", "molecules", "histograms", "wide counts", "headings", "sets", "log", "wrapped")}
	rows, cols := pick(r, 3, 4, 12, 70), 3+r.IntN(4)
	names := strings.Fields("id a b c x y z")
	if s.kind == "wrapped" {
		s.countsRows = true
		s.addText("%s", pick(r, "", "# a title\n", "Results of the day\n"))
		s.addTable(r, rows+1, pick(r, []int{7, 6, 6}, []int{3, 6}, []int{5, 5, 5, 2}), "")
		return s
	}
	varies := r.IntN(3) == 0
	for block := range 2 + r.IntN(4) {
		label, below := "", ""
		s.countsRows = true
		switch s.kind {
		case "frames":
			s.addText("ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS pp pp pp\n%sITEM: ATOMS %s\n",
				100*block, rows, strings.Repeat("0.0 9.5\n", 3), strings.Join(names[:cols], " "))
		case "molecules":
			s.addText("%d\n%s\n", rows, pick(r, "", "water", fmt.Sprintf("i = %d, E = -1.5", block)))
			label = "Fe"
		case "histograms":
			s.addText("%d %d 0 0 1e+20 -1e+20 0.5\n", 500*block, rows)
		case "wide counts":
			s.addText("%d %d%s\n", 500*block, rows, strings.Repeat(" 7", cols-2))
		case "headings":
			s.countsRows = false
			s.addText("k-point at 0.%d 0.5\n", block)
		case "sets":
			s.countsRows = false
			below = "&\n"
		case "log":
			s.countsRows = false
			cols = 3 + r.IntN(4)
			s.addText("%s%s\n", logTop, strings.Join(names[:cols], " "))
			below = logBelow
		}
		s.addTable(r, rows, []int{cols}, label)
		s.addText("%s", below)
		if varies && (s.countsRows || below != "") {
			rows = 3 + r.IntN(20)
		}
	}
	return s
}

func valuesOf(blocks []Block) (tables [][][]string) {
	for _, b := range blocks {
		tables = append(tables, values(b.Table))
	}
	return tables
}

func equalRows(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

func TestRandomStructures(t *testing.T) {
	for seed := range trials(300) {
		s := newStructured(rand.New(rand.NewPCG(seed, 8)))
		blocks, err := blocksAllWays(t, []byte(s.text()), Options{})
		if err != nil || !slices.EqualFunc(s.want, valuesOf(blocks), equalRows) || len(warningsOf(blocks)) > 0 {
			t.Errorf("seed %d, %s: %.300q gives %v, %v, %.200s", seed, s.kind, s.text(), err, warningsOf(blocks), outlineOf(blocks))
		}
	}
}

// damage spoils one line, and says how. It reports false if no reader could tell.
func (s *structured) damage(r *rand.Rand) (how string, shows bool) {
	line := r.IntN(len(s.lines))
	for !s.isData[line] {
		line = r.IntN(len(s.lines))
	}
	fields := strings.Fields(s.lines[line])
	c := r.IntN(len(fields))
	how = pick(r, "drop a field", "double a field", "garble", "insert a message", "drop a line", "double a line", "cut")
	shows = true
	switch how {
	case "drop a field":
		s.lines[line] = strings.Join(slices.Delete(fields, c, c+1), " ")
	case "double a field":
		s.lines[line] = strings.Join(slices.Insert(fields, c, fields[c]), " ")
	case "garble":
		shows = fields[c] != "Fe"
		fields[c] = pick(r, fields[c]+"x", "oops", "*****")
		s.lines[line] = strings.Join(fields, " ")
	case "insert a message":
		shows = line > 0 && s.isData[line-1] // elsewhere it is one more line of text
		s.lines = slices.Insert(s.lines, line, pick(r, "WARNING: too hot", "Segmentation fault", "disk is full", "node 3 is down", "lost some more atoms"))
	case "drop a line":
		shows = s.countsRows
		s.lines = slices.Delete(s.lines, line, line+1)
	case "double a line":
		shows = s.countsRows
		s.lines = slices.Insert(s.lines, line, s.lines[line])
	case "cut":
		s.lines[line] = strings.Join(fields[:max(c, 1)], " ")
		s.lines = s.lines[:line+1]
		shows = line-slices.Index(s.isData, true) >= s.linesPerRow // a first row can have any width
	}
	return fmt.Sprintf("%s in line %d", how, line+1), shows
}

// Damage to the rows of blocks, logs and wrapped tables always gets a message.
func TestDamagedStructureIsNeverSilent(t *testing.T) {
	for seed := range trials(2000) {
		r := rand.New(rand.NewPCG(seed, 9))
		s := newStructured(r)
		how, shows := s.damage(r)
		if !shows {
			continue
		}
		blocks, err := blocksAllWays(t, []byte(s.text()), Options{})
		if err == nil && len(warningsOf(blocks)) == 0 {
			t.Errorf("seed %d, %s, %s: %q is read as %s", seed, s.kind, how, s.text(), outlineOf(blocks))
		}
	}
}

var shuffleTrials = flag.Uint64("shuffle-trials", 1500, "how many texts TestShuffledLines reads")

// Texts made of the lines that the rules look at reach more of them than random bytes do.
func TestShuffledLines(t *testing.T) {
	lines := strings.Split("1|2|3|1 2|2 2|100 2|1 0.5|2 0.7|3 0.9|1 2 3|0.5 1.5 2.5|H 0.5 1|O 1 2.5|t x|a b c|n = 2|step 1|&|END|---|x =||# t x|"+
		"WARNING: w|Killed|1 x|1,2|3,4,|,|t,x|1;2,5|1\t\t2|(1,2)|1 - 2i|(1+2j) 3|2*1.5|1, 2*3|1*^2|n/a 1|np.float64(1)|[np.int64(1), 2]|"+
		"1\u00a02|1\xa02|\xe9 1|1 2 # c|\"1\" 2|1.5-2.5|***|@ s0 legend \"a\"|# 1 A|# 2 B|{a b} c|9007199254740993 1|"+
		"A = [|];|X 0.5|ab12cd,1|1234e5,2|1      2|   3   4|,x,y|* t x", "|")
	// Long stretches take the shortcuts.
	lines = slices.Insert(lines, 6, strings.Repeat("1 0.5\n", 9)+"2 0.5", strings.Repeat("H 0.5 1\n", 9)+"O 1 2")
	for seed := range trials(*shuffleTrials) {
		r := rand.New(rand.NewPCG(seed, 11))
		cycle := make([]string, 1+r.IntN(6))
		for i := range cycle {
			cycle[i] = pick(r, lines[:pick(r, 12, 24, len(lines))]...)
		}
		text := slices.Repeat(cycle, 1+r.IntN(4))
		for range r.IntN(4) {
			text = slices.Insert(text, r.IntN(len(text)+1), pick(r, lines...))
		}
		end := pick(r, "\n", "\n", "\r\n")
		checkPromises(t, []byte(strings.Join(text, end)+pick(r, end, end, "")), pick(r, Options{}, pick(r, fuzzOptions...)))
	}
}
