//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"unicode/utf8"
)

// A unit says how a figure is printed.
type unit struct {
	layout string
	scale  float64
}

var (
	times     = unit{"%.2f×", 1}
	percent   = unit{"%.1f%%", 100}
	seconds   = unit{"%.2f s", 1}
	kilobytes = unit{"%.1f kB", 1e-3}
	megabytes = unit{"%.1f MB", 1e-6}
)

func (u unit) format(v float64) string {
	if v == 0 {
		return "-" // not measured
	}
	return fmt.Sprintf(u.layout, v*u.scale)
}

func perFile(s sample, files int) string { return unit{"%.0f", 1e6}.format(s.seconds / float64(files)) }

// A goal is one row of the closing table.
type goal struct {
	measure, result, bound string
	met                    bool
}

func (b *bench) atLeast(measure string, v, bound float64, u unit) {
	b.goals = append(b.goals, goal{measure, u.format(v), "≥ " + u.format(bound), v >= bound})
}

func (b *bench) atMost(measure string, v, bound float64, u unit) {
	b.goals = append(b.goals, goal{measure, u.format(v), "≤ " + u.format(bound), v <= bound})
}

// againstReleased holds our time against that of the released build, if it took part in the race.
func (b *bench) againstReleased(measure string, race map[string]sample, bound float64) {
	if theirs, tookPart := race[released]; tookPart {
		b.atLeast(measure+", against "+released, theirs.seconds/race[oneCore].seconds, bound, times)
	}
}

func (b *bench) printGoals() {
	rows := [][]string{{"measure", "result", "goal", ""}}
	for _, g := range b.goals {
		verdict := "SHORT"
		if g.met {
			verdict = "met"
		}
		rows = append(rows, []string{g.measure, g.result, g.bound, verdict})
	}
	printTable(rows)
	if b.files != fullFiles {
		fmt.Printf("\nThe goals are set for -files %d, so these verdicts are only a hint.\n", fullFiles)
	}
}

// printSetting names the hardware and the programs that the figures belong to.
func (b *bench) printSetting() {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // the architecture will do
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		processor = string(m[1])
	}
	fmt.Printf("%s, %d cores; medians of %d rounds; inputs in the page cache; one core unless said\n", processor, len(b.cpus), b.rounds)
	for _, argv := range [][]string{
		{b.binary, "--version"},
		{b.python, "-c", "import h5py, numpy; print('h5py', h5py.__version__, 'numpy', numpy.__version__)"},
		{"g++", "--version"},
		{"tar", "--version"},
	} {
		text, err := output("", argv...)
		if err != nil {
			text = err.Error()
		}
		first, _, _ := strings.Cut(text, "\n")
		fmt.Println(first)
	}
}

func namesOf(contenders []contender) (names []string) {
	for _, c := range contenders {
		names = append(names, c.name)
	}
	return names
}

func printRace(title string, files int, names []string, race map[string]sample) {
	rows := [][]string{{title, "time", "CPU time", "µs per file", "output", "peak memory"}}
	for _, name := range names {
		s := race[name]
		rows = append(rows, []string{
			name, seconds.format(s.seconds), seconds.format(s.cpu), perFile(s, files), megabytes.format(s.size), megabytes.format(s.peak),
		})
	}
	printTable(rows)
}

// printTable prints a head and its rows as Markdown, ready for the manual.
func printTable(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	fmt.Println()
	for r, row := range rows {
		fmt.Printf("| %-*s |", widths[0], row[0])
		rule := "|" + strings.Repeat("-", widths[0]+2) + "|"
		for i := 1; i < len(row); i++ {
			fmt.Printf(" %*s |", widths[i], row[i])
			rule += strings.Repeat("-", widths[i]+1) + ":|"
		}
		fmt.Println()
		if r == 0 {
			fmt.Println(rule)
		}
	}
}
